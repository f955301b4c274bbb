//! Going to people and being gathered, and telling the person what an owner has done to them.

use glam::Vec3;
use tulgey_teatime::{IslandId, Role};
use tulgey_world::{Message, PersonId, SpaceId, Summons};

use super::View;
use super::going::place_near;
use crate::portals::Place;

/// From the person who is gone to, and from the one who gathers to the middle of the group.
const TALKING_M: f32 = 1.5;
const GROUP_M: f32 = 3.5;
const FORGED: &str = "A change was skipped because it had been altered, repeated or forged. The reflector, or someone here, is faulty or can't be trusted.";

/// What the person last knew of their own standing.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Told {
    world: Option<IslandId>,
    role: Option<Role>,
    is_muted: bool,
    has_forgeries: bool,
}

fn rights(role: Role) -> &'static str {
    match role {
        Role::Viewer => {
            "You are a viewer: you can watch and listen. To take part, ask in the menu, under People."
        }
        Role::Visitor => {
            "You are a visitor now: you can talk, comment and play with what is loose."
        }
        Role::Editor => "You are an editor now: you can build and script.",
        Role::Owner => "You are an owner now: you can build, and manage people.",
    }
}

impl View {
    pub(super) fn follow_company(&mut self) {
        self.visits.iter_mut().for_each(|visit| visit.block(&self.preferences.blocked));
        let visit = &self.visits[0];
        let now = Told {
            world: Some(visit.world()),
            role: visit.standing.role,
            // A lost link takes a person out of the world for a moment.
            is_muted: visit.person().map_or(self.told.is_muted, |_| visit.is_muted()),
            has_forgeries: visit.standing.forgeries > 0,
        };
        let (was, summons) = (std::mem::replace(&mut self.told, now), visit.summons);
        let is_same_visit = was.world == now.world && was.role.is_some();
        let news = match now.role {
            _ if now.has_forgeries && !was.has_forgeries => Some(FORGED),
            Some(role) if is_same_visit && was.role != now.role => Some(rights(role)),
            Some(Role::Viewer) if !is_same_visit => Some(rights(Role::Viewer)),
            _ if now.is_muted && !was.is_muted => {
                Some("An owner has muted you. You can still write in the chat.")
            }
            _ if is_same_visit && was.is_muted && !now.is_muted => {
                Some("An owner lets you be heard again.")
            }
            _ => None,
        };
        summons.into_iter().for_each(|summons| self.answer(summons));
        news.into_iter().for_each(|news| self.say(news.into()));
    }

    fn answer(&mut self, Summons { by, space, feet, facing }: Summons) {
        let visit = &self.visits[0];
        let Some(caller) = visit.company.people.get(&by).filter(|_| by != visit.me) else { return };
        let name = caller.name.clone();
        // Someone whose real room is lined up is with the others already.
        if self.alignment.anchor().is_some() {
            return self.say(format!("{name} is calling everyone together."));
        }
        let others = visit.company.people.keys().filter(|id| **id != by);
        let place = others.take_while(|id| **id != visit.me).count() as u32;
        self.stand_before((space, feet), facing * GROUP_M, place);
        self.say(format!(
            "{name} has gathered everyone. The menu's Go back, under Here, returns you."
        ));
    }

    pub(super) fn gather(&mut self) {
        let (head, stage) = (self.head(), self.body.space_from_stage());
        let feet = head.position.with_y(stage.position.y - self.body.lift);
        self.visits[0].send(&Message::Gather { feet, facing: head.forward() });
        self.shell.menu.close();
    }

    pub(super) fn go_to_person(&mut self, id: PersonId) {
        let Some(shown) = self.visits[0].figures.get(&id).map(|it| it.shown) else { return };
        self.shell.menu.close();
        if self.may_jump() {
            let facing = shown.head.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
            self.stand_before((shown.space, shown.head.position), facing * TALKING_M, 0);
        }
    }

    /// In a `place` of one's own round the spot that is `ahead` of someone, and facing them. Where
    /// there is a wall or no floor ahead, it is round them.
    fn stand_before(&mut self, (space, them): (SpaceId, Vec3), ahead: Vec3, place: u32) {
        let to = Place { space, ..self.visits[0].place() };
        self.portals.trail.jump(self.step_here());
        if to != self.visits[0].place() {
            self.shift(to);
        }
        let Some(ground) = self.visits[0].ground() else { return };
        let them = them.with_y(ground.floor(them + Vec3::Y * 0.3));
        let is_open = ground.cast(them + Vec3::Y, ahead.normalize(), ahead.length()).is_none();
        let spot = ground.footing(them + ahead).filter(|it| is_open && (it.y - them.y).abs() < 1.0);
        let feet = match spot {
            Some(spot) => place_near(spot, place, ground),
            None => place_near(them, place + 1, ground),
        };
        self.stand(feet, (them - feet).with_y(0.0).normalize_or(-ahead));
    }
}
