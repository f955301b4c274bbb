//! Other people: a round head with a face, a floating body, hands and a name tag.

use glam::{Affine3A, Quat, Vec3};
use tulgey_scene::{Color, Instance, Material, Model, Pose, Shadow};

use super::Painter;
use super::hands::{HandLook, Side};
use super::palette::{CREAM, INK};
use super::sculpt::{Sculpt, shifted, sized};

/// The middle of the head, from the point between the eyes.
const SKULL: Vec3 = Vec3::new(0.0, 0.0, 0.06);
const SKULL_RADII: Vec3 = Vec3::new(0.175, 0.16, 0.16);
const NECK_DROP_M: f32 = 0.185;
const TAG_RISE_M: f32 = 0.29;
/// A head nearer than this would fill the view, as when two people arrive at one spot.
const PERSONAL_SPACE_M: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avatar<'a> {
    /// Between the eyes, looking along −z.
    pub(crate) head: Pose,
    /// Left, then right.
    pub(crate) hands: [Option<HandLook<'a>>; 2],
    /// Usually from [`person_color`](super::person_color).
    pub(crate) color: Color,
    /// An empty name has no tag.
    pub(crate) name: &'a str,
    /// While they speak, the time in seconds.
    pub(crate) speaking: Option<f64>,
    /// What they have just written.
    pub(crate) remark: Option<&'a str>,
}

pub(super) struct Models {
    head: Model,
    /// The parts that don't take the person's colour.
    face: Model,
    body: Model,
}

impl Models {
    pub(super) fn new() -> Self {
        Self {
            head: Model::new(head().finish(), Material::Lit, Shadow::Moving),
            face: Model::new(face().finish(), Material::Lit, Shadow::None),
            body: Model::new(body().finish(), Material::Lit, Shadow::Moving),
        }
    }
}

/// With their poles forward, head and face meet in a clean curve.
fn pole_forward() -> Affine3A {
    Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2)
}

fn head() -> Sculpt {
    let mut head = Sculpt::default();
    head.ball(sized(SKULL, SKULL_RADII) * pole_forward(), 20, Color::WHITE);
    // The ears lean back, which shows the way a head faces even from behind.
    for side in [-1.0, 1.0] {
        let lean = Quat::from_rotation_z(-side * 0.5) * Quat::from_rotation_x(0.25);
        let ear = Pose::new(SKULL + Vec3::new(side * 0.108, 0.145, 0.01), lean);
        head.ball(ear.scaled(Vec3::new(0.047, 0.075, 0.026)), 8, Color::WHITE.times(0.8));
    }
    head
}

fn face() -> Sculpt {
    let mut face = Sculpt::default();
    let (centre, radii) = (SKULL + Vec3::new(0.0, -0.014, -0.05), Vec3::new(0.145, 0.122, 0.125));
    face.ball(sized(centre, radii) * pole_forward(), 20, Color::hex(CREAM));

    let on_face = |x: f32, y: f32, lift: f32| {
        let direction = Vec3::new(x, y, -(1.0 - x * x - y * y).sqrt());
        let normal = (direction / radii).normalize();
        Pose::looking(centre + direction * radii + normal * lift, normal)
    };
    for side in [-1.0, 1.0] {
        let eye = on_face(side * 0.36, 0.12, -0.002);
        face.ball(eye.scaled(Vec3::new(0.019, 0.028, 0.01)), 10, Color::hex(INK));
        let glint = eye * Pose::at(Vec3::new(0.005, 0.011, -0.007));
        face.ball(glint.scaled(Vec3::new(0.006, 0.007, 0.004)), 6, Color::WHITE);
        let cheek = on_face(side * 0.58, -0.24, -0.003);
        face.ball(cheek.scaled(Vec3::new(0.022, 0.015, 0.006)), 8, Color::hex(0xff_a898));
    }
    let smile = |step: i32| {
        let along = step as f32 / 3.0;
        on_face(along * 0.17, -0.33 + 0.11 * along * along, 0.0).position
    };
    for step in -3..3 {
        face.limb([smile(step), smile(step + 1)], [0.004; 2], 4, Color::hex(INK));
    }
    face
}

/// It hangs from the neck, at the origin.
fn body() -> Sculpt {
    let mut body = Sculpt::default();
    let profile = [
        (0.0, -0.52),
        (0.07, -0.5),
        (0.135, -0.43),
        (0.178, -0.32),
        (0.187, -0.2),
        (0.165, -0.1),
        (0.11, -0.03),
        (0.0, 0.0),
    ];
    body.smooth_lathe(sized(Vec3::ZERO, [1.0, 1.0, 0.8]), &profile, 14, Color::WHITE);
    let scarf = Color::WHITE.times(0.42);
    let collar = [(0.09, -0.06), (0.128, -0.045), (0.132, -0.015), (0.1, 0.012), (0.0, 0.015)];
    body.smooth_lathe(sized(Vec3::ZERO, [1.0, 1.0, 0.88]), &collar, 14, scarf);
    let tail = Pose::new(Vec3::new(0.05, -0.115, -0.125), Quat::from_rotation_x(0.38));
    body.ball(tail.scaled(Vec3::new(0.036, 0.09, 0.018)), 8, scarf);
    body
}

impl Painter<'_> {
    pub(crate) fn avatar(&mut self, avatar: &Avatar<'_>) {
        for (side, hand) in [Side::Left, Side::Right].into_iter().zip(avatar.hands) {
            if let Some(hand) = hand {
                self.hand(side, hand, avatar.color);
            }
        }
        let skull = avatar.head * SKULL;
        if skull.distance(self.viewer) < PERSONAL_SPACE_M {
            return;
        }
        let models = &self.look.avatar;
        let head = avatar.head.scaled(Vec3::ONE);
        self.batches.add(&models.head, Instance::new(head, avatar.color));
        // A little light of its own keeps a face readable with the sun behind it.
        let glow = Color::linear(0.05, 0.035, 0.02);
        self.batches.add(&models.face, Instance { glow, ..Instance::new(head, Color::WHITE) });

        // The line of the ears gives a heading even when the head looks straight down.
        let right = avatar.head.rotation * Vec3::X;
        let heading = Affine3A::from_rotation_y((-right.z).atan2(right.x));
        let neck = shifted(skull - Vec3::Y * NECK_DROP_M) * heading;
        self.batches.add(&models.body, Instance::new(neck, avatar.color));

        let above = skull + Vec3::Y * TAG_RISE_M;
        self.tag(avatar.name, above, Some(avatar.color));
        avatar.speaking.into_iter().for_each(|time_s| self.speaking_sign(above, time_s));
        avatar.remark.into_iter().for_each(|it| self.bubble(above, it, avatar.speaking.is_some()));
    }
}
