//! Keeps a list of the worlds on this network.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tulgey_teatime::protocol::Fingerprint;

use crate::driver::on_runtime;
use crate::look::{look, with_port};
use crate::mdns::{Search, Sighting};
use crate::{Error, NearbyWorld, lock};

/// How long after its last answer a reflector is asked again.
const ASK_AGAIN: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_millis(2500);
/// A reflector's worlds go from the list when it has missed this many questions in a row.
const MISSES: u32 = 2;
/// Of those sighted, and of those typed.
const MAX_REFLECTORS: usize = 64;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Typed(String),
    Sighted(Fingerprint),
}

#[derive(Default)]
struct Known {
    addresses: Vec<String>,
    /// Nothing until it has first answered or failed to.
    answer: Option<Result<Vec<NearbyWorld>, Error>>,
    misses: u32,
}

type Table = Arc<Mutex<BTreeMap<Source, Known>>>;

/// Looks for listed worlds on a thread of its own, until it is dropped. No method waits.
pub struct Nearby {
    table: Table,
    typed: mpsc::UnboundedSender<Source>,
}

impl Nearby {
    /// Looks by mDNS, and at the addresses that are [added](Self::add).
    pub fn start() -> Result<Self, Error> {
        Self::spawn(true)
    }

    /// Looks only at the addresses that are [added](Self::add).
    pub fn without_mdns() -> Result<Self, Error> {
        Self::spawn(false)
    }

    fn spawn(mdns: bool) -> Result<Self, Error> {
        let (table, (typed, added)) = (Table::default(), mpsc::unbounded_channel());
        let work = browse(table.clone(), added, mdns);
        std::thread::Builder::new().name("nearby".into()).spawn(|| {
            _ = on_runtime(work).inspect_err(|error| log::warn!("{error}"));
        })?;
        Ok(Self { table, typed })
    }

    /// Also looks at `HOST` or `HOST:PORT` from now on, for networks that block mDNS.
    pub fn add(&self, address: &str) -> Result<(), Error> {
        let (address, mut table) = (with_port(address)?, lock(&self.table));
        let source = Source::Typed(address.clone());
        if table.contains_key(&source) {
            return Ok(());
        } else if table.keys().filter(|it| matches!(it, Source::Typed(_))).count() >= MAX_REFLECTORS
        {
            return Err(Error::TooManyAddresses(MAX_REFLECTORS));
        }
        table.insert(source.clone(), Known { addresses: vec![address], ..Known::default() });
        self.typed.send(source).map_err(|_| Error::Stopped)
    }

    /// How many worlds are listed at an address that was added, or why that isn't known. Nothing
    /// while it is being tried for the first time.
    pub fn answer_at(&self, address: &str) -> Option<Result<usize, Error>> {
        let table = lock(&self.table);
        let answer = table.get(&Source::Typed(with_port(address).ok()?))?.answer.as_ref()?;
        Some(answer.as_ref().map(Vec::len).map_err(Error::clone))
    }

    /// The worlds that are listed now, in the order of their names.
    pub fn worlds(&self) -> Vec<NearbyWorld> {
        let table = lock(&self.table);
        let answers = table.values().filter_map(|known| known.answer.as_ref()?.as_ref().ok());
        let mut worlds: Vec<_> = answers.flatten().cloned().collect();
        // A reflector may be both typed and sighted.
        worlds.sort_by_key(|world| (world.island, world.reach.fingerprint));
        worlds.dedup_by_key(|world| (world.island, world.reach.fingerprint));
        worlds.sort_by_cached_key(|world| world.name.to_lowercase());
        worlds
    }
}

async fn browse(table: Table, mut added: mpsc::UnboundedReceiver<Source>, mdns: bool) {
    let (mut search, mut followers) = (Search::default(), JoinSet::new());
    loop {
        let new = tokio::select! {
            source = added.recv() => if source.is_some() { source } else { return },
            sighting = search.next(), if mdns => note(&table, sighting),
            Some(_) = followers.join_next() => None,
        };
        if let Some(source) = new {
            followers.spawn(follow(table.clone(), source));
        }
    }
}

/// Gives the reflector if it is a new one.
fn note(table: &Table, sighting: Sighting) -> Option<Source> {
    let (source, mut table) = (Source::Sighted(sighting.fingerprint), lock(table));
    let addresses = sighting.addresses.iter().map(ToString::to_string).collect();
    if let Some(known) = table.get_mut(&source) {
        known.addresses = addresses;
        return None;
    }
    let sighted = table.keys().filter(|it| matches!(it, Source::Sighted(_))).count();
    (sighted < MAX_REFLECTORS).then(|| {
        table.insert(source.clone(), Known { addresses, ..Known::default() });
        source
    })
}

/// Asks one reflector again and again. One that was only sighted is forgotten when it falls silent.
async fn follow(table: Table, source: Source) -> Option<()> {
    let fingerprint = match source {
        Source::Sighted(fingerprint) => Some(fingerprint),
        Source::Typed(_) => None,
    };
    loop {
        let addresses = lock(&table).get(&source)?.addresses.clone();
        let answer = look(addresses, fingerprint, PATIENCE).await;
        {
            let mut table = lock(&table);
            let known = table.get_mut(&source)?;
            known.misses = if answer.is_ok() { 0 } else { known.misses.saturating_add(1) };
            if known.misses >= MISSES && fingerprint.is_some() {
                return table.remove(&source).map(drop);
            } else if answer.is_ok() || known.misses >= MISSES || known.answer.is_none() {
                known.answer = Some(answer);
            }
        }
        tokio::time::sleep(ASK_AGAIN).await;
    }
}
