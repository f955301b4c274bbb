//! New islands of several seeds. The first step puts their ground and buildings in the snapshot.

use tulgey_world::Template;

use crate::play::Play;

pub(super) fn play() -> Play {
    let mut play = Play::new(Template::Island, 7);
    play.until_asleep();
    play.restore();
    for seed in [0, 1, 1865, 0x9e37_79b9, u32::MAX] {
        let furniture = play.world().objects().count();
        play.open(Template::Island.begin(seed));
        assert_eq!(play.world().objects().count(), furniture);
        play.wait(2);
    }
    play
}
