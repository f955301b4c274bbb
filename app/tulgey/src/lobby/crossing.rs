//! Follows the person from world to world, and ends the visits that they no longer need.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use anyhow::{Context, Result};
use tulgey_audio::Equipment;
use tulgey_client::{Invite, IslandId};
use tulgey_scene::Texture;
use tulgey_view::View;
use tulgey_world::{Message, ObjectId, Placement, SpaceId};

use super::{Steward, report};
use crate::background;
use crate::home::Entered;
use crate::visit::Visit;

const RETRY_AFTER: Duration = Duration::from_secs(5);

/// What is under way between worlds.
#[derive(Default)]
pub(super) struct Crossing {
    /// A replica that takes part, for the world that the person has stepped into with one that only watches.
    joining: Option<Receiver<Result<Entered>>>,
    /// Each thing, and what there is to say of it.
    shipments: Vec<(ObjectId, Receiver<Result<Option<&'static str>>>)>,
    /// The microphone is to go to another visit.
    has_moved: bool,
}

impl Steward {
    pub(super) fn step_into(&mut self, world: IslandId, view: &mut View) -> Result<()> {
        let traded = self.horizon.trade(world, self.visit.clone(), self.here.clone());
        let (visit, known) = traded.context("That world is no longer open.")?;
        self.turn_from_here();
        (self.visit, self.here, self.crossing.has_moved) = (visit, known, true);
        self.describe_here();
        view.say(self.here.welcome());
        if self.visit.is_watching {
            self.join(Duration::ZERO);
            return Ok(());
        }
        let (visit, known, me) =
            (self.visit.clone(), self.here.clone(), self.preferences.name.clone());
        visit.appear(me.clone())?;
        _ = self.chores.0.send(Box::new(move |home| home.settle_in(&visit, known, &me).map(drop)));
        Ok(())
    }

    fn join(&mut self, after: Duration) {
        let (home, known, me) =
            (self.home.clone(), self.here.clone(), self.preferences.name.clone());
        let (entered, joining) = mpsc::channel();
        self.crossing.joining = Some(joining);
        std::thread::spawn(move || {
            std::thread::sleep(after);
            _ = entered.send(home.enter(known, &me));
        });
    }

    /// The person is no longer seen or heard in the world that they have been in.
    pub(super) fn turn_from_here(&mut self) {
        self.visit.turn_away();
        self.followers.clear();
        (self.listed, self.lobby.passes) = Default::default();
        (self.crossing.joining, self.has_told_of_end) = (None, false);
    }

    /// It ends once all that was done in it is saved, and all that was carried out of it has gone.
    pub(super) fn retire(&mut self, left: Visit) {
        left.turn_deaf();
        let (home, is_left) =
            (self.home.clone(), left.island() != self.here.id() && !left.is_watching);
        self.leaving.push(left.clone());
        std::thread::spawn(move || {
            // Nobody would answer a knock there.
            if is_left
                && left.client.standing().connected
                && home.hosts(left.island())
                && left.client.settle().is_ok()
                && left.client.read(|it| it.model().people().is_empty()) == Ok(true)
            {
                _ = left.client.list_as(None);
            }
            left.leave_when_done()
        });
    }

    pub(super) fn carry(&mut self, id: ObjectId, to: Invite, place: (SpaceId, Placement)) {
        let (home, visit, (told, shipment)) =
            (self.home.clone(), self.visit.clone(), mpsc::channel());
        self.crossing.shipments.push((id, shipment));
        std::thread::spawn(move || {
            _ = told.send(visit.ship(id, (&to, &home.device), move |_| place).map(|it| it.remark))
        });
    }

    pub(crate) fn depict(&self, id: ObjectId, picture: Texture) {
        let visit = self.visit.clone();
        background::spawn(move || {
            tulgey_media::thumbnail_of(&picture)
                .map(|picture| visit.client.send(&Message::Depict { id, picture }))
        });
    }

    pub(super) fn attend_to_portals(&mut self, view: &mut View, equipment: &Equipment) {
        match self.crossing.joining.as_ref().and_then(|it| it.try_recv().ok()) {
            Some(Ok(Entered { visit, mailbox, known })) => {
                view.look_into(visit.me(), mailbox, visit.clone());

                let watcher = std::mem::replace(&mut self.visit, visit);
                (self.here, self.crossing.joining, self.crossing.has_moved) = (known, None, true);
                self.retire(watcher);
            }
            Some(Err(why)) => {
                report(
                    view,
                    &format!(
                        "Nobody sees you here yet. {why} To leave, use Go back in the menu, under Here."
                    ),
                );
                self.join(RETRY_AFTER);
            }
            None => {}
        }
        if std::mem::take(&mut self.crossing.has_moved) {
            self.visit.talk_through(equipment);
        }
        for visit in
            self.horizon.attend(view, self.here.id(), |visit| visit.listen_through(equipment))
        {
            self.retire(visit);
        }
        self.crossing.shipments.retain(|(id, shipment)| {
            match shipment.try_recv() {
                Err(TryRecvError::Empty) => return true,
                Ok(Ok(remark)) => remark.into_iter().for_each(|it| view.say(it.into())),
                Ok(Err(why)) => {
                    view.leave_behind(*id);
                    report(view, &why);
                }
                Err(TryRecvError::Disconnected) => view.leave_behind(*id),
            }
            false
        });
    }
}
