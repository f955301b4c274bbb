//! Recordings, in each container. The samples rise in pitch, so that no two moments sound alike.

use std::f64::consts::TAU;

use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi, Crc32};
use symphonia::core::io::Monitor;

use super::*;

fn sweep(sample: u64, rate_hz: u32) -> f32 {
    let time_s = sample as f64 / f64::from(rate_hz);
    0.5 * (TAU * (200.0 + 10.0 * time_s) * time_s).sin() as f32
}

fn sound(bytes: &[u8]) -> Sound {
    let Content::Sound(sound) = file("wrong.png", bytes).content else { panic!("it is no sound") };
    sound
}

/// The clip for a time covers it, and is the sweep to within a root mean square.
#[track_caller]
fn check(sound: &Sound, time_s: f64, tolerance: f32) {
    let clip = sound.clip_at(time_s).unwrap();
    assert!(clip.start_s() <= time_s && clip.end_s() >= (time_s + 19.0).min(sound.duration_s()));
    let errors = clip.samples().iter().zip(clip.first_sample()..);
    let squares = errors.map(|(sample, at)| (sample - sweep(at, clip.rate_hz())).powi(2));
    let error = (squares.sum::<f32>() / clip.samples().len() as f32).sqrt();
    assert!(error < tolerance, "{error} at {time_s} s");
}

/// 8 kHz, in two channels whose average is the sweep.
fn wav(seconds: u64) -> Vec<u8> {
    let frame = |at| [1.5, 0.5].map(|gain| (gain * sweep(at, 8000) * 32_768.0) as i16);
    let frames: Vec<_> = (0..seconds * 8000).map(frame).collect();
    let length = 4 * frames.len() as u32;
    let words = [16, 0x0002_0001, 8000, 32_000, 0x0010_0004].map(u32::to_le_bytes);
    let head = [b"RIFF", &(36 + length).to_le_bytes(), &b"WAVEfmt "[..], words.as_flattened()];
    [&head.concat(), &b"data"[..], &length.to_le_bytes(), bytemuck::cast_slice(&frames)].concat()
}

#[test]
fn a_long_wav_is_decoded_a_stretch_at_a_time() {
    let sound = sound(&wav(50));
    assert_eq!(sound.duration_s(), 50.0);
    [0.0, 13.37, 45.0].into_iter().for_each(|time_s| check(&sound, time_s, 1e-4));
    assert_eq!(sound.clip_at(3.0).unwrap().samples().len(), 20 * 8000);
    let ends = [f64::NAN, -9.0, f64::INFINITY].map(|it| sound.clip_at(it).unwrap().end_s());
    assert_eq!(ends, [20.0, 20.0, 50.0]);
}

/// 8 kHz mono, in blocks of 4,096 samples that aren't compressed.
fn flac(blocks: u8) -> Vec<u8> {
    let facts = 8000 << 44 | 15 << 36 | (u64::from(blocks) * 4096);
    let mut bytes =
        [&b"fLaC\x80\0\0\x22\x10\0\x10\0"[..], &[0; 6], &facts.to_be_bytes(), &[0; 16]].concat();
    for block in 0..blocks {
        let (mut frame, mut head, mut whole) =
            (vec![0xff, 0xf8, 0xc4, 0x08, block], Crc8Ccitt::new(0), Crc16Ansi::new(0));
        head.process_buf_bytes(&frame);
        frame.extend([head.crc(), 0x02]);
        let samples = (0..4096).map(|at| sweep(u64::from(block) * 4096 + at, 8000));
        frame.extend(samples.flat_map(|it| ((it * 32_768.0) as i16).to_be_bytes()));
        whole.process_buf_bytes(&frame);
        bytes.extend(frame.into_iter().chain(whole.crc().to_be_bytes()));
    }
    bytes
}

#[test]
fn flac_seeks_to_the_sample() {
    let sound = sound(&flac(10));
    assert_eq!(sound.duration_s(), 5.12);
    [0.0, 3.3].into_iter().for_each(|time_s| check(&sound, time_s, 1e-4));
}

/// Three seconds, less the encoder's delay, with a packet on each page.
fn ogg_opus() -> Vec<u8> {
    let mut encoder = opus_rs::OpusEncoder::new(48_000, 1, opus_rs::Application::Audio).unwrap();
    let mut packets = vec![
        (0, b"OpusHead\x01\x01\x38\x01\x80\xbb\0\0\0\0\0".to_vec()),
        (0, b"OpusTags\0\0\0\0\0\0\0\0".to_vec()),
    ];
    for end in (960_u64..=144_000).step_by(960) {
        let (mut packet, frame) =
            ([0; 250], Vec::from_iter((end - 960..end).map(|at| sweep(at, 48_000))));
        let length = encoder.encode(&frame, 960, &mut packet).unwrap();
        packets.push((end, packet[..length].to_vec()));
    }
    let page = |(number, (end, packet)): (u32, (u64, Vec<u8>))| {
        let flags = if number == 0 { 2 } else { 4 * u8::from(end == 144_000) };
        let counts = [1, number, 0].map(u32::to_le_bytes);
        let head = [b"OggS\0", &[flags][..], &end.to_le_bytes(), counts.as_flattened()].concat();
        let (mut page, mut check) =
            ([head, vec![1, packet.len() as u8], packet].concat(), Crc32::new(0));
        check.process_buf_bytes(&page);
        page[22..26].copy_from_slice(&check.crc().to_le_bytes());
        page
    };
    (0..).zip(packets).flat_map(page).collect()
}

#[test]
fn opus_starts_after_its_delay_and_seeks() {
    let sound = sound(&ogg_opus());
    assert_eq!(sound.duration_s(), f64::from(144_000 - 312) / 48_000.0);
    [0.0, 2.0].into_iter().for_each(|time_s| check(&sound, time_s, 0.05));
}

#[test]
fn an_mp3_that_states_no_length_is_measured() {
    // Silent frames of 1,152 samples at 32 kHz and 32 kbit/s, the last cut short.
    let frames = [&[0xff, 0xfb, 0x18, 0xc0][..], &[0; 140]].concat().repeat(101);
    let sound = sound(&frames[..frames.len() - 50]);
    assert_eq!(sound.duration_s(), 3.6);
    assert_eq!(sound.clip_at(2.25).unwrap().samples(), vec![0.0; 51_200]);
}

#[test]
fn a_truncated_recording_is_refused() {
    for whole in [wav(3), flac(10), ogg_opus()] {
        assert_eq!(refusal("a", &whole[..whole.len() / 2 + 7]), Error::Truncated);
    }
}
