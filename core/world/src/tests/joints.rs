use super::making::*;
use super::*;

impl Play {
    /// How far a thing's x has turned toward −z, in degrees.
    fn turned(&self, id: ObjectId) -> f32 {
        let way = self.object(id).placement.rotation * Vec3::X;
        libm::atan2f(-way.z, way.x).to_degrees()
    }

    fn left_edge(&self, door: ObjectId) -> Vec3 {
        self.object(door).placement.point(Vec3::X * -0.48)
    }

    /// A ball flies along −z.
    fn shoot(&mut self, from: [f32; 3]) -> ObjectId {
        let ball = [Property::At(from.into()), Property::Size(Vec3::splat(0.3))];
        let flying = [Property::Velocity(Vec3::Z * -8.0), Property::Physics(true)];
        self.make(BEN, Kind::Sphere, [ball, flying].concat())
    }

    fn pace(&mut self, is_paused: bool, rate: f32, steps: u32) -> Result<ObjectId, String> {
        self.send(ANN, Message::Pace { space: HOME, pace: Pace { is_paused, rate }, steps })
    }
}

#[test]
fn a_door_hangs_in_an_extruded_wall_and_a_ball_swings_it_open_as_far_as_it_may() {
    let mut play = Play::new(Template::Empty);
    let [_, door, hinge] = play.doorway();
    play.set(hinge, Property::Dial(Dial::Swing, Some(60.0))).unwrap();
    play.wait(4.0);
    assert_near(play.at(door), [0.0, 1.05, 0.1], 0.005);
    assert!(!play.world().is_awake());

    let mut play = play.reopened();
    let stopped = play.shoot([1.2, 1.2, 1.0]);
    play.shoot([0.25, 1.2, 1.0]);
    let mut widest = 0.0;
    for _ in 0..100 {
        play.wait(0.02);
        widest = if play.turned(door) > widest { play.turned(door) } else { widest };
        assert_near(play.left_edge(door), [-0.48, 1.05, 0.1], 0.02);
    }
    assert!((55.0..64.0).contains(&widest), "{widest}");
    assert!(play.at(stopped).z > 0.2);
}

#[test]
fn a_hand_swings_a_door_and_cannot_pull_it_off_its_hinge() {
    let mut play = Play::new(Template::Empty);
    let [_, id, _] = play.doorway();
    let rotation = glam::Quat::from_rotation_arc(Vec3::X, Vec3::Z);
    let placement = Placement { at: Vec3::new(-0.5, 1.4, 1.5), rotation };
    play.send(GUEST, Message::Grab { id }).unwrap();
    play.send(GUEST, Message::Hold { id, placement }).unwrap();
    play.wait(2.0);
    assert_near(play.left_edge(id), [-0.48, 1.05, 0.1], 0.05);
    let throw = Some(Throw { placement, velocity: Vec3::ZERO, spin: Vec3::ZERO });
    play.send(GUEST, Message::Release { id, throw }).unwrap();
    assert_near(play.left_edge(id), [-0.48, 1.05, 0.1], 0.05);
    play.wait(1.0);
    assert!((play.turned(id) + 90.0).abs() < 10.0, "{}", play.turned(id));
}

#[test]
fn a_wall_takes_its_door_along_and_holds_it_again_when_it_comes_back() {
    let mut play = Play::new(Template::Empty);
    let [wall, door, _] = play.doorway();
    play.wait(0.5);
    play.act(BEN, moving(wall, [5.0, 1.0, 0.0])).unwrap();
    assert_near(play.at(door), [5.0, 2.05, 0.1], 0.005);
    let batch = play.numbered(ANN, |number| Action::Duplicate {
        number,
        ids: vec![door, wall],
        offset: Vec3::Z * 4.0,
    });
    play.act(ANN, Action::Delete(wall)).unwrap();
    play.wait(2.0);
    assert!(play.at(door).y < 1.1);
    assert_near(play.at(door.copied(batch)), [5.0, 2.05, 4.1], 0.005);
    play.undo(ANN).unwrap();
    play.wait(3.0);
    assert_near(play.left_edge(door), [4.52, 2.05, 0.1], 0.01);
    play.undo(BEN).unwrap();
    play.wait(1.0);
    assert_near(play.at(door), [0.0, 1.05, 0.1], 0.005);
}

