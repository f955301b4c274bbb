//! Files and live screens with no network or thread behind them.

use std::collections::HashMap;
use std::sync::Arc;

use tulgey_media::{Allowance, Content, Parcel};
use tulgey_scene::{Texels, Texture};
use tulgey_teatime::AssetHash;
use tulgey_world::{Facts, File, Share};

use super::*;
use crate::{Frame, Operation, Supplied, Supply};

#[derive(Default)]
pub(super) struct Shelf {
    files: HashMap<AssetHash, Supplied>,
    pub(super) is_sending: bool,
    /// Presence is kept once there is a list for it.
    pub(super) presented: Option<Vec<Vec<u8>>>,
    pub(super) operations: Vec<Operation>,
}

impl Supply for Outgoing {
    fn file(&self, file: &File, _: f32) -> Supplied {
        self.1.borrow().files[&file.hash].clone()
    }

    fn is_sending(&self) -> bool {
        self.1.borrow().is_sending
    }

    fn later(&self, work: Box<dyn FnOnce() + Send>) {
        work();
    }

    fn screen(&self, _: ObjectId, _: &Share) -> Option<Frame> {
        let tile = Texture::new([4, 2], Texels::Rgba, vec![255; 32]);
        Some(Frame { pixels: [4, 2], tiles: vec![([0, 0], tile)] })
    }

    fn operate(&self, _: ObjectId, operation: Operation) {
        self.1.borrow_mut().operations.push(operation);
    }
}

/// An OBJ of boxes, each given by its least and greatest corners.
pub(super) fn boxes(all: &[[[f32; 3]; 2]]) -> Vec<u8> {
    let one = |ends: &[[f32; 3]; 2]| {
        let corner = |n: usize| {
            format!("v {} {} {}\n", ends[n & 1][0], ends[n >> 1 & 1][1], ends[n >> 2][2])
        };
        (0..8).map(corner).collect::<String>()
            + "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n"
    };
    all.iter().map(one).collect::<String>().into_bytes()
}

impl Bench {
    /// Somebody else brings in a model or a sound, at its own size or as a window.
    pub(super) fn bring(&mut self, name: &str, bytes: Vec<u8>, at: Vec3, scale: f32) -> ObjectId {
        let (hash, parcel) =
            (AssetHash::of(&bytes), Parcel { name: name.into(), bytes: bytes.into() });
        let content =
            tulgey_media::decode(&parcel, Allowance { memory_bytes: 1 << 28 }).unwrap().content;
        let (facts, size) = match &content {
            Content::Model(model) => {
                let (bounds, triangles) = (model.bounds(), model.triangles());
                let facts = Facts::Model { bounds, triangles, metres_a_unit: 1.0, is_z_up: false };
                (facts, (bounds[1] - bounds[0]) * scale)
            }
            Content::Sound(sound) => (
                Facts::Sound { ms: (sound.duration_s() * 1000.0) as u32 },
                Vec3::new(0.8, 0.16, 0.02),
            ),
            other => panic!("{other:?}"),
        };
        self.outgoing.1.borrow_mut().files.insert(hash, Supplied::Ready(Arc::new(content)));
        let file = File { name: name.into(), hash, bytes: 1, facts, thumbnail: Vec::new() };
        let properties =
            vec![Property::Files(Some(file.into())), Property::At(at), Property::Size(size)];
        self.other_sends(Message::Create { space: SpaceId::HOME, kind: facts.kind(), properties })
    }

    pub(super) fn object(&self, id: ObjectId) -> &tulgey_world::Object {
        self.island.model().object(id).unwrap()
    }

    /// Points the mouse at a point of the space.
    pub(super) fn mouse_on(&self, at: Vec3, pressed: bool) -> Desk {
        let seen = self.head().inverse() * at;
        let cursor = Vec2::new(400.0, 300.0)
            + Vec2::new(seen.x, -seen.y) / -seen.z * 300.0 / 30_f32.to_radians().tan();
        Desk { cursor: Some(cursor), pressed, ..Desk::default() }
    }
}
