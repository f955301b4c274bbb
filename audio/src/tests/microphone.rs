//! What leaves a device, given what its microphone hears.

use tulgey_scene::{Panning, TalkerId};

use super::speech::*;
use super::*;
use crate::dsp::Noise;
use crate::voice::{FRAME, Packet, Playout};
use crate::{Capture, RATE};

fn hiss(seconds: usize, amplitude: f32) -> Vec<f32> {
    let mut noise = Noise::default();
    (0..seconds * SECOND).map(|_| noise.sample() * amplitude).collect()
}

/// The sound in `packets`, with no direction or distance.
fn decoded(packets: &[Sent], samples: usize) -> Vec<f32> {
    let (mut playout, mut packets) = (Playout::new(), packets.iter().peekable());
    let blocks = (0..samples).step_by(BLOCK).flat_map(|now| {
        while let Some(packet) = packets.next_if(|packet| packet.at <= now) {
            playout.receive(Packet::read(&packet.bytes).unwrap(), now as i64);
        }
        playout.next_block(now as i64)
    });
    blocks.collect()
}

#[test]
fn silence_and_steady_noise_send_nothing() {
    assert!(sent(&hiss(3, 0.0), RATE).is_empty());
    for amplitude in [0.002, 0.01, 0.05] {
        let last = sent(&hiss(10, amplitude), RATE).last().map_or(0, |packet| packet.at);
        assert!(last < 4 * SECOND, "noise of {amplitude} is sent for {} ms", last / MILLISECOND);
    }
}

#[test]
fn speech_is_sent_through_noise_and_only_while_it_lasts() {
    let said = [vec![0.0; 4 * SECOND], man(RATE), vec![0.0; 3 * SECOND]].concat();
    let noisy: Vec<_> = said.iter().zip(hiss(20, 0.01)).map(|(a, b)| a + b).collect();
    let packets = sent(&noisy, RATE);
    assert!(packets.last().unwrap().at < said.len() - 2 * SECOND);
    assert!(delay_ms(&said, &decoded(&packets, said.len())).1 > 0.9);
}

#[test]
fn a_faint_microphone_is_brought_up() {
    let [usual, faint] = [1.0, 0.1].map(|gain| {
        let said: Vec<_> = man(RATE).repeat(2).iter().map(|sample| sample * gain).collect();
        level_db(&decoded(&sent(&said, RATE), said.len())[said.len() / 2..])
    });
    assert!(usual - faint < 6.0, "{usual} dB and {faint} dB");
}

#[test]
fn on_a_clean_link_every_packet_has_the_same_length() {
    assert!(spoken().len() > 300 && spoken().iter().all(|packet| packet.bytes.len() == 65));
}

#[test]
fn speech_reaches_12_khz_and_copies_cost_some_of_that_but_no_more_bytes() {
    // RFC 6716, 3.1: 13 is hybrid and super-wideband, and 9 is SILK and wideband.
    for (told_at, configuration) in [(usize::MAX, 13), (1, 9)] {
        let packets = sent_expecting_loss(&man(RATE), RATE, told_at);
        let found: Vec<_> = packets.iter().map(|packet| packet.bytes[5] >> 3).collect();
        assert!(found.iter().all(|it| *it == configuration), "{found:?}");
        assert!(packets.iter().map(|it| it.bytes.len()).sum::<usize>() <= 66 * packets.len());
    }
}

#[test]
fn a_muted_microphone_moves_the_meter_and_sends_nothing() {
    let (mut capture, said, mut packets) = (Capture::new(RATE, 0), man(RATE), Vec::new());
    let mut hear = |range: std::ops::Range<usize>, may_send| {
        capture.heard(said[range].iter().copied(), may_send, |it| packets.push(it.to_vec()));
        assert!(capture.level() > 0.5);
        std::mem::take(&mut packets).len()
    };
    assert_eq!(hear(0..25 * FRAME, false), 0);
    assert_eq!(hear(25 * FRAME..50 * FRAME, true), 25);
    assert_eq!(hear(50 * FRAME..75 * FRAME, false), 1, "only the silent frame that ends it");
}

