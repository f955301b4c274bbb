//! What each of the menu's requests sets going.

use anyhow::{Context, Result, ensure};
use tulgey_client::{IslandId, Knock, KnockId, ReflectorLink};
use tulgey_view::{Hosting, Preferences, Request, Task, View};
use tulgey_world::Entrusting;

use super::bringing::{self, News};
use super::errands::{self, Done};
use super::following::{Follower, is_script};
use super::{Steward, Work, report};
use crate::home::title;
use crate::import::Destination;
use crate::settings;
use crate::worlds::Known;

const WEAKENED: &str = "It has a visitor's invite now. The old one is still in this world's undo and versions, where anyone here can find it, so revoke it in the world that it leads to.";
const REMOVED: &str =
    "They are removed, and the world has a new key. The invites that they came by no longer work.";

impl Steward {
    pub(crate) fn obey(&mut self, request: Request, view: &mut View) {
        self.start(request, view).unwrap_or_else(|why| report(view, &why));
        // It may have come from outside the menu, as a dropped file does.
        if self.work.is_some() && !view.is_menu_open() {
            view.show_nearby_worlds();
        }
    }

    fn start(&mut self, request: Request, view: &mut View) -> Result<()> {
        let is_quick = matches!(
            request,
            Request::Answer(..)
                | Request::SetRole(..)
                | Request::Remove(..)
                | Request::Revoke(_)
                | Request::Remember(_)
                | Request::Allow(..)
                | Request::Unshare(_)
                | Request::Quit
                | Request::StepInto(_)
                | Request::Carry { .. }
                | Request::Meet(_)
                | Request::Hosting(Hosting::Decline)
        );
        let can_begin = self.lobby.task.as_ref().is_none_or(|task| task.can_cancel);
        ensure!(is_quick || can_begin, "Something else is being done, so try again in a moment.");
        let (me, home) = (self.preferences.name.clone(), self.home.clone());
        let (visit, to) = (
            self.visit.clone(),
            view.standpoint().map_or(Destination::Arrival, Destination::Before),
        );
        match request {
            Request::Browse(path) => self.browser.open(path),
            Request::Bring(mut paths) if matches!(&paths[..], [only] if is_script(only)) => {
                let id = view.script_subject().context("A script needs a thing to run in. Select one with the Move tool, and bring the file in again.")?;
                self.follow(Follower::start(visit, id, move |_| Ok(paths.remove(0))));
            }
            Request::Follow(id, text) => {
                let folder = self.home.files.clone();
                self.follow(Follower::start(visit, id, move |visit| {
                    let title =
                        visit.client.read(move |it| it.model().object(id).map(|it| it.title()))?;
                    bringing::write_new(
                        [&title.unwrap_or_default(), "rhai"],
                        text.as_bytes(),
                        &folder,
                    )
                }));
            }
            Request::Unfollow(id) => self.followers.retain(|it| it.id != id),
            Request::WriteComponent(id, extension) => {
                let folder = self.home.files.clone();
                self.bringer.begin(move |tell| {
                    tell(bringing::save_component(&visit, id, extension, &folder))
                });
            }
            Request::Bring(paths) => {
                self.bringer.begin(move |tell| bringing::bring((&home, &visit), paths, &to, tell))
            }
            Request::Paste(text) => {
                self.bringer.begin(move |tell| bringing::paste((&home, &visit), text, to, tell))
            }
            Request::Replace(id, paths) => {
                self.bringer.begin(move |tell| bringing::replace(&visit, id, paths, tell))
            }
            Request::Save(id) => {
                let folder = self.home.files.clone();
                self.bringer.begin(move |tell| tell(bringing::save(&visit, id, &folder)));
            }
            Request::WriteModel(space, selection) => {
                self.write_out("", "glb", move || visit.glb(space, selection))
            }
            Request::WriteComments => {
                self.write_out(" comments", "csv", move || visit.comments_csv())
            }
            Request::Photograph => self.wants_photo = true,
            Request::Share { window, address, password } => self.bringer.begin(move |tell| {
                tell(Ok(News::Doing(format!("Connecting to {address}…"))));
                let shared = visit.share(&address, password, window, to);
                tell(shared.map(|(id, _)| News::Made(id, Vec::new())));
            }),
            Request::Allow(window, is_open) => _ = visit.screens.allow(window, is_open)?,
            Request::Unshare(window) => _ = visit.screens.stop(window)?,
            Request::Enter(id) => self.enter(self.way_into(id)?),
            Request::Knock(id) => {
                let world =
                    self.found.iter().find(|it| it.island == id).context("That world has gone.")?;
                self.await_answer(Knock::start(world, &self.home.device, &me), world.name.clone());
            }
            Request::AskForMore => {
                self.await_answer(visit.client.knock(&me), self.here.name.clone())
            }
            Request::Invite(role, validity) => {
                self.manage(News::Nothing, move |it| it.make_invite(role, validity).map(drop));
            }
            Request::Revoke(id) => self.manage(News::Nothing, move |it| it.revoke(id)),
            Request::SetRole(device, role) => {
                self.manage(News::Nothing, move |it| it.set_role(device, role));
            }
            Request::Remove(device, guests) => {
                self.manage(News::Said(REMOVED.into()), move |it| it.remove(device, guests))
            }
            Request::Hosting(hosting) => self.arrange(hosting, view)?,
            Request::Open(link) if link.parse::<ReflectorLink>().is_ok() => {
                self.arrange(Hosting::Add(link), view)?
            }
            Request::Open(link) if link.contains('/') => self.enter(Known::by_link(link.parse()?)),
            Request::Open(address) => {
                self.begin(format!("Looking at {address}"), true, |_| errands::look_at(address))
            }
            Request::Cancel => {
                if let Some(Work::HandingOver(to, _)) = self.work.take() {
                    self.entrust(to, Entrusting::Withdraw);
                }
                self.lobby.task = None;
            }
            Request::Create(name, template) => {
                self.begin(format!("Making {name}"), false, move |home| {
                    errands::create(home, (&name, template), None, &me)
                });
            }
            Request::Rename(id, name) => {
                self.begin("Renaming".into(), false, move |home| errands::rename(home, id, &name))
            }
            Request::Duplicate(id) => {
                self.begin("Copying".into(), false, move |home| errands::duplicate(home, id))
            }
            Request::Export(id) => {
                self.begin("Exporting".into(), false, move |home| errands::export(home, id))
            }
            Request::Import(file) => {
                self.begin("Importing".into(), false, move |home| errands::import(home, &file, &me))
            }
            Request::Delete(id) => {
                self.begin("Deleting".into(), false, move |home| errands::delete(home, id))
            }
            Request::Forget(id) => {
                self.begin("Forgetting".into(), false, move |home| {
                    home.visited.remove(id).map(|()| Done::Nothing)
                });
            }
            Request::List(listed) => {
                let id = self.here.id();
                self.visit.client.list_as(listed.then(|| title(&self.here, &me)).as_deref())?;
                _ = self.chores.0.send(Box::new(move |home| errands::set_listed(home, id, listed)));
            }
            Request::Answer(id, Some(role)) => self.visit.client.admit(KnockId(id), role)?,
            Request::Answer(id, None) => self.visit.client.decline(KnockId(id))?,
            Request::Remember(preferences) => self.remember(preferences)?,
            Request::Quit => self.quit(),
            Request::Portal(id) => {
                let known = self.way_into(id)?;
                self.bringer.begin(move |tell| {
                    tell(Ok(News::Doing(format!("Making a portal to {}…", known.name))));
                    let (name, invite) = (title(&known, &me), home.for_others(known));
                    let made = invite.and_then(|it| {
                        home.meet(&it).and_then(|()| visit.make_portal(&home, &it, Some(name), to))
                    });
                    tell(made.map(|it| News::Made(it.id, it.warnings)));
                });
            }
            Request::Meet(invite) => {
                self.home.meet(&invite)?;
                self.horizon.retry(view);
            }
            Request::Weaken(id, invite) => self.bringer.begin(move |tell| {
                tell(visit.weaken_portal(&home, id, &invite).map(|()| News::Said(WEAKENED.into())));
            }),
            Request::StepInto(world) => self.step_into(world, view)?,
            Request::Carry { id, to, space, placement } => self.carry(id, *to, (space, placement)),
            Request::Return(id) => {
                self.begin("Going back".into(), true, move |home| errands::go_back(home, id, &me))
            }
            Request::Home if self.here.is_home() && self.visit.check().is_ok() => {
                view.go_to_arrival()
            }
            Request::Home => {
                self.begin("Going home".into(), false, move |home| errands::go_home(home, &me))
            }
        }
        Ok(())
    }

