//! Counts what the callback allocates.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use glam::Quat;
use tulgey_scene::{Panning, TalkerId};

use super::recordings::{playing, tone};
use super::speech::{SECOND, man, over_link, sent_expecting_loss, talker};
use super::world::{pile, shore};
use super::*;
use crate::RATE;
use crate::device::Converter;

thread_local! {
    static HEAP_CALLS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_CALLS.set(HEAP_CALLS.get() + 1);
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP_CALLS.set(HEAP_CALLS.get() + 1);
        // SAFETY: `pointer` came from `System`, through `alloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn neither_the_callback_nor_the_frame_thread_touches_the_heap() {
    // More speakers than slots, on a bad link.
    let talkers: Vec<_> = (0..24).map(|id| talker(id, AHEAD * (24 - id) as f32 / 4.0)).collect();
    let spoken = sent_expecting_loss(&man(RATE), RATE, SECOND);
    let sent = talkers.iter().flat_map(|talker| {
        let (from, at) = (talker.id, talker.id.0 as usize * 2000);
        spoken.iter().map(move |it| Sent { from, at: it.at + at, bytes: it.bytes.clone() })
    });
    let packets = over_link(&sent.collect::<Vec<_>>(), 0.1, 40.0, 1);
    for rate in [44_100, 48_000] {
        let Listener { mut cues, ear, mut mixer, .. } = Listener::new();
        let mut converter = Converter::new(rate, 2).unwrap();
        let talkers = talkers.clone();
        let mut soundscape = Soundscape { impacts: pile(), talkers, ..shore(1.0, 1.0) };
        let (mut out, mut packets) = ([0_i16; 2 * 700], packets.iter().peekable());
        let before = HEAP_CALLS.get();
        assert!(before > 0, "the allocator counts");
        for frame in 0..200 {
            soundscape.space_from_head.rotation = Quat::from_rotation_y(frame as f32 * 0.3);
            soundscape.impacts.truncate(200_usize.saturating_sub(frame * 4));
            soundscape.panning = if frame / 10 == 15 { Panning::Stereo } else { Panning::Binaural };
            cues.send(&soundscape);
            while let Some(packet) = packets.next_if(|packet| packet.at <= frame * 700) {
                ear.hear(packet.from, &packet.bytes);
            }
            ear.hear(TalkerId(99), &[1; 40]);
            converter.fill(&mut out, || mixer.next_block());
        }
        assert_eq!(HEAP_CALLS.get(), before);
        assert!(out.iter().any(|&sample| sample.abs() > 2000), "voices are louder than the sea");
    }
}

#[test]
fn the_callback_never_frees_a_clip_and_the_frame_thread_lets_go_of_it() {
    let Listener { mut cues, mut mixer, .. } = Listener::new();
    let (mut in_callback, mut loudest) = (0, 0.0_f32);
    let first = tone(0.0, 0.1);
    cues.send(&Soundscape { playing: vec![playing(0, &first, 0.0, AHEAD)], ..shore(0.0, 0.0) });
    for frame in 0..60 {
        // New clips in every frame, which nothing here outlives, with seeks and changes of cast.
        let position_s = f64::from(frame % 20) * 5.0 * f64::from(BLOCK_SECONDS);
        let clip = || tone(position_s, position_s + 0.05);
        let ids = (0..6).map(|id| id + frame as u64 / 7).filter(|_| frame < 50);
        let playing = ids.map(|id| playing(id, &clip(), position_s, AHEAD)).collect();
        let before = HEAP_CALLS.get();
        for _ in 0..5 {
            loudest = loudest.max(crate::dsp::peak(&mixer.next_block()[0]));
        }
        in_callback += HEAP_CALLS.get() - before;
        cues.send(&Soundscape { playing, ..Soundscape::default() });
    }
    assert_eq!(in_callback, 0);
    assert!(loudest > 0.1);
    drop(first);
    cues.send(&Soundscape::default());
    assert_eq!(cues.clips_held(), 0);
}
