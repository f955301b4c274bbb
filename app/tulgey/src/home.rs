//! This person's data folder, key and reflector, and the ways into worlds. All of it may wait.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow, ensure};
use tulgey_client::{Client, Device, Error, Event, Invite, IslandId, Options, ReflectorLink, Role};
use tulgey_reflector::{Limits, Reflector};
use tulgey_view::Mailbox;
use tulgey_world::{Template, World};

use crate::export::Seed;
use crate::hosting::{Mapping, Reflectors};
use crate::portals::Acquaintance;
use crate::visit::Visit;
use crate::worlds::{self, Known, Shelf};

pub(crate) const HOME_WORLD: &str = "home";
const MAX_NAME_CHARS: usize = 100;

pub(crate) struct Home {
    pub(crate) data: PathBuf,
    /// Where exports go and imports come from.
    pub(crate) files: PathBuf,
    pub(crate) device: Device,
    pub(crate) mine: Shelf,
    pub(crate) visited: Shelf,
    pub(crate) reflectors: Reflectors,
    pub(crate) acquaintance: Acquaintance,
    listen: SocketAddr,
    pub(crate) limits: Limits,
    /// Started when a world of one's own is first wanted, and then kept for whoever is in those.
    reflector: Mutex<Option<Reflector>>,
    mapping: Mutex<Option<Mapping>>,
}

pub(crate) struct Entered {
    pub(crate) visit: Visit,
    pub(crate) mailbox: Mailbox,
    pub(crate) known: Known,
}

/// What those nearby see a world as.
pub(crate) fn title(known: &Known, host: &str) -> String {
    if known.is_called(HOME_WORLD) { format!("{host}'s home") } else { known.name.clone() }
}

impl Home {
    pub(crate) fn open(data: &Path, files: PathBuf, listen: SocketAddr) -> Result<Self> {
        let (mine, visited) = (Shelf(data.join("worlds")), Shelf(data.join("visited")));
        let (device, reflector) = (Device::open(data)?, Mutex::default());
        Ok(Self {
            data: data.into(),
            files,
            device,
            mine,
            visited,
            reflectors: Reflectors(data.join("reflectors")),
            mapping: Mutex::default(),
            acquaintance: Acquaintance::default(),
            listen,
            limits: Limits::default(),
            reflector,
        })
    }

    pub(crate) fn is_on_the_network(&self) -> bool {
        !self.listen.ip().is_loopback()
    }

    pub(crate) fn with_reflector<T>(&self, work: impl FnOnce(&Reflector) -> T) -> Result<T> {
        let mut reflector = self.reflector.lock().unwrap_or_else(PoisonError::into_inner);
        // A world is listed when its host enters it, and not for having been so last time.
        let start = || {
            let mine: Vec<_> = self.mine.survey().0.iter().map(Known::id).collect();
            Reflector::start_with(&self.data, self.listen, self.limits, &mine)
        };
        let running = reflector.take().map_or_else(start, Ok)?;
        Ok(work(reflector.insert(running)))
    }

    /// Where others reach the hosted worlds now, if there are any.
    pub(crate) fn link(&self) -> Option<ReflectorLink> {
        let mut link =
            self.reflector.lock().unwrap_or_else(PoisonError::into_inner).as_ref()?.link();
        link.reach.addresses.extend(self.outside().map(|it| it.to_string()));
        Some(link)
    }

    /// Where the router forwards from, once it has been asked to.
    pub(crate) fn outside(&self) -> Option<SocketAddr> {
        self.mapping.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(|it| it.address)
    }

    /// From now on, invites carry the address that it gives too.
    pub(crate) fn open_to_outside(&self) -> Result<SocketAddr> {
        if let Some(address) = self.outside() {
            return Ok(address);
        }
        let mapping =
            Mapping::open(self.with_reflector(Reflector::link)?.reach.addresses[0].parse()?)?;
        Ok(self.mapping.lock().unwrap_or_else(PoisonError::into_inner).insert(mapping).address)
    }

    pub(crate) fn folder_of(&self, id: IslandId) -> PathBuf {
        self.data.join("reflector").join("islands").join(id.to_string())
    }

    /// `name`, or one like it that none of this person's worlds has.
    pub(crate) fn unused_name(&self, name: &str) -> String {
        let (others, _) = self.mine.survey();
        unused(name, |name| others.iter().any(|it| it.is_called(name)))
    }