/// Loudspeakers in a small room: each reaches the microphone after `delay_ms` of buffers and air,
/// and then by 60 ever weaker reflections over 120 ms.
fn echo_of(played: &Heard, delay_ms: f32, gain: f32) -> Vec<f32> {
    let (mut echo, mut noise) = (vec![0.0; played.left.len()], Noise::default());
    for channel in [&played.left, &played.right] {
        for path in 0..=60 {
            let after = if path == 0 { noise.between(0.0, 1.0) } else { noise.between(2.0, 120.0) };
            let share = if path == 0 { 1.0 } else { 0.3 * noise.sample() * (-after / 30.0).exp() };
            let later = &mut echo[((delay_ms + after) * MILLISECOND as f32) as usize..];
            later.iter_mut().zip(channel).for_each(|(echo, sample)| *echo += sample * share * gain);
        }
    }
    echo
}

/// What is sent when the microphone hears `echo` and `near` while `played` plays.
fn sent_over(played: &Heard, echo: &[f32], near: &[f32]) -> Vec<f32> {
    let (mut capture, mut packets) = (Capture::new(RATE, 0), Vec::new());
    let mut heard = echo.iter().zip(near).zip(hiss(30, 0.001)).map(|((a, b), c)| a + b + c);
    for (at, mixed) in (0..).step_by(BLOCK).zip(&played.for_canceller) {
        capture.played(mixed);
        capture.heard(heard.by_ref().take(BLOCK), true, |bytes| {
            packets.push(Sent { from: TalkerId(1), at: at + BLOCK, bytes: bytes.into() });
        });
    }
    decoded(&packets, echo.len())
}

fn far_speech(seconds: f32) -> Heard {
    let talkers = vec![talker(0, LEFT + AHEAD)];
    let soundscape = Soundscape { panning: Panning::Stereo, talkers, ..Soundscape::default() };
    Listener::new().hear_with(&soundscape, &sent(&woman().repeat(3), RATE), seconds)
}

#[test]
fn the_loudspeakers_echo_is_taken_out_and_whoever_talks_over_it_is_heard() {
    const BOTH_FROM: usize = 18 * SECOND;
    let (played, near) = (far_speech(26.0), [vec![0.0; BOTH_FROM], man(RATE)].concat());
    let on_headphones = sent_over(&played, &vec![0.0; played.left.len()], &near);
    // The last is louder at the microphone than the person in front of it.
    for (delay_ms, gain, least_likeness) in [(45.0, 0.5, 0.8), (150.0, 0.5, 0.8), (45.0, 1.5, 0.6)]
    {
        let echo = echo_of(&played, delay_ms, gain);
        let sent = sent_over(&played, &echo, &near);
        let [at_first, later] = [0..4 * SECOND, 4 * SECOND..BOTH_FROM]
            .map(|span| level_db(&echo[span.clone()]) - level_db(&sent[span]));
        let lost_db = level_db(&on_headphones[BOTH_FROM..]) - level_db(&sent[BOTH_FROM..]);
        let (_, likeness) = super::speech::delay_ms(&near[BOTH_FROM..], &sent[BOTH_FROM..]);
        println!(
            "Echo of {:.0} dB is {at_first:.0} dB down at first, and then {later:.0} dB. Talking \
             over it at {:.0} dB costs {lost_db:.1} dB, with a likeness of {likeness:.2}.",
            level_db(&echo),
            level_db(&near[BOTH_FROM..]),
        );
        assert!(at_first >= 30.0 || gain > 1.0, "only an echo that is louder than the mix gets by");
        assert!(later >= 30.0 && lost_db < 6.0 && likeness > least_likeness);
    }
}

#[test]
fn on_headphones_someone_who_unmutes_to_interrupt_is_heard_at_once() {
    let (played, near) = (far_speech(3.0), man(RATE));
    let sent = sent_over(&played, &vec![0.0; played.left.len()], &near);
    let (_, likeness) = delay_ms(&near[..sent.len()], &sent);
    assert!(likeness > 0.8, "a likeness of {likeness}");
}

#[test]
fn a_faint_microphone_is_heard_over_the_sound_of_the_sea() {
    let played = Listener::new().hear(&super::world::shore(1.0, 1.0), 9.0);
    let near: Vec<_> = man(RATE).iter().map(|sample| sample * 0.15).collect();
    let sent = sent_over(&played, &vec![0.0; played.left.len()], &near);
    let (_, likeness) = delay_ms(&near[..8 * SECOND], &sent);
    assert!(likeness > 0.9, "a likeness of {likeness}");
}
