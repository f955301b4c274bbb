//! Keeps the lists of worlds up to date while somebody is looking at them.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tulgey_client::{IslandId, ReflectorLink};
use tulgey_view::{Edge, Entry, Lobby};

use crate::home::Home;
use crate::worlds::Known;
use crate::{export, files};

const READ_EVERY: Duration = Duration::from_secs(2);
/// A look inside costs a whole checkpoint, so it is seldom, and only for the latest worlds.
const PEEK_EVERY: Duration = Duration::from_secs(15);
const MOST_PEEKED: usize = 5;

/// What is in the data folder.
pub(super) struct Shelves {
    read_at: Instant,
    mine: Vec<Known>,
    visited: Vec<Known>,
    files: Vec<String>,
    /// What is wrong with a record that can't be read.
    fault: Option<String>,
    link: Option<ReflectorLink>,
    reflectors: Vec<ReflectorLink>,
    /// The worlds that have moved away from this device.
    copies: Vec<IslandId>,
}

impl Shelves {
    pub(super) fn read(home: &Home) -> Self {
        let read_at = Instant::now();
        let ((mut mine, my_fault), (visited, their_fault)) =
            (home.mine.survey(), home.visited.survey());
        let fault = my_fault.or(their_fault).map(|why| why.to_string());
        mine.sort_by_key(|known| known.name.to_lowercase());
        let paths = files::found_in(&home.files, &["json", export::EXTENSION]).unwrap_or_default();
        let files =
            paths.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
        let copies = mine.iter().filter(|it| home.has_copy(it)).map(Known::id).collect();
        Self {
            read_at,
            mine,
            visited,
            files,
            fault,
            link: home.link(),
            reflectors: home.reflectors.all(),
            copies,
        }
    }
}

enum Finding {
    Shelves(Shelves),
    Inside(IslandId, String),
}

/// Work that is repeated, but never begun while its last round is going on.
#[derive(Default)]
struct Round(Option<(Instant, JoinHandle<()>)>);

impl Round {
    fn is_due(&self, every: Duration) -> bool {
        self.0
            .as_ref()
            .is_none_or(|(began, thread)| began.elapsed() >= every && thread.is_finished())
    }

    fn begin(&mut self, work: impl FnOnce() + Send + 'static) {
        self.0 = Some((Instant::now(), std::thread::spawn(work)));
    }
}

pub(super) struct Survey {
    shelves: Shelves,
    has_told_of_fault: bool,
    inside: HashMap<IslandId, String>,
    findings: (Sender<Finding>, Receiver<Finding>),
    reading: Round,
    peeking: Round,
}

fn who_is_inside(home: &Home, known: Known) -> String {
    let names = home.watch(known).and_then(|client| {
        Ok(client.read(|island| {
            island.model().people().values().map(|it| it.name.clone()).collect::<Vec<_>>()
        })?)
    });
    match names {
        Ok(names) if names.is_empty() => "Nobody is inside".into(),
        Ok(names) => format!("Inside: {}", names.join(", ")),
        Err(_) => "Out of reach".into(),
    }
}

impl Survey {
    pub(super) fn new(home: &Home) -> Self {
        let (inside, reading, peeking) = Default::default();
        Self {
            shelves: Shelves::read(home),
            has_told_of_fault: false,
            inside,
            findings: mpsc::channel(),
            reading,
            peeking,
        }
    }

    pub(super) fn take(&mut self, shelves: Shelves) {
        if shelves.read_at >= self.shelves.read_at {
            self.shelves = shelves;
        }
    }

    /// It is given once.
    pub(super) fn take_fault(&mut self) -> Option<String> {
        self.shelves.fault.clone().filter(|_| !std::mem::replace(&mut self.has_told_of_fault, true))
    }

    pub(super) fn own_link(&self) -> Option<&ReflectorLink> {
        self.shelves.link.as_ref()
    }

    pub(super) fn known(&self, id: IslandId) -> Option<&Known> {
        self.shelves.mine.iter().chain(&self.shelves.visited).find(|known| known.id() == id)
    }

    pub(super) fn fill(&mut self, home: &Arc<Home>, lobby: &mut Lobby) {
        while let Ok(finding) = self.findings.1.try_recv() {
            match finding {
                Finding::Shelves(shelves) => self.take(shelves),
                Finding::Inside(id, who) => _ = self.inside.insert(id, who),
            }
        }
        if self.reading.is_due(READ_EVERY) {
            let (home, found) = (home.clone(), self.findings.0.clone());
            self.reading.begin(move || _ = found.send(Finding::Shelves(Shelves::read(&home))));
        }
        let latest = self.shelves.visited.iter().take(MOST_PEEKED);
        let is_unseen = latest.clone().any(|known| !self.inside.contains_key(&known.id()));
        if self.peeking.is_due(if is_unseen { Duration::ZERO } else { PEEK_EVERY }) {
            let (home, found, latest) =
                (home.clone(), self.findings.0.clone(), latest.cloned().collect::<Vec<_>>());
            self.peeking.begin(move || {
                std::thread::scope(|scope| {
                    for known in latest {
                        scope.spawn(|| {
                            found
                                .send(Finding::Inside(known.id(), who_is_inside(&home, known)))
                                .is_ok()
                        });
                    }
                });
            });
        }
        let entry =
            |known: &Known, detail| Entry { id: known.id(), name: known.name.clone(), detail };
        let place = |known: &Known| match known.hosted {
            true => "On this device".into(),
            false => format!("At {}", known.invite.reach.addresses.join(", ")),
        };
        lobby.mine = self.shelves.mine.iter().map(|known| entry(known, place(known))).collect();
        let who =
            |known: &Known| self.inside.get(&known.id()).cloned().unwrap_or_else(|| place(known));
        lobby.recent = self.shelves.visited.iter().map(|known| entry(known, who(known))).collect();
        lobby.files.clone_from(&self.shelves.files);
        let edge = |ReflectorLink { reach, .. }: &ReflectorLink| {
            let there = self
                .shelves
                .mine
                .iter()
                .filter(|it| it.invite.reach.fingerprint == reach.fingerprint);
            Edge {
                id: reach.fingerprint,
                address: reach.addresses.join(", "),
                worlds: there.map(|it| it.name.clone()).collect(),
            }
        };
        lobby.whereabouts.reflectors = self.shelves.reflectors.iter().map(edge).collect();
        lobby.whereabouts.copies.clone_from(&self.shelves.copies);
        lobby.whereabouts.outside = home.outside().map(|it| it.to_string());
    }
}
