//! What the eyes and ears of someone in a headset get.

use glam::{Quat, Vec2, Vec3};
use serde_json::json;

use super::{host_in_headset, is_green};
use crate::agent::Agent;
use crate::programs::Home;
use crate::support::{Holding, Picture, Recorder, Rig, Script, wait_for, wait_for_some};

/// The distance between the rig's eyes, times their focal length in pixels.
const PARALLAX_AT_A_METRE: f32 = 0.063 * 262.0;

#[test]
fn on_the_island_near_and_far_things_have_their_parallax() {
    Rig { scale: 50, ..Rig::default() }.run(|| {
        let (home, mut script) = (Home::new(), Script::connect());
        script.send();
        let (host, invite) = host_in_headset(&home, "island");
        let mut agent = Agent::join(&invite, "Ann");
        let is_magenta = |[red, green, blue]: [u8; 3]| green < 60 && red.min(blue) > 110;
        let is_blue = |[red, green, blue]: [u8; 3]| red.max(green) < 60 && blue > 110;
        let marks = [(0.7, "#ff00ff", is_magenta as fn(_) -> _), (5.0, "#0000ff", is_blue)];
        for (index, (distance, color, is_mark)) in (0_u8..).zip(marks) {
            // The first person arrives at (0, 0, 2).
            let at = Vec3::new(0.0, 1.6 + 0.3 * f32::from(index) * distance, 2.0 - distance);
            let size = Vec3::new(0.15, 0.15, 0.002) * distance;
            agent.create(json!({ "at": at, "size": size, "color": color }));
            let parallax = wait_for_some("the mark in both eyes", || {
                // A picture that was taken while the compositor drew may show half of it.
                let [before, eyes] = [(); 2]
                    .map(|()| Picture::of_headset().eyes().map(|eye| eye.centre_of(is_mark)));
                let (left, right) = (eyes[0]?, eyes[1]?);
                (left.distance(before[0]?) + right.distance(before[1]?) < 0.5).then(|| left - right)
            });
            let expected = Vec2::X * PARALLAX_AT_A_METRE / distance;
            assert!(parallax.distance(expected) < 1.0, "{parallax} and not {expected}");
        }
        host.stop();
    });
}

#[test]
fn a_block_that_lands_on_the_left_is_heard_there_and_on_the_right_after_turning() {
    Rig { audio: true, validate: false, scale: 15 }.run(|| {
        const QUIET: f32 = 0.002;
        let (home, mut script) = (Home::new(), Script::connect());
        (script.left.holding, script.right.holding) = (Holding::Untracked, Holding::Untracked);
        let (_host, invite) = host_in_headset(&home, "empty");
        let (mut agent, mut recorder) = (Agent::join(&invite, "Ann"), Recorder::start());
        for (turn, left) in [(0.0_f32, 1.0), (180.0, -1.0)] {
            script.head.rotation = Quat::from_rotation_y(turn.to_radians());
            wait_for("the head to turn away from the mark", || {
                script.send();
                Picture::of_headset().count(is_green) == 0
            });
            agent.create(json!({ "at": script.head * Vec3::NEG_Z, "color": "#00ff00" }));
            wait_for("the mark ahead", || Picture::of_headset().count(is_green) > 0);

            recorder.wait_for_quiet(QUIET);
            let at = [-2.0, 1.5, 0.0];
            let id = agent.create(json!({ "physics": true, "at": at, "size": [0.2, 0.2, 0.2] }));
            let sound = recorder.next_sound(QUIET, 0.15);
            let (louder_db, earlier_ms) = (sound.left_louder_db(), sound.left_earlier_ms());
            println!("The left ear is {louder_db:.1} dB louder and {earlier_ms:.2} ms earlier.");
            assert!(louder_db * left > 2.0 && earlier_ms * left > 0.3);
            agent.ask(json!({ "do": "delete", "id": id }));
        }
    });
}
