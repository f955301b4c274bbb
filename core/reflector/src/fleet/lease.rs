//! One island's stream, and the right to add to it.
//!
//! Every record says which one it follows, and NATS takes it only if that is still the last. A lease
//! is a record too, so taking one fences off every write of the holder before, whenever that arrives.
//! A write is made only after the last has been acknowledged. Several can still be in flight, as one
//! that has timed out is tried again, but they then all follow the same record and at most one lands.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::Arc;
use std::time::Instant;

use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use tulgey_teatime::protocol::{Seq, decode, encode};
use tulgey_teatime::{IslandId, Time};

use super::blobs::{Blobs, PIECE_BYTES};
use super::{ALIVE_WITHIN, Nats, PATIENCE, WORLDS, failed};
use crate::history::{Charge, Fate, History, Kept};
use crate::store::{Block, Keeper, Listing, StoreError, Write};
use crate::{lock, note, random};

/// Names the lease that a record was written under, as `MEMBER.LEASE`.
const HOLDER: &str = "Tulgey-Holder";
const READS_AT_ONCE: usize = 64;

/// All but the journal. This type is stored.
#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    /// Each with the name of its blob.
    checkpoints: Vec<(Seq, String)>,
    listing: Option<String>,
    fate: Fate,
    /// The journal is the blocks from this record on, after the one that the island has arrived with.
    from: u64,
    first_block: Option<(Seq, String)>,
}

/// This type is stored, so it only gains variants.
#[derive(Serialize, Deserialize)]
enum Record {
    Lease,
    State(State),
    Block(Block),
    /// The name of the blob that holds it.
    LargeBlock(String),
}

pub(super) fn stream(island: IslandId) -> String {
    format!("{WORLDS}{island}")
}

pub(super) fn subjects(island: IslandId) -> String {
    format!("tulgey.world.{island}.*")
}

fn holder(message: &StreamMessage) -> &str {
    message.headers.get(HOLDER).map_or("", |it| it.as_str())
}

async fn state(nats: &Nats, island: IslandId) -> Result<State, StoreError> {
    let last = nats.last(&stream(island), &format!("tulgey.world.{island}.state")).await?;
    match last.ok_or(StoreError::Missing).map(|it| decode(&it.payload))? {
        Some(Record::State(state)) => Ok(state),
        _ => Err(StoreError::Newer),
    }
}

pub(super) async fn is_moving(nats: &Nats, island: IslandId) -> bool {
    state(nats, island)
        .await
        .is_ok_and(|it| matches!(it.fate.charge, Charge::Leaving(_) | Charge::Sending(_)))
}

pub(super) struct Lease {
    nats: Arc<Nats>,
    island: IslandId,
    name: String,
    /// The last record.
    last: u64,
    state: State,
    /// The journal's records, each with its last entry and any blob.
    blocks: BTreeMap<u64, (Seq, Option<String>)>,
    failing_since: Option<Instant>,
    is_deposed: bool,
}

