//! Carries a microphone's sound from its callback to a thread that cleans and encodes it.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rtrb::{Consumer, RingBuffer};

use crate::cue::Played;
use crate::device::{Fault, Kept, Way};
use crate::lock;
use crate::voice::Capture;

/// A stream that has been closed wakes nobody, so its thread looks this often.
const IDLE_CHECK: Duration = Duration::from_millis(20);

pub(crate) type Mouth = Box<dyn FnMut(&[u8]) + Send>;

/// What the frame thread shares with each stream's thread.
#[derive(Default)]
pub(crate) struct Switches {
    pub(crate) may_send: AtomicBool,
    pub(crate) expects_loss: AtomicBool,
    /// An `f32`'s bits.
    pub(crate) level: AtomicU32,
    pub(crate) mouth: Mutex<Option<Mouth>>,
}

/// What each stream's thread holds for as long as it runs.
struct Handover {
    played: Played,
    /// Listeners drop a number that they have had, so it carries on from stream to stream.
    next_number: u32,
}

pub(crate) fn start(played: Played, switches: Arc<Switches>) -> Kept {
    let handover = Arc::new(Mutex::new(Handover { played, next_number: 0 }));
    Kept::start(Way::Microphone, move |device, period| {
        let (rate, handover, switches) = (device.rate(), handover.clone(), switches.clone());
        if !Capture::RATES.contains(&rate) {
            return Err(Fault::Broken(format!("it runs at {rate} Hz")));
        }
        let (mut recorded, heard) = RingBuffer::new(rate as usize / 2);
        let thread = std::thread::Builder::new()
            .name("voice".to_owned())
            .spawn(move || work(rate, heard, &mut lock(&handover), &switches))
            .map_err(|error| Fault::Broken(error.to_string()))?;
        device.record(period, move |samples| {
            samples.for_each(|sample| _ = recorded.push(sample));
            thread.thread().unpark();
        })
    })
}

fn work(rate: u32, mut heard: Consumer<f32>, handover: &mut Handover, switches: &Switches) {
    let mut capture = Capture::new(rate, handover.next_number);
    let send = |packet: &[u8]| lock(&switches.mouth).iter_mut().for_each(|mouth| mouth(packet));
    while handover.played.pop().is_ok() {}
    while !heard.is_abandoned() {
        std::thread::park_timeout(IDLE_CHECK);
        while let Ok(mixed) = handover.played.pop() {
            capture.played(&mixed);
        }
        capture.expect_loss(switches.expects_loss.load(Relaxed));
        let samples = std::iter::from_fn(|| heard.pop().ok());
        capture.heard(samples, switches.may_send.load(Relaxed), send);
        switches.level.store(capture.level().to_bits(), Relaxed);
    }
    handover.next_number = capture.end(send);
    switches.level.store(0, Relaxed);
}
