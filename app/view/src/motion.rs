//! Smooth motion from a world that moves in steps and arrives in bursts.

use std::collections::VecDeque;
use std::time::Duration;

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_teatime::Time;
use tulgey_world::STEP;

pub(crate) fn seconds(time: Time) -> f64 {
    time.as_micros() as f64 / 1e6
}

/// The share of the way that something which closes a gap in `time_constant` goes in `dt`.
pub(crate) fn approach(dt: f32, time_constant: f32) -> f32 {
    1.0 - (-dt / time_constant).exp()
}

/// A thing's poses after its last few steps, oldest first.
#[derive(Clone, Copy)]
pub(crate) struct Track([(Time, Pose); 4]);

impl Track {
    pub(crate) fn new(time: Time, pose: Pose) -> Self {
        Self([(time, pose); 4])
    }

    pub(crate) fn newest(&self) -> Pose {
        self.0[3].1
    }

    pub(crate) fn push(&mut self, time: Time, pose: Pose) {
        if time > self.0[3].0 {
            self.0.rotate_left(1);
        }
        self.0[3] = (time, pose);
    }

    pub(crate) fn extend(&mut self, later: &Self) {
        later.0.iter().for_each(|(time, pose)| self.push(*time, *pose));
    }

    pub(crate) fn at(&self, time_s: f64) -> Pose {
        match self.0.iter().position(|(time, _)| seconds(*time) > time_s) {
            None => self.newest(),
            Some(0) => self.0[0].1,
            Some(next) => {
                let ((from_time, from), (to_time, to)) = (self.0[next - 1], self.0[next]);
                // A thing that lay still began to move only in its last step.
                let span = to_time.since(from_time).min(STEP).as_secs_f64();
                to.lerp(from, ((seconds(to_time) - time_s) / span).min(1.0) as f32)
            }
        }
    }
}

/// The island time to show. It runs evenly, a little behind the newest step.
#[derive(Default)]
pub(crate) struct Clock {
    /// The island's time when it was last heard, and how long ago that was.
    heard: (f64, f64),
    shown_s: f64,
}

impl Clock {
    /// One step for the step itself, and one for the heartbeat that releases it.
    const BEHIND_S: f64 = 2.0 * STEP.as_secs_f64();

    pub(crate) fn tick(&mut self, dt: f32, heard: Option<Time>) {
        self.heard =
            heard.map_or((self.heard.0, self.heard.1 + f64::from(dt)), |time| (seconds(time), 0.0));
        self.shown_s += f64::from(dt);
        let error = self.heard.0 + self.heard.1 - Self::BEHIND_S - self.shown_s;
        self.shown_s +=
            if error.abs() > 0.25 { error } else { error * f64::from(approach(dt, 0.2)) };
    }

    pub(crate) fn shown_s(&self) -> f64 {
        self.shown_s
    }
}

/// Hides the jump when a thing stops following a hand and follows the world again.
#[derive(Clone, Copy)]
pub(crate) struct Blend {
    offset: Pose,
    time_constant: f32,
}

impl Blend {
    /// The world is `behind` what was shown. Fading no faster than that, a thrown thing slows
    /// for a moment but never goes backward.
    pub(crate) fn new(shown: Pose, world: Pose, behind: Duration) -> Self {
        let offset =
            Pose::new(shown.position - world.position, shown.rotation * world.rotation.inverse());
        Self { offset, time_constant: 0.06 + behind.as_secs_f32().min(0.5) }
    }

    /// Nothing once it has faded.
    pub(crate) fn fade(mut self, dt: f32) -> Option<Self> {
        self.offset = self.offset.lerp(Pose::IDENTITY, approach(dt, self.time_constant));
        (self.offset.position.length() > 1e-4 || self.offset.rotation.xyz().length() > 1e-3)
            .then_some(self)
    }

    pub(crate) fn apply(&self, world: Pose) -> Pose {
        Pose::new(world.position + self.offset.position, self.offset.rotation * world.rotation)
    }
}

/// Measures how fast a held thing is moving.
#[derive(Default)]
pub(crate) struct Swing(VecDeque<(Duration, Pose)>);

impl Swing {
    /// Long enough to even out tracking noise, and short enough to catch a flick of the wrist.
    const WINDOW: Duration = Duration::from_millis(60);

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn push(&mut self, now: Duration, pose: Pose) {
        self.0.push_back((now, pose));
        while self.0.get(1).is_some_and(|(time, _)| now.saturating_sub(*time) >= Self::WINDOW) {
            self.0.pop_front();
        }
    }

    /// Velocity and spin.
    pub(crate) fn rates(&self) -> (Vec3, Vec3) {
        match (self.0.front(), self.0.back()) {
            (Some((start, from)), Some((end, to))) if end > start => {
                let span = (*end - *start).as_secs_f32();
                let turn: Quat = to.rotation * from.rotation.inverse();
                let shortest = if turn.w < 0.0 { -turn } else { turn };
                ((to.position - from.position) / span, shortest.to_scaled_axis() / span)
            }
            _ => Default::default(),
        }
    }
}
