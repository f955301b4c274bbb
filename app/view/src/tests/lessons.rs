//! The home island's signpost.

use super::*;
use crate::lessons::Lesson;

fn at_home(template: Template) -> Bench {
    let mut bench = Bench::new(template, 0);
    bench.lobby.here.is_hosted = true;
    bench.desk(2, Desk::default());
    bench
}

#[test]
fn a_lesson_ends_when_it_is_done_or_has_stood_long_enough_and_that_is_remembered() {
    let mut bench = at_home(Template::Island);
    assert_eq!(bench.view.preferences.learnt, Lesson::Invite.bit(), "Ann is here");
    bench.desk(200, Desk { walk: Vec2::Y, ..Desk::default() });
    assert_eq!(bench.view.preferences.learnt, Lesson::Move.bit() | Lesson::Invite.bit());
    assert!(
        matches!(bench.requests.last(), Some(Request::Remember(it)) if *it == bench.view.preferences)
    );
    for _ in 0..5 * 92 {
        bench.now += Duration::from_millis(490);
        bench.desk(1, Desk::default());
    }
    assert_eq!(bench.view.preferences.learnt, Lesson::ALL_LEARNT);
}

#[test]
fn nothing_is_taught_in_an_empty_world_or_in_somebody_elses() {
    let mut guest = Bench::new(Template::Island, 0);
    for bench in [&mut at_home(Template::Empty), &mut guest] {
        bench.desk(200, Desk { walk: Vec2::Y, ..Desk::default() });
        assert_eq!(bench.view.preferences.learnt, 0);
    }
}
