//! Imports a file and says what it holds. With `--measure`, it also says what that cost.
//!
//!     inspect FILE [--measure]

use std::hint::black_box;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use glam::{Vec3, Vec3Swizzles};
use tulgey_media::{Allowance, Budget, Content, Model, Sighting, choose, decode, gather};

const ALLOWANCE: Allowance = Allowance { memory_bytes: 1 << 30 };
const BUDGET: Budget = Budget { draws: 100, triangles: 500_000 };

fn main() -> ExitCode {
    let Some(path) = std::env::args().nth(1) else {
        eprintln!("Usage: inspect FILE [--measure]");
        return ExitCode::from(2);
    };
    let start = Instant::now();
    let decoded = match gather(Path::new(&path)).and_then(|parcel| decode(&parcel, ALLOWANCE)) {
        Ok(decoded) => decoded,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let spent = start.elapsed();
    match &decoded.content {
        Content::Model(model) => {
            println!("{} triangles in {:?}", model.triangles(), model.bounds())
        }
        Content::Picture(picture) => println!("{:?} pixels", picture.pixels()),
        Content::Pages(pages) => println!("{} pages of {:?} points", pages.count(), pages.size(0)),
        Content::Sound(sound) => println!("{:.3} s of sound", sound.duration_s()),
        Content::Text(text) => println!("{text}"),
    }
    decoded.warnings.iter().for_each(|warning| println!("Warning: {warning}"));
    if std::env::args().any(|argument| argument == "--measure") {
        println!("{spent:.2?} to import, {} MB kept", decoded.content.memory_bytes() / 1_000_000);
        if let Content::Model(model) = &decoded.content {
            measure(model);
        }
    }
    ExitCode::SUCCESS
}

fn measure(model: &Model) {
    const TRIES: u32 = 10_000;
    let [low, high] = model.bounds();
    // Steps of these irrational sizes fill a box evenly.
    let spread = |at: u32| (Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * at as f32).fract();
    let inside = |at: u32| low + (high - low) * spread(at);

    let start = Instant::now();
    let cast = |at| model.cast(inside(at), spread(7 * at + 1).zxy() - 0.5, f32::INFINITY);
    let hits = (0..TRIES).filter_map(cast).count();
    println!("{:.1?} a ray, and {hits} of {TRIES} hit", start.elapsed() / TRIES);

    for (place, eye) in [("outside", high + (high - low) / 2.0), ("inside", inside(1))] {
        let chosen = || choose(black_box(&[Sighting { model, eye }]), BUDGET, |_| true);
        let start = Instant::now();
        (0..TRIES).for_each(|_| drop(black_box(chosen())));
        let spent = start.elapsed() / TRIES;
        let parts: Vec<_> = chosen().iter().flat_map(|(_, chunk)| chunk.parts()).collect();
        let triangles: usize = parts.iter().map(|part| part.mesh.data().indices.len() / 3).sum();
        println!(
            "From {place}: {} draws, {triangles} triangles, chosen in {spent:.1?}",
            parts.len()
        );
    }
}
