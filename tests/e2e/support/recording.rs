//! What comes out of the rig's speaker.

use std::io::{BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use super::{wait_for, wait_for_some};

const RATE: usize = 48_000;

/// The most that a sound can reach one ear before the other: a millisecond.
const MAX_LEAD: usize = RATE / 1000;

/// Records until it is dropped. Needs a rig with `audio`.
pub(crate) struct Recorder {
    parec: Child,
    frames: mpsc::Receiver<[f32; 2]>,
}

impl Recorder {
    /// Returns once it is recording.
    pub(crate) fn start() -> Self {
        let mut parec = Command::new("parec")
            .args([
                "-d",
                "speaker.monitor",
                "--latency-msec=20",
                "--format=float32le",
                "--channels=2",
            ])
            .arg(format!("--rate={RATE}"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut bytes = BufReader::new(parec.stdout.take().unwrap());
        let (sender, frames) = mpsc::channel();
        std::thread::spawn(move || {
            let mut frame = [[0; 4]; 2];
            while bytes.read_exact(frame.as_flattened_mut()).is_ok()
                && sender.send(frame.map(f32::from_le_bytes)).is_ok()
            {}
        });
        wait_for("the recording to start", || frames.try_recv().is_ok());
        Self { parec, frames }
    }

    /// The next `seconds` of sound after what has been taken so far.
    pub(crate) fn take(&mut self, seconds: f32) -> Recording {
        let wanted = (seconds * RATE as f32) as usize;
        let mut frames = Vec::new();
        wait_for("the recording to go on", || {
            frames.extend(self.frames.try_iter().take(wanted - frames.len()));
            frames.len() == wanted
        });
        Recording { frames }
    }

    /// Waits for a sample louder than `threshold`, and gives `seconds` of sound from there.
    pub(crate) fn next_sound(&mut self, threshold: f32, seconds: f32) -> Recording {
        let is_loud = |frame: &[f32; 2]| frame.iter().any(|sample| sample.abs() > threshold);
        let first = wait_for_some("a sound", || self.frames.try_iter().find(is_loud));
        let mut sound = self.take(seconds);
        sound.frames.insert(0, first);
        sound
    }

    /// Drops all that has been recorded.
    pub(crate) fn skip(&mut self) {
        self.frames.try_iter().for_each(drop);
    }

    /// From now, waits for half a second below `threshold`.
    pub(crate) fn wait_for_quiet(&mut self, threshold: f32) {
        self.skip();
        wait_for("quiet", || self.take(0.5).peak() <= threshold);
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.parec.kill();
        let _ = self.parec.wait();
    }
}

pub(crate) struct Recording {
    /// Left and right samples, 48,000 a second.
    pub(crate) frames: Vec<[f32; 2]>,
}

impl Recording {
    pub(crate) fn peak(&self) -> f32 {
        self.frames.as_flattened().iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
    }

    pub(crate) fn left_louder_db(&self) -> f32 {
        let energy = |ear: usize| self.frames.iter().map(|frame| frame[ear].powi(2)).sum::<f32>();
        10.0 * (energy(0) / energy(1)).log10()
    }

    /// The delay at which the right channel best matches the left.
    pub(crate) fn left_earlier_ms(&self) -> f32 {
        let likeness = |shift: usize| -> f32 {
            let pairs = self.frames[MAX_LEAD..].iter().zip(&self.frames[shift..]);
            pairs.map(|(now, shifted)| now[0] * shifted[1]).sum()
        };
        let best = (0..=2 * MAX_LEAD).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap();
        (best as f32 - MAX_LEAD as f32) * 1000.0 / RATE as f32
    }
}
