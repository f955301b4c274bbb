use glam::Quat;

use super::*;

#[test]
fn a_bad_value_is_refused_and_changes_nothing() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 1.0, 0.0], false);
    let before = play.objects();
    for (bad, reason) in [
        (Property::At(Vec3::NAN), "position"),
        (Property::At(Vec3::splat(1e9)), "position"),
        (Property::Size(Vec3::new(1.0, 0.0, 1.0)), "size"),
        (Property::Size(Vec3::INFINITY), "size"),
        (Property::Rotation(Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)), "rotation"),
        (Property::Velocity(Vec3::NAN), "velocity"),
        (Property::Name("x".repeat(201)), "name"),
        (Property::Parent(Some(id)), "itself"),
    ] {
        let properties = vec![Property::Color(Color([1, 2, 3])), bad];
        let refusal = play.send(ANN, Message::Set { id, properties }).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
    assert_eq!(play.objects(), before);
}

#[test]
fn negative_zero_never_enters() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([-0.0, 1.0, -0.0], false);
    assert_eq!(play.at(id).to_array().map(f32::to_bits), [0, 1.0_f32.to_bits(), 0]);
}

#[test]
fn a_visitor_plays_with_loose_things_but_builds_nothing() {
    let mut play = Play::new(Template::Empty);
    let (loose, fixed) = (play.block([0.0, 1.0, 0.0], true), play.block([2.0, 1.0, 0.0], false));
    for forbidden in [
        Message::Create { space: SpaceId::HOME, kind: Kind::Box, properties: vec![] },
        Message::Set { id: loose, properties: vec![] },
        Message::Delete { id: loose },
        Message::Grab { id: fixed },
    ] {
        assert!(play.send(GUEST, forbidden).unwrap_err().contains("visitor"));
    }
    play.send(GUEST, Message::Grab { id: loose }).unwrap();
}

#[test]
fn a_group_takes_its_parts_with_it_and_cannot_be_its_own_part() {
    let mut play = Play::new(Template::Empty);
    let group = play.create(Kind::Group, vec![]).unwrap();
    let part = play.create(Kind::Box, vec![Property::Parent(Some(group))]).unwrap();
    assert!(play.set(group, Property::Parent(Some(part))).unwrap_err().contains("itself"));
    play.send(ANN, Message::Delete { id: group }).unwrap();
    assert!(play.set(part, Property::Physics(true)).unwrap_err().contains("no object"));
}

#[test]
fn people_get_the_lowest_free_number_and_several_may_hover_one_thing() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 1.0, 0.0], false);
    play.island.depart(&Origin::pretend(BEN.0, BEN.1, 0).sender);
    play.send((4, Role::Editor), Message::Enter { space: SpaceId::HOME, name: " Di\n".into() })
        .unwrap();
    for who in [ANN, GUEST] {
        play.send(who, Message::Hover { pointer: 0, id: Some(id) }).unwrap();
    }
    let mut seen: Vec<_> = play
        .world()
        .people()
        .values()
        .map(|it| (it.number, it.name.as_str(), it.hovering[0]))
        .collect();
    seen.sort();
    assert_eq!(seen, [(0, "Ann", Some(id)), (1, "Di", None), (2, "Guest", Some(id))]);
}