    fn await_answer(&mut self, knock: Knock, world: String) {
        let doing = format!("Knocking at {world}");
        self.lobby.task = Some(Task { doing, code: None, can_cancel: true });
        self.work = Some(Work::Knocking(knock, world));
    }

    fn follow(&mut self, follower: Follower) {
        self.followers.retain(|it| it.id != follower.id);
        self.followers.push(follower);
    }

    /// Writes a file that is named after the world, with `what` added.
    pub(crate) fn write_out(
        &mut self,
        what: &str,
        extension: &'static str,
        make: impl FnOnce() -> Result<Vec<u8>> + Send + 'static,
    ) {
        let (stem, folder) = (format!("{}{what}", self.here.name), self.home.files.clone());
        self.bringer.begin(move |tell| {
            tell(Ok(News::Doing("Writing it…".into())));
            tell(make().and_then(|bytes| bringing::write_out([&stem, extension], &bytes, &folder)));
        });
    }

    /// It may be nearby at an address that its invite doesn't have.
    fn way_into(&self, id: IslandId) -> Result<Known> {
        let mut known =
            self.survey.known(id).context("That world is no longer on this device.")?.clone();
        if let Some(world) = self.found.iter().find(|world| world.is_opened_by(&known.invite)) {
            let addresses = &mut known.invite.reach.addresses;
            addresses.retain(|address| address != world.address());
            addresses.insert(0, world.address().into());
            addresses.truncate(4);
        }
        Ok(known)
    }

    pub(super) fn enter(&mut self, known: Known) {
        let me = self.preferences.name.clone();
        // One's own world opens at once, and would be left listed if that were given up.
        self.begin(format!("Entering {}", known.name), !known.hosted, move |home| {
            errands::enter(home, known, &me)
        });
    }

    /// The world's name, or its host's, has changed.
    pub(super) fn retitle(&self) {
        if self.here.hosted && self.visit.client.standing().listing.is_some() {
            _ = self.visit.client.list_as(Some(&title(&self.here, &self.preferences.name)));
        }
    }

    fn remember(&mut self, now: Preferences) -> Result<()> {
        let before = std::mem::replace(&mut self.preferences, now.clone());
        let is_renamed = before.name != now.name;
        _ = self.chores.0.send(Box::new(move |home| settings::write(&home.data, &before, &now)));
        if is_renamed {
            self.retitle();
            self.visit.appear(self.preferences.name.clone())?;
        }
        Ok(())
    }
}
