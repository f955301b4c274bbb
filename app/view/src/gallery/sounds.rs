//! Keeps a stretch of each playing sound decoded, just ahead of where the island's time has it.

use std::collections::HashMap;

use tulgey_media::Content;
use tulgey_scene::{Clip, Playing};
use tulgey_teatime::AssetHash;
use tulgey_world::ObjectId;

use super::surface::Slow;
use super::{Gallery, MOST_SHOWN};
use crate::supply::Supply;

const MOST_HEARD: usize = 8;
/// The next stretch is asked for this long before the last one ends.
const AHEAD_S: f64 = 2.0;

/// The time that was asked for, and the clip unless that can't be decoded.
type Stretch = (f64, Option<Clip>);

#[derive(Default)]
pub(super) struct Sounds(HashMap<(ObjectId, AssetHash), Slow<Stretch>>);

impl Gallery {
    /// Adds to what is `playing`.
    pub(crate) fn play(&mut self, island_s: f64, supply: &dyn Supply, playing: &mut Vec<Playing>) {
        let mut before = std::mem::take(&mut self.sounds.0);
        for placed in self.placed.iter().take(MOST_SHOWN) {
            let exhibit = &placed.exhibit;
            let (Some(content), Some(file)) = (placed.content(), exhibit.content.file()) else {
                continue;
            };
            let Content::Sound(sound) = &**content else { continue };
            if !exhibit.is_playing(island_s) || self.sounds.0.len() == MOST_HEARD {
                continue;
            }
            let (key, position_s) = ((exhibit.id, file.hash), exhibit.position_s(island_s));
            let stretch =
                self.sounds.0.entry(key).or_insert(before.remove(&key).unwrap_or_default());
            let latest = stretch.latest().cloned();
            let will_do = |(asked_s, clip): &Stretch| {
                let is_fresh = (0.0..0.5).contains(&(position_s - asked_s));
                let needed_s = (position_s + AHEAD_S).min(sound.duration_s() - 0.05);
                let covers = |it: &Clip| it.start_s() <= position_s && needed_s <= it.end_s();
                is_fresh || clip.as_ref().is_some_and(covers)
            };
            if !latest.as_ref().is_some_and(will_do) {
                let content = content.clone();
                stretch.begin(supply, move || match &*content {
                    Content::Sound(sound) => (position_s, sound.clip_at(position_s).ok()),
                    _ => (position_s, None),
                });
            }
            let (id, at) = (exhibit.id.to_bits(), placed.pose.position);
            let clip = latest.and_then(|(_, clip)| clip);
            playing.extend(clip.map(|clip| Playing { id, clip, position_s, at, gain: 1.0 }));
        }
    }
}
