//! A real session with Monado, in the rig.

#[path = "../../../tests/e2e/support/mod.rs"]
mod support;

mod rig {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use glam::{Vec2, Vec3};
    use tulgey_headset::{Error, Frame, Headset, Poll, Side};
    use tulgey_scene::{Color, Hand, Instance, Material, Mesh, Model, Pass, Pose, Scene, Shadow};

    use crate::support::{Holding, Picture, Rig, Script, wait_for, wait_for_some};

    const RED: [u8; 3] = [255, 0, 0];

    /// A red square straight ahead of the script's head, at arm's length.
    fn scene() -> Scene {
        let mut scene = Scene::default();
        let square = Model::new(Mesh::square(), Material::Unlit, Shadow::None);
        let place = Pose::at(Vec3::new(0.0, 1.6, -0.6)).scaled(Vec3::splat(0.1));
        scene.space_mut(0).batches.add(&square, Instance::new(place, Color::srgb(RED)));
        scene.passes.push(Pass::new(0, Pose::IDENTITY));
        scene
    }

    /// Draws frames until one of them is what the test is waiting for.
    #[track_caller]
    fn until(headset: &mut Headset, what: &str, mut holds: impl FnMut(&Frame) -> bool) -> Frame {
        let scene = scene();
        wait_for_some(what, || {
            let Poll::Frame(frame) = headset.poll().unwrap() else { return None };
            headset.draw(&scene).unwrap();
            holds(&frame).then_some(frame)
        })
    }

    #[track_caller]
    fn until_hand(
        headset: &mut Headset,
        side: Side,
        what: &str,
        holds: impl Fn(&Hand) -> bool,
    ) -> Hand {
        let hand = |frame: &Frame| frame.tracking.hands[side as usize];
        hand(&until(headset, what, |frame| hand(frame).as_ref().is_some_and(&holds))).unwrap()
    }

    fn start() -> (Headset, Script) {
        let (mut headset, mut script) = (Headset::open().unwrap(), Script::connect());
        script.send();
        until_hand(&mut headset, Side::Right, "a controller", |hand| hand.joints.is_none());
        (headset, script)
    }

    #[test]
    fn each_eye_gets_its_own_picture_until_the_session_exits() {
        Rig::default().run(|| {
            let (mut headset, _script) = start();
            let mut seen = [None; 2];
            until(&mut headset, "the square in both eyes", |_| {
                seen = Picture::of_headset().eyes().map(|eye| eye.centre_of(|pixel| pixel == RED));
                seen.iter().all(Option::is_some)
            });
            // 63 mm between the eyes, at 0.6 m, with a focal length of 262 pixels.
            let parallax = seen[0].unwrap() - seen[1].unwrap();
            assert!(parallax.distance(Vec2::new(27.5, 0.0)) < 3.0, "{parallax}");

            // These frames are never drawn, which has to be allowed.
            headset.request_exit();
            wait_for("the exit", || matches!(headset.poll().unwrap(), Poll::Exited));
        });
    }

    #[test]
    fn a_controller_is_put_down_and_the_bare_hand_points_and_pinches() {
        Rig::default().run(|| {
            let (mut headset, mut script) = start();
            let target = Vec3::new(1.0, 0.8, -3.0);
            let is_on_target = |&Hand { stage_from_aim: aim, .. }: &Hand| {
                aim.forward().distance((target - aim.position).normalize()) < 0.001
            };
            for side in Side::BOTH {
                let controller = script.hand(side);
                controller.select(true);
                (controller.squeeze, controller.stick) = (1.0, Vec2::Y);
                (controller.menu, controller.talk) = (true, true);
                script.point_at(side, target);
                script.send();
                until_hand(&mut headset, side, "every control", |hand| {
                    hand.select
                        && hand.squeeze
                        && hand.menu
                        && hand.talk
                        && hand.stick == Vec2::Y
                        && is_on_target(hand)
                });
                headset.pulse(side, 0.5, Duration::from_millis(20));

                script.hand(side).holding = Holding::Nothing;
                script.hand(side).select(false);
                script.point_at(side, target);
                script.send();
                until(&mut headset, "no hand", |frame| {
                    frame.tracking.hands[side as usize].is_none()
                });
                let open = until_hand(&mut headset, side, "the bare ray", is_on_target);
                assert!(open.joints.is_some() && !open.select && !open.squeeze);

                script.hand(side).select(true);
                script.send();
                assert!(is_on_target(
                    &until_hand(&mut headset, side, "a pinch", |hand| hand.select)
                ));

                let near = Vec3::new(0.1, 1.0, -0.4);
                script.reach_to(side, near);
                script.send();
                until_hand(&mut headset, side, "the reach", |hand| {
                    hand.reach.distance(near) < 0.001
                });
            }
        });
    }

