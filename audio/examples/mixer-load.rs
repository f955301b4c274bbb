//! Prints the share of real time that the mixer takes for a crowd of voices, 32 ringing impacts
//! and the sea and wind, while the head turns. `tests/bench` runs it.
//!
//!     espeak-ng --stdout "Some words" | mixer-load VOICES

use std::io::Read;
use std::time::{Duration, Instant};

use glam::{Quat, Vec3};
use tulgey_audio::{Capture, Mixer};
use tulgey_scene::{Ambience, Impact, Soundscape, Talker, TalkerId, Timbre};

const SECONDS: usize = 20;
const BLOCKS_A_SECOND: usize = 375;
const PACKETS_A_SECOND: usize = 50;
/// espeak-ng's, and the length of the header that it writes.
const SPEECH_RATE: u32 = 22_050;
const HEADER_BYTES: usize = 44;

/// Speech with its pauses cut, so that every voice is sounding all the time.
fn packets(wave: &[u8]) -> Vec<Vec<u8>> {
    let sample = |pair: &[u8]| f32::from(i16::from_le_bytes([pair[0], pair[1]])) / 32768.0;
    let speech: Vec<f32> = wave[HEADER_BYTES..].chunks_exact(2).map(sample).collect();
    let loud = speech.chunks(220).filter(|piece| piece.iter().any(|it| it.abs() > 0.1)).flatten();
    let (mut capture, mut packets) = (Capture::new(SPEECH_RATE, 0), Vec::new());
    let samples = loud.cycle().take((SECONDS + 1) * SPEECH_RATE as usize).copied();
    capture.heard(samples, true, |packet| packets.push(packet.to_vec()));
    packets
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let voices: u64 = std::env::args().nth(1).ok_or("How many voices?")?.parse()?;
    let mut wave = Vec::new();
    std::io::stdin().read_to_end(&mut wave)?;
    let (packets, (mut mixer, mut cues, ear)) = (packets(&wave), Mixer::offline());

    let round_the_head = |index: u64| Quat::from_rotation_y(index as f32) * Vec3::Z * 3.0;
    let talker =
        |id| Talker { id: TalkerId(id), at: round_the_head(id), gain: 1.0, is_presenting: false };
    let impact =
        |it| Impact { at: round_the_head(it), timbre: Timbre::Knock, speed: 5.0, size: 0.5 };
    let mut soundscape = Soundscape {
        ambience: Ambience { sea: 1.0, sea_at: Vec3::X * 20.0, wind: 1.0 },
        talkers: (0..voices).map(talker).collect(),
        ..Soundscape::default()
    };
    let (mut spent, mut sent) = (Duration::ZERO, 0);
    for block in 0..SECONDS * BLOCKS_A_SECOND {
        // 75 frames a second, with a quarter turn each second, and every slot struck 7 times in it.
        if block % 5 == 0 {
            soundscape.space_from_head.rotation = Quat::from_rotation_y(block as f32 / 240.0);
            soundscape.impacts = (0..32).filter(|_| block % 50 == 0).map(impact).collect();
            cues.send(&soundscape);
        }
        if sent * BLOCKS_A_SECOND <= block * PACKETS_A_SECOND {
            (0..voices).for_each(|id| ear.hear(TalkerId(id), &packets[sent]));
            sent += 1;
        }
        let start = Instant::now();
        std::hint::black_box(mixer.next_block());
        spent += start.elapsed();
    }
    println!("{}", spent.as_secs_f64() / SECONDS as f64);
    Ok(())
}
