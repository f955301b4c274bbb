//! Shapes exactly in line with the axes. They give exact zeros, whose signs CPUs treat unalike.

use glam::{Quat, Vec3};
use tulgey_world::Property::{At, Rotation, Velocity};
use tulgey_world::{Kind, Template};

use crate::play::Play;

pub(super) fn play() -> Play {
    let mut play = Play::new(Template::Empty, 1);
    let half = Vec3::splat(0.5);
    let height = |level: u8| 0.25 + 0.5 * f32::from(level);
    let mut wall = Vec::new();
    for level in 0..5 {
        for column in 0..5 - level {
            let x = 0.5 * f32::from(column) + 0.25 * f32::from(level) - 1.0;
            wall.push(play.loose(Kind::Box, Vec3::new(x, height(level), -0.0), half));
        }
    }
    // Columns that are dropped dead centre, turned by no turn, a half turn and quarter turns.
    let turns = [[-0.0, -0.0, -0.0, 1.0], [0.0, 1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 1.0], [0.5; 4]];
    let stretched = Vec3::new(0.75, 0.5, 0.25);
    for (x, kind, size) in [
        (-4.0, Kind::Box, half),
        (-2.0, Kind::Cylinder, half),
        (-0.0, Kind::Sphere, half),
        (2.0, Kind::Cylinder, stretched),
        (4.0, Kind::Sphere, stretched),
    ] {
        for (level, turn) in (0..).zip(turns) {
            let id = play.loose(kind, Vec3::new(x, 1.5 * height(level), 4.0), size);
            play.set(id, vec![Rotation(Quat::from_array(turn))]);
        }
    }
    play.restore_in_mid_collision();
    play.wait(120);

    let top = wall[wall.len() - 1];
    assert!(play.at(top).y > 2.2, "the wall stands");
    let ball = play.loose(Kind::Sphere, Vec3::ZERO, Vec3::ONE);
    play.set(ball, vec![At(Vec3::new(-0.0, 0.5, -3.0)), Velocity(Vec3::new(-0.0, 2.0, 12.0))]);
    for _ in 0..3 {
        play.restore_in_mid_collision();
        play.wait(15);
    }
    play.wait(150);
    assert!(play.at(top).y < 2.0, "the wall has fallen");
    play
}
