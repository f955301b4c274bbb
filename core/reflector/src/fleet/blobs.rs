//! Checkpoints and assets, in pieces that fit a NATS message.
//!
//! NATS's object store would do, but it reads through a consumer, and none can be made while the
//! cluster chooses its own leader. That would add seconds to taking over.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::TryStreamExt;
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::AssetName;

use super::{Nats, failed};
use crate::random;
use crate::vault::Backing;

pub(super) const STREAM: &str = "TULGEY_BLOBS";
/// `tulgey.blob.ISLAND.NAME.BYTES.COPY` says that `tulgey.piece.ISLAND.NAME.COPY.N` are all there.
/// Two writers of one name make two copies, and never a mixture.
pub(super) const SUBJECTS: [&str; 2] = ["tulgey.blob.>", "tulgey.piece.>"];
/// NATS takes 1 MiB unless it is told otherwise.
pub(super) const PIECE_BYTES: u64 = 512 << 10;

pub(super) struct Blobs {
    nats: Arc<Nats>,
    island: IslandId,
}

impl Blobs {
    pub(super) fn of(nats: &Arc<Nats>, island: IslandId) -> Self {
        Self { nats: nats.clone(), island }
    }

    fn publish(&self, subject: String, bytes: Bytes) -> io::Result<()> {
        let publish =
            async || self.nats.context.publish(subject.clone(), bytes.clone()).await?.await;
        self.nats.runtime.block_on(self.nats.insist(publish)).map(drop)
    }

    pub(super) fn write(&self, name: &str, mut from: impl Read) -> io::Result<()> {
        let (island, copy, mut bytes) = (self.island, u64::from_le_bytes(random()), 0);
        for index in 0_u64.. {
            let mut piece = Vec::new();
            if from.by_ref().take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
                break;
            }
            bytes += piece.len();
            self.publish(format!("tulgey.piece.{island}.{name}.{copy}.{index}"), piece.into())?;
        }
        self.publish(format!("tulgey.blob.{island}.{name}.{bytes}.{copy}"), Bytes::new())
    }

    pub(super) fn read(&self, name: &str, into: &mut dyn io::Write) -> io::Result<()> {
        let (island, missing) = (self.island, || io::Error::from(io::ErrorKind::InvalidData));
        let last = |subject: String| {
            self.nats.runtime.block_on(self.nats.last(STREAM, &subject))?.ok_or_else(missing)
        };
        let whole = last(format!("tulgey.blob.{island}.{name}.>"))?.subject;
        let (_, bytes, copy) = parts(&whole).ok_or_else(missing)?;
        (0..bytes.div_ceil(PIECE_BYTES)).try_for_each(|index| {
            into.write_all(&last(format!("tulgey.piece.{island}.{name}.{copy}.{index}"))?.payload)
        })
    }

    fn purge(&self, within: &str) -> io::Result<()> {
        self.nats.runtime.block_on(async {
            let stream = self.nats.stream(STREAM).await?;
            for kind in ["blob", "piece"] {
                stream.purge().filter(format!("tulgey.{kind}.{within}.>")).await.map_err(failed)?;
            }
            Ok(())
        })
    }

    pub(super) fn discard(&self, name: &str) -> io::Result<()> {
        self.purge(&format!("{}.{name}", self.island))
    }

    pub(super) fn remove_all(&self) -> io::Result<()> {
        self.purge(&self.island.to_string())
    }
}

/// A blob's name, size and copy.
fn parts(subject: &str) -> Option<(&str, u64, &str)> {
    let mut parts = subject.split('.').skip(3);
    Some((parts.next()?, parts.next()?.parse().ok()?, parts.next()?))
}

impl Backing for Blobs {
    fn list(&self) -> io::Result<Vec<(AssetName, u64)>> {
        let list = async || {
            let info = self
                .nats
                .stream(STREAM)
                .await?
                .info_with_subjects(format!("tulgey.blob.{}.>", self.island))
                .await;
            info.map_err(failed)?.try_collect::<Vec<_>>().await.map_err(failed)
        };
        let subjects = self.nats.runtime.block_on(self.nats.insist(list))?;
        let asset = |(name, bytes, _)| Some((AssetName::from_hex(name)?, bytes));
        Ok(subjects.iter().filter_map(|(subject, _)| parts(subject).and_then(asset)).collect())
    }

    fn put(&self, name: AssetName, file: &Path) -> io::Result<()> {
        self.write(&name.to_string(), std::fs::File::open(file)?)
    }

    fn get(&self, name: AssetName, into: &mut dyn io::Write) -> io::Result<()> {
        self.read(&name.to_string(), into)
    }

    fn remove(&self, name: AssetName) -> io::Result<()> {
        self.discard(&name.to_string())
    }
}
