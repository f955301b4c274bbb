//! Fills a frame's soundscape, from the person's own place and through its doorways.

use glam::Vec3;
use tulgey_scene::{Impact, Panning, Pose, Talker, Timbre};
use tulgey_world::Sound;

use super::View;
use crate::portals::Aperture;
use crate::visit::Visit;

fn impacts(visit: &Visit) -> impl Iterator<Item = Impact> {
    visit.impacts.iter().filter(|it| it.space == visit.space()).map(|impact| {
        let timbre = match impact.sound {
            Sound::Block => Timbre::Knock,
            Sound::Ball => Timbre::Clack,
            Sound::Turf => Timbre::Thud,
            Sound::Water => Timbre::Splash,
            Sound::Chime(semitones) => Timbre::Chime(semitones),
        };
        Impact { at: impact.at, timbre, speed: impact.speed, size: impact.size }
    })
}

impl View {
    pub(super) fn listen(&mut self, head: Pose, is_rapping: bool) {
        let (sound, visit, anchor) =
            (&mut self.output.sound, &self.visits[0], self.alignment.anchor());
        let outdoors = visit.ground().filter(|_| !self.output.scene.see_through);
        sound.space_from_head = head;
        sound.ambience = outdoors.map(|ground| ground.ambience(head.position)).unwrap_or_default();
        sound.panning =
            if self.preferences.loudspeakers { Panning::Stereo } else { Panning::Binaural };
        sound.talkers.clear();
        sound.talkers.extend(self.talk.talkers(visit, false, anchor, &self.preferences));
        sound.playing.clear();
        self.gallery.play(visit.clock.shown_s(), &*visit.supply, &mut sound.playing);
        sound.impacts.clear();
        let rap = Impact { at: head * Vec3::NEG_Z, timbre: Timbre::Knock, speed: 3.0, size: 0.6 };
        sound.impacts.extend(is_rapping.then_some(rap).into_iter().chain(impacts(visit)));

        for aperture in Aperture::all(&self.portals.doorways, visit.place(), head.position) {
            let to = aperture.way.to;
            let Some(far) = self.visits.iter_mut().find(|it| it.world() == to.world) else {
                continue;
            };
            far.in_space(to.space, |far| {
                far.ground().into_iter().for_each(|it| {
                    aperture.let_in(it.ambience(aperture.far_head()), &mut sound.ambience)
                });
                for talker in self.talk.talkers(far, true, anchor, &self.preferences) {
                    if sound.talkers.iter().all(|it| it.id != talker.id) {
                        sound.talkers.push(Talker { at: aperture.heard_at(talker.at), ..talker });
                    }
                }
                sound
                    .impacts
                    .extend(impacts(far).map(|it| Impact { at: aperture.heard_at(it.at), ..it }));
                let first = sound.playing.len();
                if let Some(slot) = self.portals.slots.find(to) {
                    self.portals.slots.all[slot].gallery.play(
                        far.clock.shown_s(),
                        &*far.supply,
                        &mut sound.playing,
                    );
                }
                sound.playing[first..].iter_mut().for_each(|it| it.at = aperture.heard_at(it.at));
            });
        }
    }
}
