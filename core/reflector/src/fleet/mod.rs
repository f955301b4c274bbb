//! Reflectors that share their islands through NATS JetStream. `docs/hosting.md` has the layout.

mod blobs;
mod lease;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use async_nats::jetstream::stream::{Config, LastRawMessageErrorKind, Stream};
use async_nats::jetstream::{self, Context, ErrorCode};
use async_nats::{Client, ConnectOptions};
use futures_util::{StreamExt, TryStreamExt};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::{decode, encode};

use crate::history::{History, Kept};
use crate::server::identity::Identity;
use crate::shelf::{Found, Shelf};
use crate::store::{Keeper, StoreError, Write};
use crate::vault::Backing;
use crate::{lock, random};
use blobs::Blobs;
use lease::Lease;

/// One request. A short one is asked again sooner, of whichever node has become the leader.
const ANSWER_WITHIN: Duration = Duration::from_secs(1);
/// NATS takes up to 9 s to choose a leader.
const PATIENCE: Duration = Duration::from_secs(20);
const ASK_EVERY: Duration = Duration::from_millis(100);
/// A holder that says nothing for this long loses its islands. A wrong guess loses no work.
const ALIVE_WITHIN: Duration = Duration::from_millis(500);
const ANNOUNCE_EVERY: Duration = Duration::from_secs(1);
const FORGET_AFTER: Duration = Duration::from_secs(30);
const MEMBERS: &str = "tulgey.members";
const WORLDS: &str = "TULGEY_WORLD_";
const IDENTITY: &str = "tulgey.identity";

fn failed(error: impl ToString) -> io::Error {
    io::Error::other(error.to_string())
}

/// What all that uses NATS shares.
struct Nats {
    client: Client,
    context: Context,
    replicas: usize,
    runtime: Handle,
    /// This run of this reflector.
    member: String,
    held: Mutex<BTreeSet<IslandId>>,
    /// When each other member was last heard of, by its address.
    others: Mutex<BTreeMap<String, Instant>>,
    _alive: oneshot::Sender<()>,
}

impl Nats {
    /// Tries until it succeeds, as long as an election may take.
    async fn insist<T, E: ToString>(
        &self,
        mut ask: impl AsyncFnMut() -> Result<T, E>,
    ) -> io::Result<T> {
        let until = Instant::now() + PATIENCE;
        loop {
            match ask().await {
                Ok(answer) => return Ok(answer),
                Err(why) if Instant::now() > until => {
                    return Err(io::Error::new(io::ErrorKind::TimedOut, why.to_string()));
                }
                Err(_) => tokio::time::sleep(ASK_EVERY).await,
            }
        }
    }

    async fn make_stream(&self, name: &str, subjects: &[&str]) -> io::Result<()> {
        let subjects = subjects.iter().map(ToString::to_string).collect();
        let config = Config {
            name: name.into(),
            subjects,
            num_replicas: self.replicas,
            ..Config::default()
        };
        self.insist(async || self.context.create_stream(config.clone()).await).await.map(drop)
    }

    async fn stream(&self, name: &str) -> io::Result<Stream<()>> {
        self.context.get_stream_no_info(name).await.map_err(failed)
    }

    /// From the stream's leader, so it is never out of date. `NotFound` if there is no such stream.
    async fn last(&self, stream: &str, subject: &str) -> io::Result<Option<StreamMessage>> {
        let stream = self.stream(stream).await?;
        let ask = async || match stream.get_last_raw_message_by_subject(subject).await {
            Ok(message) => Ok(Ok(Some(message))),
            Err(error) => match error.kind() {
                LastRawMessageErrorKind::NoMessageFound => Ok(Ok(None)),
                LastRawMessageErrorKind::JetStream(it)
                    if it.error_code() == ErrorCode::STREAM_NOT_FOUND =>
                {
                    Ok(Err(io::ErrorKind::NotFound.into()))
                }
                _ => Err(error),
            },
        };
        self.insist(ask).await?
    }

    /// Answers for the islands that it holds, and keeps count of the other members.
    async fn attend(self: Arc<Self>, address: String) -> Result<(), async_nats::Error> {
        let mut asked = self.client.subscribe(format!("tulgey.member.{}", self.member)).await?;
        let (mut heard, mut ticks) =
            (self.client.subscribe(MEMBERS).await?, tokio::time::interval(ANNOUNCE_EVERY));
        let (client, nats) = (self.client.clone(), Arc::downgrade(&self));
        drop(self);
        loop {
            tokio::select! {
                Some(question) = asked.next() => {
                    let holds = nats.upgrade().zip(decode(&question.payload)).is_some_and(|(it, id)| lock(&it.held).contains(&id));
                    if let Some(reply) = question.reply {
                        client.publish(reply, encode(&holds.then_some(&address)).into()).await?;
                    }
                }
                Some(news) = heard.next() => {
                    let other = decode::<String>(&news.payload).filter(|it| *it != address);
                    let is_new = |(it, other): (Arc<Self>, _)| lock(&it.others).insert(other, Instant::now()).is_none();
                    // So that one that has just started knows the rest at once.
                    if nats.upgrade().zip(other).is_some_and(is_new) {
                        ticks.reset_immediately();
                    }
                }
                _ = ticks.tick() => client.publish(MEMBERS, encode(&address).into()).await?,
            }
        }
    }
}

pub(crate) struct Fleet {
    nats: Arc<Nats>,
    cache: PathBuf,
}

