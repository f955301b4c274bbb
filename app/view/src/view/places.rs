//! Draws each place that is in sight, and the passes that show them.

use std::mem::take;

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::ObjectId;

use super::View;
use crate::brief::Few;
use crate::draw;
use crate::gallery::{Easel, Placed, Veil, draw_way_back};
use crate::grab::RAY_M;
use crate::look::Highlight;
use crate::portals::{Aperture, Doorway, Place, Survey};
use crate::window::Zone;
use crate::writing::Scribe;

/// Hands and panels may be through a doorway that is nearer than this.
const REACHED_M: f32 = 2.0;

/// How one of a survey's places is to be drawn.
struct Canvas<'a> {
    survey: &'a Survey,
    /// Its index in the survey, its visit's, and its space's in the scene.
    indices: [usize; 3],
    head: Pose,
    see_through: bool,
    is_hurried: bool,
}

impl View {
    /// Finds where a visit's exhibits are, and what can be walked on: for the person's own place,
    /// or for that of a slot.
    pub(super) fn hang(&mut self, visit: usize, slot: Option<usize>, viewer: Vec3) {
        let (visit, gallery) = (
            &mut self.visits[visit],
            slot.map_or(&mut self.gallery, |it| &mut self.portals.slots.all[it].gallery),
        );
        gallery.hang(visit, &*visit.supply, viewer);
        visit.find_built(viewer);
        let places = gallery.placed.iter().filter(|it| it.is_place());
        if let Some(ground) = visit.grounds.get_mut(&visit.space()) {
            ground.reliefs.clear();
            ground.reliefs.extend(places.filter_map(Placed::relief));
        }
    }

    /// Gives a place a slot and hangs it. Its visit is left focused on it.
    fn open_place(&mut self, place: Place, viewer: Vec3) -> Option<[usize; 2]> {
        let visit = self.visits.iter().position(|it| it.world() == place.world)?;
        let slot = self.portals.slots.claim(place)?;
        self.visits[visit].focus_on(Some(place.space));
        self.hang(visit, Some(slot), viewer);
        Some([visit, slot])
    }

    /// A photograph `is_hurried`, and leaves out what only this person sees.
    pub(super) fn draw_world(
        &mut self,
        space_from_stage: Pose,
        head: Pose,
        see_through: bool,
        is_hurried: bool,
    ) {
        let mut survey = take(&mut self.survey);
        survey.renew(head, &self.portals, &self.visits, is_hurried);
        self.portals.wanted.clone_from(&survey.wanted);
        self.is_waiting = !survey.unready.is_empty() || self.portals.is_waiting(&self.visits);
        self.look.begin_frame();
        self.portals.slots.begin_frame();
        let scene = &mut self.output.scene;
        scene.clear();
        (scene.time_s, scene.see_through) = (self.visits[0].clock.shown_s(), see_through);

        survey.places[1..].iter().for_each(|(place, _)| self.portals.slots.keep(*place));
        let (mut spaces, mut coming) = (Few::new(), Few::new());
        for (index, (place, _)) in survey.places.iter().enumerate() {
            let head = survey
                .sights
                .iter()
                .find(|it| it.place == index)
                .map_or(head, |it| survey.head_in(it));
            let opened = (index > 0).then(|| self.open_place(*place, head.position)).flatten();
            let [visit, space] = opened.map_or([0; 2], |[visit, slot]| [visit, slot + 1]);
            let see_through = see_through && index == 0;
            self.draw_place(
                &Canvas {
                    survey: &survey,
                    indices: [index, visit, space],
                    head,
                    see_through,
                    is_hurried,
                },
                &mut coming,
            );
            self.visits[visit].focus_on(None);
            spaces.push(space);
        }
        coming.sort_by_key(|(urgency, _)| std::cmp::Reverse(*urgency));
        self.is_waiting |= !coming.is_empty();
        self.output.scene.coming.extend(coming.into_iter().map(|(_, model)| model));

        let is_reached = |doorway: &Doorway| {
            let mut rays = self.rays.into_iter().flatten().filter(|_| !self.whereabouts.is_at_desk);
            doorway.distance(head.position) < REACHED_M
                || rays.any(|[from, along]| doorway.entered([from, from + along * RAY_M]).is_some())
                || self
                    .travels
                    .iter()
                    .any(|it| it.through.as_ref().is_some_and(|it| it.id == doorway.id))
        };
        self.output.scene.passes.extend(survey.passes(
            space_from_stage,
            &spaces,
            &self.openings,
            is_reached,
        ));
        if let Some(presence) =
            self.presence.filter(|_| survey.sights[1..].iter().any(|it| it.place == 0))
        {
            let space = self.output.scene.space_mut(0);
            // Nobody is inside the head that is drawn.
            let painter = &mut self.look.painter_on(
                &mut space.reflected,
                &mut space.joints,
                head * Vec3::NEG_Z,
            );
            draw::reflection(&presence, draw::color_of(&self.visits[0]), painter);
        }
        self.portals.studio.watch(&survey, &spaces, &self.visits[0], self.is_waiting || is_hurried);
        self.tend_unseen(&survey, head.position);
        self.survey = survey;
    }

