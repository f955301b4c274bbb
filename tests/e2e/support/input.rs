//! Moves the rig's head and hands, through Monado's "remote" driver.
//!
//! The packet is that of Monado 25.0.0 (`src/xrt/drivers/remote/r_interface.h`).

use std::io::{Read, Write};
use std::net::TcpStream;

use glam::{Vec2, Vec3};
use tulgey_headset::{Side, shoulder};
use tulgey_scene::{Fov, Pose};

use super::{rig_variable, wait_for_some};

const PACKET_BYTES: usize = 376;

/// Points of Monado's right hand, from its wrist, as measured through OpenXR. The left is
/// its mirror.
const WRIST_TO_KNUCKLE: Vec3 = Vec3::new(-0.02792, 0.0, -0.09429);
const WRIST_TO_PINCH: Vec3 = Vec3::new(-0.02048, -0.03416, -0.06435);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holding {
    /// A controller, with joints that Monado makes up round it.
    Controller,
    /// Joints only: a bare hand.
    Nothing,
    Untracked,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Controller {
    pub(crate) holding: Holding,
    /// Aim, grip and wrist alike.
    pub(crate) pose: Pose,
    pub(crate) trigger: f32,
    pub(crate) squeeze: f32,
    pub(crate) stick: Vec2,
    pub(crate) menu: bool,
    pub(crate) talk: bool,
    /// From 0 to 1: little finger, ring, middle, index and thumb.
    pub(crate) curls: [f32; 5],
}

impl Controller {
    fn resting(at: Vec3) -> Self {
        Self {
            holding: Holding::Controller,
            pose: Pose::at(at),
            trigger: 0.0,
            squeeze: 0.0,
            stick: Vec2::ZERO,
            menu: false,
            talk: false,
            curls: [0.0; 5],
        }
    }

    /// Pulls or lets go of the trigger, and closes or opens the pinch with it.
    pub(crate) fn select(&mut self, down: bool) {
        self.trigger = f32::from(down);
        self.curls[3..].fill(f32::from(down));
    }

    fn write(&self, bytes: &mut [u8]) {
        put_pose(bytes, self.pose);
        put(&mut bytes[52..], &self.curls);
        put(&mut bytes[72..], &[self.trigger, self.squeeze]);
        put(&mut bytes[84..], &self.stick.to_array());
        bytes[104] = u8::from(self.holding != Holding::Untracked);
        bytes[105] = u8::from(self.holding == Holding::Controller);
        // The Index controller's A and B buttons.
        bytes[108] = u8::from(self.talk);
        bytes[110] = u8::from(self.menu);
    }
}

/// The scripted person. Change the fields, then `send`; there is no reply, so wait for the effect.
///
/// Poses are in the app's stage: until it is recentred, the rig's LOCAL_FLOOR is its STAGE.
pub(crate) struct Script {
    pub(crate) head: Pose,
    /// Each eye's pose on the head, and its view. The default eyes are symmetric and 63 mm apart.
    pub(crate) eyes: Option<[(Pose, Fov); 2]>,
    pub(crate) left: Controller,
    pub(crate) right: Controller,
    /// The display of a second headset's compositor.
    pub(crate) screen: Option<String>,
    socket: TcpStream,
}

impl Script {
    /// Starts with the head at (0, 1.6, 0) facing −z, and a controller in each hand.
    /// Monado serves one script at a time.
    pub(crate) fn connect() -> Self {
        Self::connect_to(&rig_variable("XR_RIG_PORT"))
    }

    /// The same for a second headset, whose rig was started inside this one.
    pub(crate) fn connect_to(port: &str) -> Self {
        let address = format!("127.0.0.1:{port}");
        let mut socket = wait_for_some("Monado's input port", || TcpStream::connect(&address).ok());
        socket.set_nodelay(true).unwrap();
        // Monado begins with its defaults and its present state.
        socket.read_exact(&mut [0; 2 * PACKET_BYTES]).unwrap();
        let [left, right] = [-0.2, 0.2].map(|x| Controller::resting(Vec3::new(x, 1.3, -0.5)));
        Self {
            head: Pose::at(Vec3::new(0.0, 1.6, 0.0)),
            eyes: None,
            left,
            right,
            screen: None,
            socket,
        }
    }

    pub(crate) fn hand(&mut self, side: Side) -> &mut Controller {
        match side {
            Side::Left => &mut self.left,
            Side::Right => &mut self.right,
        }
    }

    /// Poses a hand so that its ray runs through `target`. A controller turns where it is. A bare
    /// hand's ray comes from the shoulder, so the hand moves to 0.4 m from there.
    pub(crate) fn point_at(&mut self, side: Side, target: Vec3) {
        let head = self.head;
        let hand = self.hand(side);
        if hand.holding == Holding::Controller {
            hand.pose = Pose::looking(hand.pose.position, target - hand.pose.position);
            return;
        }
        // The shoulder depends a little on where the hand is, so close in on the answer.
        let knuckle = (0..50).fold(target, |knuckle, _| {
            let shoulder = shoulder(side, head, knuckle);
            shoulder + (target - shoulder).normalize() * 0.4
        });
        hand.pose =
            Pose::looking(knuckle, target - knuckle) * Pose::at(-mirrored(side, WRIST_TO_KNUCKLE));
    }

    /// Moves a hand, without turning it, so that it takes hold at `target`: a controller's grip, or
    /// the point where a bare hand's pinch closes.
    pub(crate) fn reach_to(&mut self, side: Side, target: Vec3) {
        let hand = self.hand(side);
        let offset = match hand.holding {
            Holding::Controller => Vec3::ZERO,
            _ => mirrored(side, WRIST_TO_PINCH),
        };
        hand.pose.position = target - hand.pose.rotation * offset;
    }

    pub(crate) fn send(&mut self) {
        let mut packet = [0; PACKET_BYTES];
        packet[..8].copy_from_slice(b"mndrmt3\0");
        for ((head_from_eye, fov), at) in self.eyes.into_iter().flatten().zip([8, 56]) {
            put(&mut packet[at..], &[fov.left, fov.right, fov.up, fov.down]);
            put_pose(&mut packet[at + 16..], head_from_eye);
        }
        put_pose(&mut packet[104..], self.head);
        packet[132] = u8::from(self.eyes.is_some());
        self.left.write(&mut packet[136..]);
        self.right.write(&mut packet[256..]);
        self.socket.write_all(&packet).unwrap();
    }
}

fn mirrored(side: Side, on_right_hand: Vec3) -> Vec3 {
    on_right_hand.with_x(on_right_hand.x * side.sign())
}

fn put(bytes: &mut [u8], numbers: &[f32]) {
    for (bytes, number) in bytes.chunks_exact_mut(4).zip(numbers) {
        bytes.copy_from_slice(&number.to_le_bytes());
    }
}

fn put_pose(bytes: &mut [u8], pose: Pose) {
    put(bytes, &pose.rotation.to_array());
    put(&mut bytes[16..], &pose.position.to_array());
}