impl Fleet {
    /// `url` may be several, with commas between. The others reach this reflector at `address`.
    pub(crate) fn join(url: &str, address: String, cache: PathBuf) -> io::Result<Self> {
        let (_alive, gone) = oneshot::channel::<()>();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        std::thread::Builder::new().name("nats".into()).spawn(move || runtime.block_on(gone))?;
        let nats = handle.clone().block_on(async {
            let servers: Vec<_> = url
                .split(',')
                .map(|it| it.trim().parse::<async_nats::ServerAddr>())
                .collect::<Result<_, _>>()?;
            let mut options =
                ConnectOptions::new().name("tulgey-reflector").ping_interval(ANSWER_WITHIN);
            if let Some((user, password)) =
                servers.first().and_then(|it| it.username().zip(it.password()))
            {
                options = options.user_and_password(user.into(), password.into());
            }
            let client = options
                .connection_timeout(ANSWER_WITHIN * 2)
                .connect(servers)
                .await
                .map_err(failed)?;
            let mut context = jetstream::new(client.clone());
            context.set_timeout(ANSWER_WITHIN);
            let replicas = if client.server_info().cluster.is_some() { 3 } else { 1 };
            let (member, (held, others)) = (IslandId(random()).to_string(), Default::default());
            let nats = Arc::new(Nats {
                client,
                context,
                replicas,
                runtime: handle,
                member,
                held,
                others,
                _alive,
            });
            nats.make_stream("TULGEY_IDENTITY", &[IDENTITY]).await?;
            nats.make_stream(blobs::STREAM, &blobs::SUBJECTS).await?;
            tokio::spawn(nats.clone().attend(address));
            io::Result::Ok(nats)
        })?;
        Ok(Self { nats, cache })
    }

    /// That of the first reflector to join. Every link to the fleet pins it.
    pub(crate) fn identity(&self, own: &Identity) -> io::Result<Identity> {
        let nats = &self.nats;
        let agree = async || {
            let first =
                PublishMessage::build().payload(encode(own).into()).expected_last_sequence(0);
            if nats.last("TULGEY_IDENTITY", IDENTITY).await?.is_none() {
                _ = nats.context.send_publish(IDENTITY, first).await.map_err(failed)?.await;
            }
            let stored = nats.last("TULGEY_IDENTITY", IDENTITY).await?;
            stored
                .and_then(|it| decode(&it.payload))
                .ok_or_else(|| failed("the fleet has no identity"))
        };
        nats.runtime.block_on(nats.insist(agree))
    }

    fn islands(&self) -> io::Result<Vec<IslandId>> {
        let list = async || self.nats.context.stream_names().try_collect::<Vec<_>>().await;
        let names = self.nats.runtime.block_on(self.nats.insist(list))?;
        Ok(names.iter().filter_map(|name| IslandId::from_hex(name.strip_prefix(WORLDS)?)).collect())
    }

    /// Those whose last holder stopped in the middle of a move.
    pub(crate) fn moving(&self) -> Vec<IslandId> {
        let is_moving =
            |id: &IslandId| self.nats.runtime.block_on(lease::is_moving(&self.nats, *id));
        self.islands().unwrap_or_default().into_iter().filter(is_moving).collect()
    }

    fn begin(&self, island: IslandId) -> io::Result<Lease> {
        self.nats.runtime.block_on(async {
            self.nats.make_stream(&lease::stream(island), &[&lease::subjects(island)]).await?;
            let taken = Lease::take(&self.nats, island).await.map_err(failed)?;
            taken.map_err(|_| io::ErrorKind::AlreadyExists.into())
        })
    }
}

impl Shelf for Fleet {
    fn open(&self, island: IslandId) -> Result<Found, StoreError> {
        match self.nats.runtime.block_on(Lease::take(&self.nats, island))? {
            Ok(mut lease) => lease.read().map(|history| Found::Here(Box::new(lease), history)),
            Err(address) => Ok(Found::Elsewhere(vec![address])),
        }
    }

    fn create(&self, island: IslandId, first: Kept) -> io::Result<()> {
        let mut lease = self.begin(island)?;
        match lease.read() {
            Err(StoreError::Missing) => {
                lease.write(&Write::Checkpoint { keep: vec![first.into()], upgrade: false })
            }
            _ => Err(io::ErrorKind::AlreadyExists.into()),
        }
    }

    fn install(
        &self,
        island: IslandId,
        (_, history): (&Path, &History),
        set_aside: bool,
    ) -> io::Result<()> {
        self.begin(island)?.replace(history, set_aside)
    }

    fn delete(&self, island: IslandId) -> io::Result<()> {
        self.nats
            .runtime
            .block_on(self.nats.context.delete_stream(lease::stream(island)))
            .map_err(failed)?;
        Blobs::of(&self.nats, island).remove_all()
    }

    fn count(&self) -> io::Result<usize> {
        self.islands().map(|all| all.len())
    }

    fn assets(&self, island: IslandId) -> io::Result<(PathBuf, Option<Arc<dyn Backing>>)> {
        let folder = self.cache.join(island.to_string());
        std::fs::create_dir_all(&folder)?;
        Ok((folder, Some(Arc::new(Blobs::of(&self.nats, island)))))
    }

    fn others(&self) -> Vec<String> {
        let mut others = lock(&self.nats.others);
        others.retain(|_, heard| heard.elapsed() < FORGET_AFTER);
        others.keys().cloned().collect()
    }
}
