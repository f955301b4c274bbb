//! The part of `fixtures/wire.txt` that is about assets and casts.

use bytes::Bytes;
use tulgey_teatime::protocol::*;
use tulgey_teatime::{AssetHash, Origin, Role};

use super::golden::Samples;
use super::*;

pub(super) fn samples(samples: &mut Samples) {
    let (Genesis { island, grants, .. }, founder) = (crate::sim::genesis(), Person::FOUNDER.key());
    let keys = Keyring::unlock(&Roster::new(island, &grants).unwrap(), &founder).unwrap();
    let (hash, from) = (AssetHash::of(b"a file"), Origin::pretend(1, Role::Editor, 1).sender);
    let (name, size) = (keys.asset_name(hash), AssetSize::try_from(70_000).unwrap());
    let (cast, slot) = (CastId { caster: from, channel: 300 }, 4);
    let sealed = |slot| keys.seal_cast(CastPlace { cast, slot }, from, Counter(5), b"live");
    let place = ChunkPlace { name, size: AssetSize::try_from(6).unwrap(), index: 0 };
    let chunk: Bytes = keys.seal_chunk(place, [9; 24], b"a file");

    samples.bytes("asset-hash", &encode(&hash));
    samples.bytes("side-mark", SIDE_MARK);
    samples.bytes("chunk-bytes", &(CHUNK_BYTES as u32).to_le_bytes());
    samples.each("Request", [Request::Side(SideHello::new(island, &founder, from, &[1; 32]))]);
    samples.each("Up", [Up::Needs { at: Seq(300), assets: vec![name] }]);
    samples.each(
        "SideUp",
        [
            SideUp::Put { name, size },
            SideUp::Get { name, from: 1 },
            SideUp::Cast { channel: 300 },
            SideUp::Watch(cast),
            SideUp::Chunk(chunk.clone()),
            SideUp::Part { slot, sealed: sealed(Some(slot)) },
            SideUp::Reply(sealed(None)),
        ],
    );
    samples.each(
        "SideDown",
        [
            SideDown::Ready,
            SideDown::SendFrom(1),
            SideDown::Stored,
            SideDown::Size(size),
            SideDown::Chunk(chunk),
            SideDown::Part { slot, sealed: sealed(Some(slot)) },
            SideDown::Reply { from, sealed: sealed(None) },
            SideDown::Absent,
            SideDown::Busy,
            SideDown::Damaged,
            SideDown::Trouble("full".into()),
            SideDown::Forbidden,
            SideDown::Full,
        ],
    );
}
