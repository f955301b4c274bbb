//! One recorded history of a world, which must give the same hashes on every target.
//!
//! With no argument this prints what `hashes.txt` should hold. With a chapter's name it prints that
//! chapter's hashes over time, to show when two builds part. See `tests/cross/README.md`.

mod chapters;
mod dice;
mod play;

use std::process::ExitCode;

use tulgey_teatime::Model;
use tulgey_world::World;

use chapters::CHAPTERS;

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
}

fn hashes() -> String {
    let mut text = format!("{:12}{}\n", "simulation", World::VERSION);
    for (name, chapter) in CHAPTERS {
        text += &format!("{name:12}{}\n", hash(&chapter().finish()));
    }
    format!("{text}{:12}{}\n", "all", hash(&text))
}

#[allow(clippy::disallowed_methods, reason = "the argument only picks a chapter")]
fn main() -> ExitCode {
    let Some(wanted) = std::env::args().nth(1) else {
        print!("{}", hashes());
        return ExitCode::SUCCESS;
    };
    let Some((_, chapter)) = CHAPTERS.iter().find(|(name, _)| *name == wanted) else {
        let names: Vec<_> = CHAPTERS.iter().map(|(name, _)| *name).collect();
        eprintln!("There is no chapter {wanted:?}. Name one of: {}.", names.join(", "));
        return ExitCode::from(2);
    };
    print!("{}", chapter().finish());
    ExitCode::SUCCESS
}

#[test]
fn the_history_gives_the_committed_hashes() {
    let (found, committed) = (hashes(), include_str!("../hashes.txt"));
    assert!(
        found.lines().eq(committed.lines()),
        "The history gave\n\n{found}\nbut tests/history/hashes.txt has\n\n{committed}\n\
         If that is meant, see \"When a hash changes\" in tests/cross/README.md."
    );
}