    /// A path in the folder of exports that is not taken.
    pub(crate) fn new_file(&self, stem: &str, extension: &str) -> Result<PathBuf> {
        std::fs::create_dir_all(&self.files)
            .map_err(|why| anyhow!("The folder {:?} can't be made ({why}).", self.files))?;
        let path = |name: &str| self.files.join(format!("{name}.{extension}"));
        Ok(path(&unused(stem, |name| path(name).exists())))
    }

    /// Saves every hosted world, and sends those who are in them away.
    pub(crate) fn stop_hosting(&self) {
        self.reflector.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.mapping.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// The hosted world of this name, or the home world. One that is new starts as `seed`.
    pub(crate) fn hosted(
        &self,
        name: Option<&str>,
        seed: impl FnOnce() -> Result<Seed>,
    ) -> Result<Known> {
        // Holding the folder's lock first keeps two programs from both creating it.
        self.with_reflector(|_| ())?;
        let (all, fault) = self.mine.survey();
        let renamed_home = all.iter().find(|it| it.home && name.is_none());
        let name = name.unwrap_or(HOME_WORLD);
        match (
            renamed_home
                .or(all.iter().find(|it| (it.hosted || self.has_copy(it)) && it.is_called(name))),
            fault,
        ) {
            (Some(known), _) => Ok(known.clone()),
            // It may be the one that can't be read, and would seem to have started afresh.
            (None, Some(fault)) => Err(fault),
            (None, None) => self.found(name, seed()?, None),
        }
    }

    /// Any other world on this device, or a new one, as there is nowhere to show an error but in a world.
    pub(crate) fn stand_in(&self, enter: impl Fn(Known) -> Result<Entered>) -> Result<Entered> {
        let other = self
            .mine
            .survey()
            .0
            .into_iter()
            .filter(|it| it.hosted)
            .find_map(|known| enter(known).ok());
        other.map_or_else(|| enter(self.found("Spare", worlds::begin(Template::Empty)?, None)?), Ok)
    }

    /// Creates a world on `reflector`, or else on this folder's own.
    pub(crate) fn found(
        &self,
        name: &str,
        Seed { island, cargo }: Seed,
        reflector: Option<&ReflectorLink>,
    ) -> Result<Known> {
        let (name, hosted) = (checked_name(name)?, reflector.is_none());
        let link =
            reflector.cloned().map_or_else(|| self.with_reflector(Reflector::local_link), Ok)?;
        self.mine.prepare()?;
        let invite = tulgey_client::found(&link, &self.device, island)?;
        // Until its record is written, a world that lacks some of its files is nobody's.
        if !cargo.is_empty() {
            cargo.unload(&Client::join(&invite, &self.device, Options::default(), |_, _| {})?)?;
        }
        let shared = Some(self.device.invite(&invite, Role::Editor));
        let known =
            Known { name, hosted, invite, shared, unlisted: false, home: false, is_new: true };
        self.mine.put(&known)?;
        reflector.map(|link| self.reflectors.put(link)).transpose()?;
        Ok(known)
    }

    /// With the addresses that its reflector has today.
    fn addressed(&self, mut known: Known) -> Result<Known> {
        if known.hosted {
            let (near, far) =
                (self.with_reflector(Reflector::local_link)?.reach, self.own_link()?.reach);
            known.invite.reach = near;
            known.shared = known.shared.map(|shared| Invite { reach: far, ..shared });
        }
        Ok(known)
    }

    pub(crate) fn known(&self, id: IslandId) -> Result<Option<Known>> {
        self.mine.get(id)?.map_or_else(|| self.visited.get(id), |known| Ok(Some(known)))
    }

    pub(crate) fn hosts(&self, id: IslandId) -> bool {
        matches!(self.mine.get(id), Ok(Some(known)) if known.hosted)
    }

    /// Its invite, at the addresses where other people reach it.
    pub(crate) fn for_others(&self, known: Known) -> Result<Invite> {
        let known = self.addressed(known)?;
        Ok(known.shared.filter(|_| known.hosted).unwrap_or(known.invite))
    }

    /// Watches a world through a portal. Nothing is remembered of it until it is entered.
    pub(crate) fn look(&self, invite: Invite) -> Result<Entered> {
        let (visit, mailbox) =
            Visit::begin(&invite, &self.device, None, Options::watching(), |_| {})?;
        let own = self.known(invite.island).ok().flatten();
        let known = match own.filter(|it| it.invite.reach.fingerprint == invite.reach.fingerprint) {
            Some(own) => Known { invite: Invite { reach: invite.reach, ..own.invite }, ..own },
            None => {
                let known = Known::by_link(invite);
                Known { name: visit.client.standing().listing.unwrap_or(known.name), ..known }
            }
        };
        Ok(Entered { visit, mailbox, known })
    }

    pub(crate) fn watch(&self, known: Known) -> Result<Client<World>> {
        Ok(Client::join(
            &self.addressed(known)?.invite,
            &self.device,
            Options::watching(),
            |_, _| {},
        )?)
    }

    /// Asking for a new invite is no cure for one's own world.
    fn explain(&self, known: &Known, why: anyhow::Error) -> anyhow::Error {
        if self.has_copy(known) {
            let name = &known.name;
            return anyhow!(
                "The world {name:?} has moved to another reflector. {why} If that is gone for good, open the copy that stayed here, with --take-back or in My worlds."
            );
        } else if !known.hosted || !matches!(why.downcast_ref(), Some(Error::Refused(_))) {
            return why;
        }
        let folder = self.folder_of(known.id());
        let (name, record) = (&known.name, self.mine.path(known.id()));
        match folder.exists() {
            true => anyhow!("The world {name:?}, which is in {folder:?}, can't be opened: {why}"),
            false => anyhow!(
                "The world {name:?} has lost its folder {folder:?}, so put that back from a backup, or remove {record:?} to start afresh."
            ),
        }
    }

    /// Appears in a world under `name`.
    pub(crate) fn enter(&self, known: Known, name: &str) -> Result<Entered> {
        let known = self.addressed(known)?;
        let log_refusals = |event| {
            if let Event::Outcome(_, Err(why)) = event {
                log::info!("Refused: {why}");
            }
        };
        let begun = Visit::begin(
            &known.invite,
            &self.device,
            Some(name.into()),
            Options::default(),
            log_refusals,
        );
        let (visit, mailbox) = begun.map_err(|why| self.explain(&known, why))?;
        Ok(Entered { known: self.settle_in(&visit, known, name)?, visit, mailbox })
    }

    /// After a move while the person is inside.
    pub(crate) fn follow(&self, visit: &Visit, known: Known, name: &str) -> Result<Known> {
        let known = self.relocate(&visit.client, known)?;
        self.settle_in(visit, self.addressed(known)?, name)
    }

    /// One's own world is listed, and somebody else's is remembered.
    pub(crate) fn settle_in(&self, visit: &Visit, known: Known, name: &str) -> Result<Known> {
        let (standing, mut known) = (visit.client.standing(), self.relocate(&visit.client, known)?);
        if known.hosted {
            visit.client.list_as((!known.unlisted).then(|| title(&known, name)).as_deref())?;
            // The one that it was made with may have been revoked.
            if let Some(shared) = &mut known.shared {
                let standing =
                    visit.client.invite_for(Role::Editor).inspect_err(|why| log::warn!("{why}"));
                shared.secret = standing.map_or(shared.secret, |it| it.secret);
            }
        } else if let Ok(Some(mine)) = self.mine.get(known.id()) {
            // An owner's invite is not for passing on, so the editor's is offered at the same address.
            known.shared =
                mine.shared.map(|shared| Invite { reach: known.invite.reach.clone(), ..shared });
            known.name = mine.name;
        } else {
            known.invite = visit.client.invite();
            known.name = standing.listing.unwrap_or(known.name);
            known.shared.take_if(|_| standing.role == Some(Role::Owner));
            self.visited.put(&known).unwrap_or_else(|why| log::warn!("{why}"));
        }
        Ok(known)
    }
}

/// `name`, or else the first of "`name` 2", "`name` 3" and so on that isn't taken.
pub(crate) fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let name: String = name.trim().chars().filter(|it| !it.is_control()).take(90).collect();
    let mut names =
        (1..).map(|number| if number == 1 { name.clone() } else { format!("{name} {number}") });
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

pub(crate) fn checked_name(name: &str) -> Result<String> {
    let name = name.trim();
    ensure!(
        !name.contains("tulgey://"),
        "That is a link and not a world's name, so enter it with `tulgey join`."
    );
    ensure!(
        (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && !name.contains(char::is_control),
        "A world's name has 1 to {MAX_NAME_CHARS} characters, and no control codes."
    );
    Ok(name.into())
}
