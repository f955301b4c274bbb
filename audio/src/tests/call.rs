//! One person speaks, and another listens.

use std::f32::consts::PI;

use glam::Quat;
use tulgey_scene::{Pose, Talker, TalkerId};

use super::speech::*;
use super::*;
use crate::RATE;
use crate::dsp::{Noise, peak};
use crate::voice::{FRAME, Packet, Playout};

/// From far enough that the limiter hides no peak.
fn from_ahead(packets: &[Sent], seconds: f32) -> Heard {
    Listener::new().hear_with(&among(&[talker(0, AHEAD * 1.5)]), packets, seconds)
}

fn level_of(talker: Talker) -> f32 {
    Listener::new().hear_with(&among(&[talker]), spoken(), 2.0).level_db()
}

#[test]
fn a_voice_comes_from_its_speakers_head() {
    for (yaw, side) in [(0.0, 1.0), (PI, -1.0)] {
        let space_from_head = Pose::new(Vec3::ZERO, Quat::from_rotation_y(yaw));
        let soundscape = Soundscape { space_from_head, ..among(&[talker(0, LEFT)]) };
        let heard = Listener::new().hear_with(&soundscape, spoken(), 2.0);
        assert!(heard.left_louder_db() * side > 3.0 && heard.left_earlier() as f32 * side > 20.0);
    }
}

#[test]
fn a_clean_link_adds_at_most_80_ms_at_any_microphones_rate() {
    let said = man(RATE);
    for rate in [16_000, 44_100, 48_000, 96_000] {
        let heard = from_ahead(&sent(&man(rate), rate), 9.0);
        let (delay, likeness) = delay_ms(&said, &heard.left);
        println!("At {rate} Hz: {delay} ms, likeness {likeness:.2}, {:.0} dB.", heard.level_db());
        assert!(delay <= 80 && likeness > 0.85);
        assert!((-33.0..-25.0).contains(&heard.level_db()));
    }
}

/// The worst case for drift is a speaker who never pauses, as each pause sets the timing anew.
#[test]
fn the_delay_does_not_grow_over_half_an_hour_of_drifting_clocks() {
    const LOOP_FRAMES: usize = 200;
    let said = &without_pauses(&man(RATE))[..(LOOP_FRAMES + 10) * FRAME];
    let packets = sent(said, RATE);
    let packets = &packets[packets.len() - LOOP_FRAMES..];
    let delays = |drift: f64| -> Vec<usize> {
        let sent_at = |number: usize| ((number + 1) as f64 * FRAME as f64 * (1.0 + drift)) as usize;
        let (mut playout, mut number, mut heard) = (Playout::new(), 0, Vec::new());
        let mut delays = Vec::new();
        for now in (0..30 * 60 * SECOND).step_by(BLOCK) {
            if sent_at(number) <= now {
                let mut packet = Packet::read(&packets[number % LOOP_FRAMES].bytes).unwrap();
                packet.number = number as u32;
                playout.receive(packet, now as i64);
                number += 1;
                if number % LOOP_FRAMES == 1 {
                    // From the end of the loop's first frame. One loop in a minute is measured.
                    if number % (15 * LOOP_FRAMES) == LOOP_FRAMES + 1 {
                        delays.push(delay_ms(&said[10 * FRAME..], &heard).0 + 20);
                    }
                    heard.clear();
                }
            }
            heard.extend(playout.next_block(now as i64));
        }
        delays
    };
    let both = std::thread::scope(|scope| {
        [200e-6, -200e-6]
            .map(|drift| scope.spawn(move || delays(drift)))
            .map(|it| it.join().unwrap())
    });
    for delays in both {
        println!("Minute by minute, in ms: {delays:?}");
        // Uncorrected, it would move by 360 ms. The limiter and the HRTF add 4 ms to these.
        assert!(delays.len() == 30 && delays.iter().all(|delay| (30..=76).contains(delay)));
    }
}

fn longest_gap_ms(heard: &[f32]) -> usize {
    let threshold = level_db(heard) - 20.0;
    let levels: Vec<_> = heard.chunks(2 * MILLISECOND).map(level_db).collect();
    2 * levels.split(|level| *level > threshold).map(<[f32]>::len).max().unwrap()
}

