//! Takes the person from place to place: through a portal, back, and to where people arrive.

use std::mem::take;

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::{ObjectId, SpaceId};

use super::View;
use crate::grab::{Grabber, Outbound};
use crate::ground::STRIDE_M;
use crate::menu::Request;
use crate::portals::{Doorway, Luggage, Place, Step, Way, first_entered, lend_across};
use crate::thing::placement;

const DELETED: &str = "The space that you were in has been deleted.";
const NO_FURTHER: &str = "You have not come from anywhere, so this is where people arrive.";

impl View {
    pub(super) fn step_here(&self) -> Step {
        let feet = self.body.feet_under(self.whereabouts.stage_from_head.position);
        Step::new(&self.visits[0], feet, self.head().forward())
    }

    /// Follows the world and the vehicle that the person is on, and finds this frame's doorways.
    pub(super) fn keep_place(&mut self) {
        let was = self.visits[0].place();
        if self.visits[0].keep_up(true) {
            self.stand_at_arrival();
            self.say(DELETED.into());
        }
        if self.visits[0].place() != was {
            self.portals.slots.trade(
                [was, self.visits[0].place()],
                &mut self.gallery,
                &mut self.bakery,
            );
            self.grabbers.iter_mut().for_each(Grabber::jump);
        }
        self.arrive(was.space);
        let (from, head) = (self.step_here(), self.whereabouts.stage_from_head.position);
        if let Some(space) = self.ride.carry(&mut self.body, head, &mut self.visits[0]) {
            self.portals.trail.go(from, Place { space, ..was });
            self.shift(Place { space, ..was });
        }
        self.find_doorways();
    }

    fn find_doorways(&mut self) {
        let here = self.visits[0].place();
        self.portals.doorways = self.portals.doorways_of(here, &self.visits);
        if let Some(ground) = self.visits[0].grounds.get_mut(&here.space) {
            ground.gaps.clear();
            ground.gaps.extend(
                self.portals
                    .doorways
                    .iter()
                    .filter(|it| it.way().is_some())
                    .map(|it| (it.middle, it.size)),
            );
        }
    }

    /// The person is in another place from now on. Their body has yet to be put there.
    pub(super) fn shift(&mut self, to: Place) {
        let from = self.visits[0].place();
        self.select(None);
        if let Some(index) =
            self.visits.iter().position(|it| it.world() == to.world).filter(|it| *it > 0)
        {
            let now = self.last_frame.unwrap_or_default();
            self.grabbers.iter_mut().for_each(|it| it.leave(&mut self.visits[0], now));
            self.visits[0].flush();
            self.visits.swap(0, index);
            self.forget_world_left();
            self.output.requests.push(Request::StepInto(to.world));
        }
        self.visits[0].go(to.space);
        if to != from {
            self.portals.slots.trade(
                [from, self.visits[0].place()],
                &mut self.gallery,
                &mut self.bakery,
            );
        }
        self.whereabouts.leave_tour();
        (self.portals.last_head, self.ride) = Default::default();
        self.grabbers.iter_mut().for_each(Grabber::jump);
        self.find_doorways();
    }

    /// Call it when the body and the head have moved for this frame.
    pub(super) fn cross_if_due(&mut self, stage_from_head: Pose) {
        let (visit, head) =
            (&self.visits[0], self.body.space_from_stage() * stage_from_head.position);
        let last = self.portals.last_head.replace((visit.place(), self.body.jumps, head));
        let Some((.., from)) = last.filter(|it| (it.0, it.1) == (visit.place(), self.body.jumps))
        else {
            return;
        };
        let standing = self
            .portals
            .doorways
            .iter()
            .filter(|it| it.root.is_none_or(|id| !visit.company.grips.contains_key(&id)));
        if let Some((doorway, way)) =
            first_entered(standing, [from, head]).map(|(it, way, _)| (it.clone(), way))
        {
            self.cross(&doorway, way, stage_from_head);
        }
    }

    pub(super) fn cross(&mut self, doorway: &Doorway, way: Way, stage_from_head: Pose) {
        let (head, now) = (stage_from_head.position, self.last_frame.unwrap_or_default());
        let from = Step::before(doorway, &self.visits[0], self.body.feet_under(head).y);
        self.portals.trail.go(from, way.to);
        self.kit.go_through(doorway, &mut self.visits[0]);
        if way.to.world != self.visits[0].world() {
            self.grabbers
                .iter_mut()
                .for_each(|it| it.send_abroad(doorway, true, &mut self.visits[0], now));
            self.dispatch_luggage();
        }
        self.shift(way.to);
        self.body.pass(way.far_from_near, stage_from_head);
        if let Some(ground) = self.visits[0].ground().filter(|_| !self.body.is_flying) {
            self.body.land(ground.floor(self.body.feet_under(head) + Vec3::Y * STRIDE_M));
        }
        self.portals.last_head =
            Some((way.to, self.body.jumps, self.body.space_from_stage() * head));
    }

