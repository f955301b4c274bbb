//! The fuzz target for each parser. `TULGEY_FUZZ` names one, so that there is one binary to link.

#![no_main]

mod checks;

use std::path::PathBuf;
use std::sync::LazyLock;

use checks::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("TULGEY_FUZZ").unwrap_or_default();
    TARGETS.into_iter().find(|it| it.name == name).expect("TULGEY_FUZZ names a target")
});

fn sow() {
    let Some(corpus) = std::env::var_os("TULGEY_CORPUS").map(PathBuf::from) else { return };
    for (number, seed) in (TARGET.seeds)().into_iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus is a folder");
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |bytes: &[u8]| {
    (TARGET.check)(bytes);
});