#[test]
fn a_bad_link_leaves_no_long_gap_and_no_loud_peak() {
    let (mut worst_gap, mut worst_peak) = (0, f32::MIN);
    for said in [man(RATE), woman()].map(|it| without_pauses(&it).repeat(3)) {
        let (packets, seconds) =
            (sent_expecting_loss(&said, RATE, SECOND), said.len() as f32 / SECOND as f32);
        let clean = from_ahead(&packets, seconds).left;
        for seed in 1..=6 {
            let heard = from_ahead(&over_link(&packets, 0.1, 40.0, seed), seconds).left;
            worst_gap = worst_gap.max(longest_gap_ms(&heard[SECOND / 4..]));
            worst_peak = worst_peak.max(20.0 * (peak(&heard) / peak(&clean)).log10());
            let (delay, likeness) = delay_ms(&clean, &heard);
            assert!(
                delay <= 80 && likeness > 0.9,
                "{delay} ms more, with a likeness of {likeness}"
            );
        }
    }
    println!(
        "The longest gap is {worst_gap} ms, and the peak {worst_peak:.1} dB above the clean one."
    );
    assert!(worst_gap <= 60 && worst_peak <= 3.0);
}

#[test]
fn lost_frames_are_mended_from_their_copies() {
    let decoded = |is_lost: fn(usize) -> bool, has_copies: bool| -> Vec<f32> {
        let mut playout = Playout::new();
        let packets = sent_expecting_loss(&without_pauses(&man(RATE)), RATE, 1);
        let mut packets = packets.iter().enumerate().filter(|it| !is_lost(it.0)).peekable();
        let blocks = (0..4 * SECOND).step_by(BLOCK).flat_map(|now| {
            // With the packets early, the timing has settled within the first second.
            while let Some((index, sent)) = packets.next_if(|it| it.1.at <= now + 5 * FRAME) {
                let mut packet = Packet::read(&sent.bytes).unwrap();
                playout.receive(packet, sent.at as i64);
                if !has_copies && is_lost(index + 1) {
                    packet = Packet::read(&sent.bytes[..5]).unwrap();
                    packet.number += 1;
                    playout.receive(packet, (sent.at + FRAME) as i64);
                }
            }
            playout.next_block(now as i64)
        });
        blocks.collect()
    };
    let clean = decoded(|_| false, true);
    let [mended, guessed] = [true, false]
        .map(|it| delay_ms(&clean[SECOND..], &decoded(|at| at % 5 == 4, it)[SECOND..]).1);
    assert!(1.0 - mended < (1.0 - guessed) / 2.0, "likenesses of {mended} and {guessed}");
}

#[test]
fn a_listener_asks_for_copies_soon_after_a_loss_and_never_on_a_clean_link() {
    for (loss, seconds, asks) in [(0.0, 9.0, false), (0.1, 0.9, true), (0.1, 31.0, false)] {
        let (mut listener, packets) = (Listener::new(), over_link(spoken(), loss, 0.0, 1));
        listener.hear_with(&among(&[talker(0, AHEAD)]), &packets, seconds);
        assert_eq!(listener.mixer.is_losing_packets(), asks, "after {seconds} s");
    }
}

#[test]
fn the_delay_comes_down_again_after_a_stall() {
    let said = without_pauses(&man(RATE)).repeat(4);
    let mut packets = sent(&said, RATE);
    let stalled = 2 * SECOND..2 * SECOND + 300 * MILLISECOND;
    packets.iter_mut().filter(|it| stalled.contains(&it.at)).for_each(|it| it.at = stalled.end);
    let heard = from_ahead(&packets, 14.0).left;
    let delay_from = |second: usize| {
        delay_ms(&said[second * SECOND..][..2 * SECOND], &heard[second * SECOND..]).0
    };
    assert!(
        delay_from(3) > 150 && delay_from(11) <= 80,
        "{} and {}",
        delay_from(3),
        delay_from(11)
    );
}

