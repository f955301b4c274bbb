//! The worlds that a view is given: the one that the person is in, and those that they look into.

use std::rc::Rc;
use std::sync::Arc;

use tulgey_teatime::{Invite, IslandId};
use tulgey_world::PersonId;

use super::View;
use crate::news::Mailbox;
use crate::portals::{Absence, Portrait};
use crate::supply::Supply;
use crate::visit::{Post, Visit};

fn begin(me: PersonId, mailbox: Mailbox, post: impl Post + Supply + 'static) -> Visit {
    let mut visit = Visit::new(me, mailbox, Rc::new(post));
    visit.read_news(0.0, true);
    visit
}

impl View {
    /// Goes to another world, and lets go of all others.
    pub fn enter(&mut self, me: PersonId, mailbox: Mailbox, post: impl Post + Supply + 'static) {
        let mut visit = begin(me, mailbox, post);
        visit.keep_up(false);
        let awaited =
            self.portals.trail.awaited.take().filter(|step| step.place().world == visit.world());
        if awaited.is_none() && !self.visits.is_empty() {
            self.portals.trail.go(self.step_here(), visit.place());
        }
        self.visits.iter_mut().for_each(Visit::flush);
        self.visits = vec![visit];
        self.forget_world_left();
        (self.body, self.whereabouts.has_arrived, self.grabbers, self.gallery, self.ride) =
            Default::default();
        (self.portals.slots, self.portals.last_head, self.portals.wanted, self.shell.palette) =
            Default::default();
        self.whereabouts.leave_tour();
        self.shell.menu.close();
        awaited.iter().for_each(|step| self.return_to(step));
    }

    pub(super) fn forget_world_left(&mut self) {
        (self.notices, self.presented, self.work, self.kit, self.writer) = Default::default();
        (self.stray_keys, self.player, self.portals.studio) = Default::default();
        self.talk.manner.is_presenting = false;
    }

    /// The other worlds that are near and looked at, with the most wanted first. Answer each with
    /// [`look_into`](Self::look_into) or [`report`](Self::report).
    pub fn wanted_worlds(&self) -> impl Iterator<Item = &Arc<Invite>> {
        self.portals.wanted.iter()
    }

    /// Shows a world through the portals that lead there. It takes the place of any other replica
    /// of that world, even the one that the person is in.
    pub fn look_into(
        &mut self,
        me: PersonId,
        mailbox: Mailbox,
        post: impl Post + Supply + 'static,
    ) {
        let visit = begin(me, mailbox, post);
        let Some(index) = self.visits.iter().position(|it| it.world() == visit.world()) else {
            return self.visits.push(visit);
        };
        let earlier = std::mem::replace(&mut self.visits[index], visit);
        self.visits[index].succeed(earlier);
        if index == 0 {
            self.notices.forget_messages();
        }
    }

    /// Stops showing a world, unless the person is in it.
    pub fn look_away_from(&mut self, world: IslandId) {
        let own = self.visits[0].world();
        self.visits.retain(|it| it.world() == own || it.world() != world);
    }

    /// Says why the portals that have this invite show no world, or that there is no reason any more.
    pub fn report(&mut self, invite: &Invite, absence: Option<Absence>) {
        self.portals.absences.retain(|(it, _)| it != invite);
        self.portals.absences.extend(absence.map(|why| (invite.clone(), why)));
    }

    /// A picture that a portal is to be given. It takes the place of the last frame's scene.
    pub fn portrait(&mut self) -> Option<Portrait<'_>> {
        self.portals.studio.portrait(&mut self.output.scene)
    }
}