impl Lease {
    /// Or gives the address of the reflector that holds it.
    pub(super) async fn take(
        nats: &Arc<Nats>,
        island: IslandId,
    ) -> Result<Result<Self, String>, StoreError> {
        let until = Instant::now() + PATIENCE;
        while Instant::now() < until {
            let last = match nats.last(&stream(island), &subjects(island)).await {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    return Err(StoreError::Missing);
                }
                last => last?,
            };
            let member = last.as_ref().and_then(|it| holder(it).split('.').next());
            if let Some(member) = member.filter(|it| *it != nats.member) {
                let asking =
                    nats.client.request(format!("tulgey.member.{member}"), encode(&island).into());
                match tokio::time::timeout(ALIVE_WITHIN, asking).await.ok().and_then(Result::ok) {
                    Some(answer) => {
                        if let Some(Some(address)) = decode(&answer.payload) {
                            return Ok(Err(address));
                        }
                    }
                    None => note!(
                        Info,
                        island,
                        "Taking over the world {island}, whose reflector doesn't answer."
                    ),
                }
            }
            // Before the record, as others ask as soon as they see that.
            if !lock(&nats.held).insert(island) {
                return Err(io::Error::from(io::ErrorKind::TimedOut).into());
            }
            let mut lease = Self {
                nats: nats.clone(),
                island,
                name: format!("{}.{}", nats.member, u64::from_le_bytes(random())),
                last: last.map_or(0, |it| it.sequence),
                state: State::default(),
                blocks: BTreeMap::new(),
                failing_since: None,
                is_deposed: false,
            };
            if lease.append(&Record::Lease).await.is_ok() {
                return Ok(Ok(lease));
            }
        }
        Err(io::Error::from(io::ErrorKind::TimedOut).into())
    }

    async fn append(&mut self, record: &Record) -> io::Result<u64> {
        let kind = if matches!(record, Record::State(_)) { "state" } else { "journal" };
        let (subject, payload) =
            (format!("tulgey.world.{}.{kind}", self.island), bytes::Bytes::from(encode(record)));
        while !self.is_deposed {
            let message =
                PublishMessage::build().payload(payload.clone()).header(HOLDER, self.name.as_str());
            let sent = self
                .nats
                .context
                .send_publish(subject.clone(), message.expected_last_sequence(self.last));
            match async { sent.await?.await }.await {
                Ok(ack) => {
                    self.last = ack.sequence;
                    return Ok(self.last);
                }
                Err(error) if error.kind() == PublishErrorKind::WrongLastSequence => {
                    // One of its own that had timed out may have landed. A block that is there twice does no harm.
                    match self.nats.last(&stream(self.island), &subjects(self.island)).await? {
                        Some(last) if holder(&last) == self.name && last.sequence > self.last => {
                            self.last = last.sequence
                        }
                        _ => self.is_deposed = true,
                    }
                }
                Err(error) => return Err(failed(format!("NATS has not taken a write ({error})"))),
            }
        }
        Err(failed("another reflector has taken over"))
    }

    fn blobs(&self) -> Blobs {
        Blobs::of(&self.nats, self.island)
    }

    fn put(&self, kind: &str, bytes: &[u8]) -> io::Result<String> {
        let name = format!("{kind}-{}", u64::from_le_bytes(random()));
        self.blobs().write(&name, bytes).map(|()| name)
    }

    fn get<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<T, StoreError> {
        let mut bytes = Vec::new();
        self.blobs().read(name, &mut bytes)?;
        decode(&bytes).ok_or(StoreError::Newer)
    }

    fn commit(&mut self, record: &Record) -> io::Result<u64> {
        self.nats.clone().runtime.block_on(self.append(record))
    }

    pub(super) fn read(&mut self) -> Result<History, StoreError> {
        let (nats, island) = (self.nats.clone(), self.island);
        self.state = nats.runtime.block_on(state(&nats, island))?;
        let records = nats.runtime.block_on(async {
            let stream = nats.stream(&stream(island)).await?;
            let reads = (self.state.from.max(1)..=self.last).map(|number| {
                let stream = &stream;
                nats.insist(async move || stream.get_raw_message(number).await)
            });
            futures_util::stream::iter(reads).buffered(READS_AT_ONCE).try_collect::<Vec<_>>().await
        })?;
        let checkpoints =
            self.state.checkpoints.iter().map(|(_, name)| self.get::<Kept>(name).map(Arc::new));
        let checkpoints = checkpoints.collect::<Result<Vec<_>, _>>()?;
        let (mut last, State { listing, fate, .. }) =
            (checkpoints.first().ok_or(StoreError::Damaged)?.seq(), self.state.clone());
        let mut history = History {
            checkpoints,
            entries: VecDeque::new(),
            reserved: Time::default(),
            listing,
            fate,
        };
        let first =
            self.state.first_block.clone().map(|(_, name)| (None, Some(Record::LargeBlock(name))));
        for (number, record) in first
            .into_iter()
            .chain(records.iter().map(|it| (Some(it.sequence), decode(&it.payload))))
        {
            let (block, blob): (Block, _) = match record.ok_or(StoreError::Newer)? {
                Record::Block(block) => (block, None),
                Record::LargeBlock(name) => (self.get(&name)?, Some(name)),
                Record::Lease | Record::State(_) => continue,
            };
            history.reserved = block.reserved;
            for entry in block.entries {
                if entry.seq == last.next() {
                    last = entry.seq;
                    history.entries.push_back(entry);
                }
            }
            self.blocks.extend(number.map(|number| (number, (last, blob))));
        }
        if history.newest().seq() > last { Err(StoreError::Damaged) } else { Ok(history) }
    }

    fn add_block(&mut self, block: &Block) -> io::Result<()> {
        let bytes = encode(block);
        let blob =
            (bytes.len() as u64 > PIECE_BYTES).then(|| self.put("block", &bytes)).transpose()?;
        let record = blob.clone().map_or_else(|| Record::Block(block.clone()), Record::LargeBlock);
        let before = self.blocks.values().next_back().map(|(last, _)| *last).unwrap_or_default();
        let last = block.entries.last().map_or(before, |entry| entry.seq);
        self.commit(&record).map(|number| _ = self.blocks.insert(number, (last, blob)))
    }

    /// The state with these checkpoints, which are stored if they are new.
    fn with_checkpoints(&self, keep: &[Arc<Kept>]) -> io::Result<State> {
        let name = |kept: &Arc<Kept>| match self
            .state
            .checkpoints
            .iter()
            .find(|(seq, _)| *seq == kept.seq())
        {
            Some(known) => Ok(known.clone()),
            None => Ok((kept.seq(), self.put("checkpoint", &encode(kept))?)),
        };
        // The newest block holds the reserved time.
        let needed = self
            .blocks
            .iter()
            .find(|(_, (last, _))| keep.first().is_none_or(|it| *last > it.seq()));
        let from = needed.or(self.blocks.last_key_value()).map_or(self.last, |(number, _)| *number);
        let is_needed = |(last, _): &(Seq, _)| {
            self.blocks.is_empty() || keep.first().is_none_or(|it| *last > it.seq())
        };
        let first_block = self.state.first_block.clone().filter(is_needed);
        Ok(State {
            checkpoints: keep.iter().map(name).collect::<io::Result<_>>()?,
            from,
            first_block,
            ..self.state.clone()
        })
    }

    /// What the old state needed and this one doesn't goes.
    fn set_state(&mut self, state: State) -> io::Result<()> {
        self.commit(&Record::State(state.clone()))?;
        let (old, from) = (std::mem::replace(&mut self.state, state), self.state.from);
        let needed = self.blocks.split_off(&from);
        let blocks =
            std::mem::replace(&mut self.blocks, needed).into_values().filter_map(|(_, blob)| blob);
        let is_needed = |it: &(Seq, String)| {
            self.state.checkpoints.iter().chain(&self.state.first_block).any(|kept| kept == it)
        };
        let unneeded =
            old.checkpoints.into_iter().chain(old.first_block).filter(|it| !is_needed(it));
        // What won't go now only takes room.
        unneeded
            .map(|(_, name)| name)
            .chain(blocks)
            .for_each(|name| _ = self.blobs().discard(&name));
        // NATS takes a purge up to 1 as a purge of everything.
        if from > old.from.max(1) {
            _ = self.nats.runtime.block_on(async {
                self.nats
                    .stream(&stream(self.island))
                    .await?
                    .purge()
                    .sequence(from)
                    .await
                    .map_err(failed)
            });
        }
        Ok(())
    }

    /// Keeps all that there is now as one blob, for good.
    fn keep_copy(&mut self, kind: &str) -> io::Result<()> {
        let history = self.read().map_err(failed)?;
        let name = self.put(kind, &encode(&crate::feed::Copy::of(&history, history.reserved)))?;
        note!(Info, self.island, "The world {} as it was is kept in the blob {name}.", self.island);
        Ok(())
    }

    /// One record changes all of it, so a crash leaves the old history or the new.
    pub(super) fn replace(mut self, history: &History, set_aside: bool) -> io::Result<()> {
        if set_aside {
            self.keep_copy("aside")?;
        } else {
            _ = self.read();
        }

        let blob = self.put(
            "block",
            &encode(&Block {
                reserved: history.reserved,
                entries: history.entries.iter().cloned().collect(),
            }),
        )?;
        let checkpoints = history
            .checkpoints
            .iter()
            .map(|kept| Ok((kept.seq(), self.put("checkpoint", &encode(kept))?)));
        let (checkpoints, from) = (checkpoints.collect::<io::Result<_>>()?, self.last + 1);
        self.set_state(State {
            checkpoints,
            listing: history.listing.clone(),
            fate: history.fate.clone(),
            from,
            first_block: Some((history.last(), blob)),
        })
    }
}

impl Keeper for Lease {
    fn write(&mut self, write: &Write) -> io::Result<()> {
        let state = self.state.clone();
        let written = match write {
            Write::Journal(block) => self.add_block(block),
            Write::Checkpoint { keep, upgrade } => {
                let kept = if *upgrade { self.keep_copy("before-upgrade") } else { Ok(()) };
                kept.and_then(|()| self.with_checkpoints(keep))
                    .and_then(|state| self.set_state(state))
            }
            Write::Listing(Listing::Named(name)) => {
                self.set_state(State { listing: Some(name.clone()), ..state })
            }
            Write::Listing(Listing::Unlisted) => self.set_state(State { listing: None, ..state }),
            Write::Fate(fate) => self.set_state(State { fate: fate.clone(), ..state }),
        };
        self.failing_since =
            written.as_ref().err().map(|_| self.failing_since.unwrap_or_else(Instant::now));
        written
    }

    /// One that is cut off from NATS gives up too, so that its people go to one that isn't.
    fn is_deposed(&self) -> bool {
        self.is_deposed || self.failing_since.is_some_and(|since| since.elapsed() > PATIENCE)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.nats.held).remove(&self.island);
    }
}
