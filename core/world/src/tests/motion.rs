use super::*;
use crate::landscape::Landscape;

#[test]
fn a_block_falls_lands_loudly_and_the_world_goes_to_sleep() {
    let mut play = Play::new(Template::Empty);
    let (low, high) = (play.block([-3.0, 0.75, 0.0], true), play.block([3.0, 4.25, 0.0], true));
    play.wait(5.0);
    assert_near(play.at(low), [-3.0, 0.25, 0.0], 0.01);
    assert_near(play.at(high), [3.0, 0.25, 0.0], 0.05);
    assert!(!play.world().is_awake());
    let impacts = play.impacts();
    let loudest = |x: f32| {
        impacts.iter().filter(|it| it.at.x * x > 0.0).map(|it| it.speed).max_by(f32::total_cmp)
    };
    assert!(loudest(1.0).unwrap() > 2.0 * loudest(-1.0).unwrap(), "{impacts:?}");
}

#[test]
fn a_sleeping_block_falls_when_what_it_lies_on_goes() {
    for physics in [false, true] {
        let mut play = Play::new(Template::Empty);
        let (under, over) =
            (play.block([0.0, 0.25, 0.0], physics), play.block([0.0, 0.75, 0.0], true));
        play.wait(5.0);
        assert!(!play.world().is_awake());
        play.send(ANN, Message::Delete { id: under }).unwrap();
        play.wait(2.0);
        assert_near(play.at(over), [0.0, 0.25, 0.0], 0.02);
    }
}

#[test]
fn the_furniture_stands_silently_where_it_was_put() {
    let mut play = Play::new(Template::Island);
    let before = play.objects();
    play.wait(5.0);
    assert!(!play.world().is_awake());
    assert_eq!(play.impacts(), []);
    for (id, object) in before {
        assert_near(play.at(id), object.placement.at.into(), 0.01);
    }
}

#[test]
fn things_rest_on_the_ground_that_people_see() {
    let (mut play, landscape) = (Play::new(Template::Island), Landscape::new(7));
    let spots = [[-11.3, 17.2], [-19.1, -7.7], [8.4, 19.9], [3.3, -19.4]];
    let tile = |[x, z]: [f32; 2]| {
        vec![
            Property::At(Vec3::new(x, landscape.height_at(x, z) + 0.1, z)),
            Property::Size(Vec3::new(0.1, 0.02, 0.1)),
            Property::Physics(true),
        ]
    };
    let tiles = spots.map(|spot| play.create(Kind::Box, tile(spot)).unwrap());
    play.wait(4.0);
    for at in tiles.map(|id| play.at(id)) {
        assert!((at.y - 0.01 - landscape.height_at(at.x, at.z)).abs() < 0.02, "{at}");
    }
}

#[test]
fn what_falls_into_the_sea_splashes_and_comes_back() {
    let mut play = Play::new(Template::Island);
    let thrown = play.block([2.0, 0.25, 2.0], true);
    play.set(thrown, Property::Velocity(Vec3::new(-2.0, 15.0, -15.0))).unwrap();
    let made_at_sea = play.block([200.0, 1.0, 0.0], true);
    play.wait(10.0);
    assert_eq!(play.impacts().iter().filter(|it| it.sound == Sound::Water).count(), 2);
    assert_near(play.at(thrown), [2.0, 0.25, 2.0], 0.1);
    assert_near(play.at(made_at_sea), [0.0, 0.25, 0.0], 0.1);
}

#[test]
fn a_restore_between_any_two_events_changes_nothing() {
    let (mut straight, mut restored) = (Play::new(Template::Island), Play::new(Template::Island));
    for turn in 0..90_u8 {
        for play in [&mut straight, &mut restored] {
            let kind = [Kind::Box, Kind::Sphere, Kind::Cylinder][usize::from(turn % 3)];
            let size = Vec3::new(0.3, 0.3, if turn % 2 == 0 { 0.3 } else { 0.2 });
            let at = Vec3::new(f32::from(turn % 4) * 0.1, 0.6, 0.0);
            let id = play
                .create(
                    kind,
                    vec![Property::At(at), Property::Size(size), Property::Physics(turn % 7 > 0)],
                )
                .unwrap();
            if turn % 5 == 0 {
                play.send(BEN, Message::Grab { id }).unwrap();
            } else if let Some((&id, _)) = play.world().grips().first_key_value() {
                play.send(BEN, Message::Delete { id }).unwrap();
            }
        }
        restored.island = Island::restore(&restored.island.snapshot()).unwrap();
        straight.wait(0.013);
        restored.wait(0.013);
        assert!(straight.island.snapshot() == restored.island.snapshot(), "turn {turn}");
    }
}