    /// For someone who would rather not walk or aim.
    pub(super) fn step_through(&mut self, portal: ObjectId) {
        let doorway = self.portals.doorways.iter().find(|it| it.id == Some(portal)).cloned();
        let Some((way, doorway)) = doorway.and_then(|it| Some((it.way()?, it))) else { return };
        if self.may_jump() {
            let beyond = doorway.middle * Vec3::new(0.0, -doorway.size.y / 2.0, -1.2);
            self.stand(beyond, doorway.middle.forward());
            self.cross(&doorway, way, self.whereabouts.stage_from_head);
        }
    }

    fn stand_at_arrival(&mut self) {
        let visit = &self.visits[0];
        let feet =
            visit.ground().map(|it| it.spawn(visit.person().map_or(0, |person| person.number)));
        self.stand(feet.unwrap_or_default(), Vec3::NEG_Z);
    }

    pub(super) fn go_to_space(&mut self, space: SpaceId) {
        let to = Place { space, ..self.visits[0].place() };
        self.portals.trail.go(self.step_here(), to);
        self.shift(to);
        self.stand_at_arrival();
    }

    /// Takes the person to where people arrive in the world that they are in.
    pub fn go_to_arrival(&mut self) {
        self.shell.menu.close();
        self.go_to_space(SpaceId::HOME);
    }

    pub(super) fn go_back(&mut self) {
        self.shell.menu.close();
        let Some(step) = self.portals.trail.take_last() else {
            self.shift(Place { space: SpaceId::HOME, ..self.visits[0].place() });
            self.stand_at_arrival();
            return self.say(NO_FURTHER.into());
        };
        let world = step.place().world;
        match self.visits.iter().position(|it| it.world() == world) {
            Some(index) if index == 0 || self.visits[index].standing.connected => {
                self.return_to(&step)
            }
            _ => {
                self.portals.trail.awaited = Some(step);
                self.output.requests.push(Request::Return(world));
            }
        }
    }

    pub(super) fn return_to(&mut self, step: &Step) {
        self.shift(step.place());
        match self.visits[0].ground().filter(|_| self.visits[0].place() == step.place()) {
            Some(ground) => self
                .stand(step.feet.with_y(step.feet.y.max(ground.terrain(step.feet))), step.facing),
            None => self.stand_at_arrival(),
        }
        self.whereabouts.has_arrived = true;
    }

    /// Has what the hands have given over taken to the other world.
    pub(super) fn dispatch_luggage(&mut self) {
        let handed = self.grabbers.each_mut().map(|it| it.outbound.take()).into_iter().enumerate();
        let dragged = take(&mut self.kit.bench.outbound).into_iter().map(|it| (0, it));
        for (side, Outbound { id, way, shown, grasp }) in
            handed.filter_map(|(side, it)| Some((side, it?))).chain(dragged)
        {
            let Some(far) = self.visits.iter().find(|it| it.world() == way.to.world) else {
                continue;
            };
            let (to, space, placement) =
                (Box::new((*far.invite).clone()), way.to.space, placement(shown.pose));
            self.output.requests.push(Request::Carry { id, to, space, placement });
            if self.visits[0].can_edit() && far.can_edit() {
                let (ids, hand) =
                    ([id, id.carried_from(self.visits[0].world())], grasp.map(|it| (side, it)));
                self.portals.luggage.push(Luggage { ids, to: way.to, shown, hand });
            }
        }
    }

    /// A thing that was being carried to another world is no longer on its way.
    pub fn leave_behind(&mut self, id: ObjectId) {
        self.portals.luggage.retain(|it| it.ids[0] != id);
    }

    /// Call it when all things are where they are shown.
    pub(super) fn lend_things(&mut self, head: Vec3) {
        self.find_doorways();
        lend_across(&self.portals.doorways, head, &mut self.visits);
        let held = self
            .grabbers
            .each_ref()
            .map(|it| it.held_abroad(&self.visits[0]))
            .into_iter()
            .flatten();
        for Outbound { id, way, shown, .. } in held.chain(self.kit.bench.beyond.drain(..)) {
            self.visits
                .iter_mut()
                .find(|it| it.world() == way.to.world)
                .into_iter()
                .for_each(|far| far.lend(id, shown.clone()));
        }
    }
}