#[test]
fn a_spring_stretches_by_its_load_over_its_stiffness() {
    for length in [1.0, 0.0] {
        let mut play = Play::new(Template::Empty);
        let id = play.block([0.0, 3.0, 0.0], false);
        play.set(id, Property::Dial(Dial::Mass, Some(2.0))).unwrap();
        let other_at = Some(Vec3::Y * (3.0 + length));
        let spring = play.join(Joining { other_at, ..joining(Kind::Spring, id, Vec3::ZERO, None) });
        play.set(spring, Property::Dial(Dial::Stiffness, Some(40.0))).unwrap();
        play.set(spring, Property::Dial(Dial::Damping, Some(8.0))).unwrap();
        play.wait(6.0);
        assert_near(play.at(id), [0.0, 3.0 - 2.0 * 9.81 / 40.0, 0.0], 0.02);
    }
}

#[test]
fn a_motor_keeps_its_speed_and_stops_when_it_is_undone() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 2.0, 0.0], false);
    let motor = play.join(joining(Kind::Motor, id, Vec3::ZERO, None));
    play.set(motor, Property::Dial(Dial::Speed, Some(0.5))).unwrap();
    play.wait(10.0);
    assert!((play.turned(id) - 30.0).abs() < 1.0, "{}", play.turned(id));
    assert_near(play.at(id), [0.0, 2.0, 0.0], 0.005);
    play.undo(ANN).and(play.undo(ANN)).unwrap();
    play.wait(1.0);
    assert_eq!((play.turned(id), play.world().is_awake()), (0.0, false));
}

#[test]
fn physics_is_paused_stepped_and_slowed() {
    let mut play = Play::new(Template::Empty);
    play.pace(true, 1.0, 0).unwrap();
    let id = play.block([0.0, 100.0, 0.0], true);
    play.set(id, Property::Velocity(Vec3::X * 2.0)).unwrap();
    play.act(ANN, moving(id, [0.0, 50.0, 0.0])).unwrap();
    play.wait(1.0);
    assert_eq!((play.at(id), play.world().is_awake()), (Vec3::Y * 50.0, false));
    play.pace(true, 1.0, 30).unwrap();
    play.wait(1.0);
    assert_near(play.at(id), [1.0, 50.0 - 9.81 / 8.0, 0.0], 0.03);
    play.pace(false, 0.25, 0).unwrap();
    play.wait(2.001);
    assert_near(play.at(id), [2.0, 50.0 - 9.81 / 2.0, 0.0], 0.05);
    assert_refused(play.pace(false, 0.0, 0), "0.05 to 1");
    assert_refused(play.pace(true, 1.0, 61), "at most 60");
}

#[test]
fn a_change_of_gravity_wakes_what_is_asleep() {
    let mut play = Play::new(Template::Empty);
    let id = play.block([0.0, 0.25, 0.0], true);
    play.wait(4.0);
    assert!(!play.world().is_awake());
    play.act(BEN, Action::Gravity { space: HOME, gravity: Vec3::Y * 2.0 }).unwrap();
    play.wait(1.001);
    assert_near(play.at(id), [0.0, 1.25, 0.0], 0.03);
    play.undo(BEN).unwrap();
    play.wait(3.0);
    assert_near(play.at(id), [0.0, 0.25, 0.0], 0.01);
}

#[test]
fn friction_and_bounce_decide_a_contact() {
    let mut play = Play::new(Template::Empty);
    let [ice, wood] = [0.0, 2.0].map(|z| play.block([0.0, 0.25, z], true));
    let [rubber, clay] = [4.0, 6.0].map(|z| {
        play.make(
            ANN,
            Kind::Sphere,
            vec![Property::At(Vec3::new(0.0, 1.5, z)), Property::Physics(true)],
        )
    });
    for (id, dial, value) in
        [(ice, Dial::Friction, 0.0), (rubber, Dial::Bounce, 1.0), (clay, Dial::Bounce, 0.0)]
    {
        play.set(id, Property::Dial(dial, Some(value))).unwrap();
    }
    [ice, wood]
        .into_iter()
        .for_each(|id| _ = play.set(id, Property::Velocity(Vec3::X * 2.0)).unwrap());
    play.wait(1.0);
    assert!(play.at(ice).x > 1.9 && play.at(wood).x < 0.5);
    assert!(
        play.at(rubber).y > 1.3 && play.at(clay).y < 0.26,
        "{} {}",
        play.at(rubber),
        play.at(clay)
    );
}