    /// Has scenery made for what is wanted, and keeps up with what is only heard.
    fn tend_unseen(&mut self, survey: &Survey, head: Vec3) {
        let apertures = Aperture::all(&survey.places[0].1, survey.places[0].0, head);
        for aperture in
            apertures.iter().filter(|it| survey.places.iter().all(|(seen, _)| *seen != it.way.to))
        {
            let opened = self.open_place(aperture.way.to, aperture.far_head());
            opened.into_iter().for_each(|[visit, _]| self.visits[visit].focus_on(None));
        }
        for visit in &mut self.visits {
            let world = visit.world();
            visit.trim_grounds(|place| {
                self.portals.slots.find(place).is_some() || survey.leads_to(place)
            });
            survey
                .unready
                .iter()
                .filter(|it| it.world == world)
                .for_each(|it| visit.prepare(it.space, false));
        }
    }

    fn draw_place(&mut self, canvas: &Canvas<'_>, coming: &mut Few<(u32, tulgey_scene::Model)>) {
        let Canvas { survey, indices: [index, visit, space], head, is_hurried, .. } = *canvas;
        let (is_own_world, visit, viewer) = (visit == 0, &self.visits[visit], head.position);
        let slot = space.checked_sub(1);
        let (space, Some(ground)) = (self.output.scene.space_mut(space), visit.ground()) else {
            return;
        };
        if canvas.see_through {
            space.light = ground.scenery.light();
        } else {
            ground.scenery.draw(space, visit.clock.shown_s(), viewer);
        }
        let mut slots = take(&mut self.portals.slots);
        let (gallery, bakery) = match slot.map(|it| &mut slots.all[it]) {
            Some(slot) => (&mut slot.gallery, &mut slot.bakery),
            None => (&mut self.gallery, &mut self.bakery),
        };
        let (painter, bench) = (&mut self.look.painter(space, viewer), &self.kit.bench);
        let highlight = |id| match is_own_world && bench.selection.contains(&id) {
            _ if is_hurried && self.last_frame.is_some() => None,
            true => Some(Highlight::HeldByMe),
            false => draw::highlight(id, visit, if is_own_world { &self.grabbers } else { &[] }),
        };
        let pointed = self.grabbers.iter().filter_map(|it| it.target.id);
        let settled = draw::settled(
            visit,
            pointed.chain(bench.selection.iter().copied()),
            &highlight,
            painter,
        );
        draw::things(visit, &highlight, bakery, painter);
        let lamps = draw::scripted(visit, viewer, painter);
        let rays = self.rays.into_iter().flatten().filter(|_| index == 0);
        draw::marks(
            visit,
            &[[viewer, head.forward()]].into_iter().chain(rays).collect::<Few<_>>(),
            bakery,
            painter,
        );
        let draws_taken = settled + bakery.draw(painter);
        draw::people(visit, painter);
        if index == 0 {
            self.work
                .spots
                .into_iter()
                .flatten()
                .for_each(|at| painter.dot(at, draw::color_of(visit)));
            bench.guides.iter().filter(|_| !is_hurried).for_each(|guide| painter.guide(guide));
        }
        let doorways = &survey.places[index].1;
        let veil = |id: Option<ObjectId>| match doorways.iter().find(|it| it.id == id) {
            _ if index == 0 && survey.is_going_through(id) => Veil::Lifted,
            doorway => Veil::Says(doorway.map(|it| self.portals.excuse(it)).unwrap_or_default()),
        };
        doorways
            .iter()
            .filter(|it| it.id.is_none())
            .for_each(|it| draw_way_back(it, &veil(None), painter));
        let scribes = Scribe::all(visit, self.writer.as_ref().filter(|_| is_own_world));
        let mut easel = Easel {
            painter,
            coming: Few::new(),
            visit,
            supply: &*visit.supply,
            head,
            is_hurried,
            highlight: &highlight,
            scribes: &scribes,
            draws_taken,
            share: survey.share(index) * self.detail,
            veil: &|id| veil(Some(id)),
            selected: self.work.selected,
            pointed: self.grabbers.each_ref().map(|grabber| {
                match grabber.target.exhibit.filter(|_| index == 0)? {
                    (id, Some(Zone::Button(button))) => Some((id, button)),
                    _ => None,
                }
            }),
            closing: self.work.closing.map(|(id, _)| id),
            is_waiting: false,
        };
        gallery.draw(&mut easel);
        self.is_waiting |= easel.is_waiting;
        coming.append(&mut easel.coming);
        space.lamps.extend(lamps);
        self.portals.slots = slots;
    }
}
