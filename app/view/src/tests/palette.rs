//! The palette's pages for the plan, comments, versions and taking things out.

use super::building::{WAYS, assert_near};
use super::menus::{Person, Way};
use super::*;

#[test]
fn a_comment_follows_its_thing_and_leads_back_to_its_viewpoint() {
    let mut person = Person::with_palette(Way::Mouse, 30);
    person.bench.lobby.now_ms = 1_800_000_000_000;
    let properties = vec![Property::At(Vec3::new(-0.5, 1.6, -2.0))];
    let id = person.bench.other_sends(Message::Create {
        space: SpaceId::HOME,
        kind: Kind::Box,
        properties,
    });
    person.press(&["Comment"]);
    person.tap([-0.4, 1.7, -1.75]);
    person.write("Too sharp");
    person.bench.other_sends(Message::Set { id, properties: vec![Property::Size(Vec3::ONE)] });
    person.bench.lobby.now_ms += 3 * 86_400_000;
    person.press(&["Comments"]);
    assert!(person.sees("Too sharp") && person.sees("Me, 15 Jan 2027"));
    person.press(&["Go to"]);
    person.rest();
    let head = person.bench.head();
    assert_near(head.position, [0.5, 1.6, 2.0]);
    assert_near(head.forward(), (Vec3::new(-0.3, 1.8, -1.5) - head.position).normalize().into());
    person.press(&["Resolve"]);
    assert!(!person.sees("Too sharp") && person.one(Kind::Comment).1.traits().is_resolved);
    person.press(&["Resolved ones"]);
    assert!(person.sees("Too sharp"));
}

#[test]
fn one_press_goes_back_to_a_version_and_another_returns_to_the_present() {
    for way in WAYS {
        let mut person = Person::with_palette(way, 30);
        person.press(&["Versions", "Keep one now"]);
        person.write("start");
        assert!(person.all(Kind::Box).is_empty() && person.sees("start"));
        person.bench.block(Vec3::new(0.0, 0.25, -3.0));
        person.one(Kind::Box);
        person.press(&["Go back"]);
        assert!(
            person.all(Kind::Box).is_empty()
                && person.bench.view.visits[0].things.all().count() == 0
        );
        assert!(person.sees("Before going back to “start”"));
        person.press(&["Go back"]);
        person.one(Kind::Box);
        assert_eq!(person.bench.view.visits[0].things.all().count(), 1);
    }
}

#[test]
fn a_press_on_the_plan_goes_there() {
    let mut person = Person::with_palette(Way::Mouse, 0);
    person.press(&["Plan", "10 m"]);
    // The name stands a little above its arrow.
    let me = person.find("You");
    person.press_at(me + Vec3::new(78.0, 0.0, 0.0));
    let at = person.bench.head().position;
    assert!((at.x - 2.0).abs() < 0.1 && (-0.7..-0.3).contains(&at.z), "{at}");
}

#[test]
fn a_headset_has_time_to_look_up_before_its_photo() {
    let mut person = Person::with_palette(Way::Controller, 0);
    let asked = person.press(&["Export", "This space as GLB", "A photo as PNG"]);
    assert_eq!(asked, [Request::WriteModel(SpaceId::HOME, Vec::new())]);
    person.bench.hands(305, [None; 2]);
    assert_eq!(person.bench.requests, [Request::Photograph]);
}
