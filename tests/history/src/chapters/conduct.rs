//! A visitor comments, people are gathered, and a script stops and starts with its author's role.

use glam::Vec3;
use tulgey_teatime::Role;
use tulgey_world::{Action, Kind, Message, Pin, Property, Script, SpaceId, Template};

use crate::dice::Dice;
use crate::play::{ANN, GUEST, Play};

const COUNTER: &str = r#"fn on_start() { this.n = 0; tick(); } fn tick() { future(50, "count"); }
    fn count() { this.n += 1; tick(); }"#;

pub(super) fn play() -> Play {
    let (mut play, mut dice) = (Play::new(Template::Empty, 8), Dice(4));
    let id = play.create(Kind::Box, vec![Property::Script(Some(Script::written(COUNTER)))]);
    let pin = Pin { at: dice.vector(-0.5, 0.5), seen_from: dice.vector(1.0, 2.0) };
    play.act(
        GUEST,
        Action::Comment {
            number: 1001,
            space: SpaceId::HOME,
            on: Some(id),
            pin,
            text: "Why?".into(),
            date_ms: 1,
        },
    );
    play.send(ANN, Message::Gather { feet: Vec3::ONE, facing: dice.vector(-1.0, 1.0) });
    play.refused(ANN, Message::Mute { device: None, is_muted: true });

    for role in [Some(Role::Visitor), Some(Role::Editor), None] {
        play.wait(20);
        play.change_role(ANN, role);
        play.restore();
        let life = play.world().object(id).and_then(|it| it.life());
        assert_eq!(life.is_some_and(|it| it.suspended.is_none()), role == Some(Role::Editor));
    }
    let text = play.island().export().expect("a world can be exported");
    play.note("document", text.as_bytes());
    play
}