    #[test]
    fn recentring_puts_the_origin_on_the_floor_below_the_head() {
        Rig::default().run(|| {
            let (mut headset, mut script) = start();
            let is_at = |frame: &Frame, pose: Pose| {
                let head = frame.tracking.stage_from_head;
                head.position.distance(pose.position) + head.forward().distance(pose.forward())
                    < 0.001
            };
            script.head = Pose::looking(Vec3::new(1.0, 1.2, 2.0), Vec3::X);
            script.send();
            until(&mut headset, "the head to move", |frame| is_at(frame, script.head));
            for _ in 0..2 {
                Rig::recentre();
                until(&mut headset, "the recentring", |frame| frame.recentred);
                until(&mut headset, "the new origin", |frame| {
                    is_at(frame, Pose::at(Vec3::Y * 1.2))
                });
            }
        });
    }

    #[test]
    fn the_room_stays_where_it_is_in_every_frame_through_recentrings() {
        Rig::default().run(|| {
            let (mut headset, mut script) = start();
            let off = |found: Pose, real: Pose| {
                found.position.distance(real.position) + found.forward().distance(real.forward())
            };
            for (at, facing) in [([1.0, 1.2, 2.0], Vec3::X), ([-2.0, 1.7, 0.5], Vec3::ONE)] {
                script.head = Pose::looking(at.into(), facing);
                script.send();
                let is_in_place = |Frame { tracking, .. }: &Frame| {
                    let hand = tracking.hands[Side::Right as usize].unwrap().stage_from_grip;
                    off(tracking.room_from_stage * tracking.stage_from_head, script.head) < 0.001
                        && off(tracking.room_from_stage * hand, script.right.pose) < 0.001
                };
                until(&mut headset, "the head to move", is_in_place);
                std::thread::scope(|scope| {
                    // From another thread, so that it may come in the middle of a frame.
                    scope.spawn(Rig::recentre);
                    until(&mut headset, "the recentring", |frame| {
                        assert!(is_in_place(frame), "{:?}", frame.tracking);
                        frame.tracking.stage_from_head.position.with_y(0.0).length() < 0.001
                    });
                });
            }
        });
    }

    #[test]
    fn without_passthrough_a_see_through_scene_keeps_its_sky() {
        Rig::default().run(|| {
            let (mut headset, _script) = start();
            assert!(!headset.offers_passthrough());
            let mut scene = Scene { see_through: true, ..scene() };
            scene.spaces[0].light.horizon = Color::srgb([0, 0, 255]);
            wait_for("the sky", || {
                headset.poll().and_then(|_| headset.draw(&scene)).unwrap();
                Picture::of_headset().centre_of(|pixel| pixel == [0, 0, 255]).is_some()
            });
        });
    }

    #[test]
    fn the_runtime_accepts_every_profile_and_setting() {
        struct Strict;
        impl log::Log for Strict {
            fn enabled(&self, _: &log::Metadata<'_>) -> bool {
                true
            }
            fn log(&self, record: &log::Record<'_>) {
                assert!(record.level() > log::Level::Warn, "{}", record.args());
            }
            fn flush(&self) {}
        }
        Rig::default().run(|| {
            log::set_logger(&Strict).unwrap();
            log::set_max_level(log::LevelFilter::Warn);
            let (mut headset, _script) = start();
            assert!(until(&mut headset, "focus", |frame| frame.focused).worn);
        });
    }

    #[test]
    fn another_app_takes_the_headset_and_gives_it_back() {
        Rig::default().run(|| {
            let (mut headset, _script) = start();
            // Khronos's sample runs until its input ends.
            let mut other = Command::new("hello_xr")
                .args(["--graphics", "Vulkan2"])
                .env_remove("VK_INSTANCE_LAYERS")
                .env_remove("XR_ENABLE_API_LAYERS")
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            wait_for("the other app to take over", || match headset.poll().unwrap() {
                Poll::Frame(frame) => !frame.focused && frame.tracking.hands == [None; 2],
                Poll::Paused => true,
                Poll::Exited => panic!("the session ended"),
            });
            other.wait().unwrap();
            until_hand(&mut headset, Side::Right, "the controller again", |_| true);
        });
    }

    #[test]
    fn a_runtime_that_dies_is_reported_and_leaves_vulkan_usable() {
        Rig::default().run(|| {
            let (mut headset, _script) = start();
            Rig::kill_runtime();
            let error = wait_for_some("the loss", || {
                headset.poll().and_then(|_| headset.draw(&scene())).err()
            });
            assert!(matches!(error, Error::Lost | Error::Failed(_)), "{error}");
            drop(headset);
            assert!(matches!(Headset::open(), Err(Error::NoRuntime)));
            tulgey_render::Renderer::new().unwrap();
        });
    }
}