#[test]
fn packets_that_come_twice_are_played_once() {
    let again = spoken().iter().map(|it| Sent { at: it.at + 10 * SECOND, ..it.clone() });
    let twice: Vec<_> =
        spoken().iter().flat_map(|it| [it.clone(), it.clone()]).chain(again).collect();
    assert!(from_ahead(&twice, 14.0) == from_ahead(spoken(), 14.0));
}

#[test]
fn a_voice_falls_with_distance_unless_it_is_presenting() {
    let [near, across, far, beyond] =
        [1.0, 4.0, 10.0, 20.0].map(|it| level_of(talker(0, AHEAD * it)));
    assert!((10.0..13.0).contains(&(near - across)) && (17.0..21.0).contains(&(near - far)));
    assert_eq!(beyond, f32::NEG_INFINITY);
    assert_eq!(level_of(Talker { is_presenting: true, ..talker(0, AHEAD * 100.0) }), near);
}

#[test]
fn a_voice_has_the_listeners_volume_and_a_strangers_is_not_heard() {
    let [full, half, none] =
        [1.0, 0.5, 0.0].map(|gain| level_of(Talker { gain, ..talker(0, AHEAD * 2.0) }));
    assert!((full - half - 6.0).abs() < 0.1);
    assert_eq!([none, level_of(talker(7, AHEAD))], [f32::NEG_INFINITY; 2]);
}

#[test]
fn a_voice_rings_on_briefly_and_then_there_is_true_silence() {
    let packets = sent(&without_pauses(&man(RATE))[..SECOND], RATE);
    let heard = from_ahead(&packets, 3.0);
    let level_at = |ms: usize| level_db(&heard.left[ms * MILLISECOND..][..50 * MILLISECOND]);
    assert!((20.0..70.0).contains(&(level_at(900) - level_at(1200))));
    assert!(heard.left[5 * SECOND / 2..].iter().all(|sample| *sample == 0.0));
}

#[test]
fn past_sixteen_voices_the_quietest_are_dropped() {
    let packets = sent(&without_pauses(&man(RATE))[..2 * SECOND], RATE);
    // Whether the lone voice on the left is heard, when sixteen on the right began before it.
    let is_heard = |distance: f32| {
        let mut talkers: Vec<_> = (0..16).map(|id| talker(id, -LEFT * 4.0)).collect();
        talkers.push(talker(16, LEFT * distance));
        let [with, without] = [17, 16].map(|speakers| {
            let all = packets.iter().flat_map(|it| {
                let speaking = (0..speakers).filter(|id| *id < 16 || it.at > SECOND / 2);
                speaking.map(|id| Sent { from: TalkerId(id), ..it.clone() })
            });
            Listener::new().hear_with(&among(&talkers), &all.collect::<Vec<_>>(), 2.0)
        });
        with != without
    };
    assert!(is_heard(1.0) && !is_heard(8.0));
}

#[test]
fn damaged_packets_are_never_louder_than_they_say_and_harm_nobody_else() {
    let mut noise = Noise::default();
    let mut damaged = spoken().to_vec();
    for (index, packet) in damaged.iter_mut().enumerate() {
        // A peak of −20 dB.
        packet.bytes[4] = 40;
        packet.bytes.resize(noise.between(5.0, 200.0) as usize, 0x55);
        let from = if index % 2 == 0 { 5 } else { 6 };
        packet
            .bytes
            .iter_mut()
            .skip(from)
            .for_each(|byte| *byte ^= noise.between(0.0, 255.0) as u8);
    }
    let (mut listener, soundscape) =
        (Listener::new(), among(&[talker(0, AHEAD), talker(1, AHEAD)]));
    assert!(listener.hear_with(&soundscape, &damaged, 10.0).samples().all(|it| it.abs() < 0.3));
    let good: Vec<_> = spoken().iter().map(|it| Sent { from: TalkerId(1), ..it.clone() }).collect();
    assert!(delay_ms(&man(RATE), &listener.hear_with(&soundscape, &good, 9.0).left).1 > 0.85);
}
