//! A person at a window: keys and mouse, made into a head and a pointer.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec2, Vec3};
use tulgey_scene::{Eye, Fov, Pose};
use tulgey_teatime::Role::{self, Editor, Viewer, Visitor};

use crate::brief::Few;
use crate::pointer::{PUSH_A_NOTCH, Pointer};
use crate::supply::Operation;

const EYE_HEIGHT_M: f32 = 1.6;
const VERTICAL_FOV: f32 = 60_f32.to_radians();
/// A window that is very wide shows less above and below, rather than stretch its edges.
const WIDEST_FOV: f32 = 110_f32.to_radians();

const WALK_M_S: f32 = 2.6;
const RUN_M_S: f32 = 5.5;
/// When steering with the cursor at the window's side.
const STEER_RADIANS_S: f32 = 2.0;
/// The share of the way from the centre within which the cursor steers nowhere.
const STEER_DEAD_ZONE: f32 = 0.08;

/// Those that are of use in this role.
pub(crate) fn keys(steer_by_cursor: bool, role: Role) -> Few<(&'static str, &'static str)> {
    let right = match steer_by_cursor {
        true => ("Right button", "steer toward the cursor"),
        false => ("Right drag", "look around (or the arrow keys)"),
    };
    let palette = if role >= Editor { "build, draw and write" } else { "comment" };
    let menu =
        if role >= Visitor { "worlds, invite and settings" } else { "menu: ask to take part" };
    let all = [
        (Viewer, ("W A S D", "walk (Shift runs)")),
        (Viewer, right),
        (Visitor, ("Left drag", "pick up and carry")),
        (Visitor, ("Let go moving", "throw")),
        (Visitor, ("Wheel", "push away, pull near")),
        (Visitor, ("Q E", "turn what you hold")),
        (Editor, ("Drop, Ctrl V", "bring in a file")),
        (Visitor, ("B", palette)),
        (Viewer, ("Alt Left", "go back (Alt Home: go home)")),
        (Visitor, ("M", "mute, unmute")),
        (Visitor, ("Enter", "chat")),
        (Viewer, ("Esc", menu)),
        (Viewer, ("H", "hide or show these keys")),
    ];
    all.into_iter().filter_map(|(least, key)| (role >= least).then_some(key)).collect()
}

/// One frame of a window's input.
#[derive(Clone, Debug, Default)]
pub struct Desk {
    /// The window's size in pixels, and its pixels to a point.
    pub size: [u32; 2],
    pub scale: f32,
    /// In pixels from the top left, while it is over the window or dragging.
    pub cursor: Option<Vec2>,
    pub pressed: bool,
    /// To the right and forward, each from −1 to 1.
    pub walk: Vec2,
    pub run: bool,
    /// Radians to the right and down, since the last frame.
    pub look: Vec2,
    /// Radians by which to turn a held thing to the left, since the last frame.
    pub twist: f32,
    /// Notches away from the person, since the last frame.
    pub wheel: f32,
    pub help: bool,
    /// Whether the key that shows or hides the figures was pressed, since the last frame.
    pub figures: bool,
    /// Whether the key for muting was pressed, since the last frame, and that for talking is down.
    pub mute: bool,
    pub talk: bool,
    /// Whether the cursor's offset from the centre is setting speed and turn.
    pub steering: bool,
    /// For the panels, with positions in the window's points.
    pub events: Vec<egui::Event>,
    pub modifiers: egui::Modifiers,
    /// Every key as it went down and up, for a live screen.
    pub keys: Vec<Operation>,
}

impl Desk {
    pub(crate) fn pixels(&self) -> Vec2 {
        Vec2::from(self.size.map(|side| side.max(1) as f32))
    }

    /// The cursor, from −1 to 1 across the window and down it.
    fn spot(&self) -> Option<Vec2> {
        Some(self.cursor? / self.pixels() * 2.0 - 1.0)
    }

    /// The velocity in the stage, and the turn to the left in this frame.
    pub(crate) fn travel(&self, dt: f32) -> (Vec3, f32) {
        let offset = self.spot().filter(|_| self.steering).unwrap_or_default();
        let steer = offset.signum() * (offset.abs() - STEER_DEAD_ZONE).clamp(Vec2::ZERO, Vec2::ONE);
        let keys = Vec3::new(self.walk.x, 0.0, -self.walk.y).clamp_length_max(1.0);
        let velocity =
            keys * if self.run { RUN_M_S } else { WALK_M_S } + Vec3::Z * steer.y * RUN_M_S;
        (velocity, -self.look.x - steer.x * STEER_RADIANS_S * dt)
    }
}

/// What a window remembers from frame to frame.
#[derive(Default)]
pub(crate) struct Seat {
    pitch: f32,
    twist: f32,
    grip: Option<bool>,
}

impl Seat {
    pub(crate) fn look_along(&mut self, direction: Vec3) {
        self.pitch = direction.normalize_or_zero().y.asin();
    }

    /// Tilts a velocity in the stage so that ahead is where the person looks.
    pub(crate) fn tilted(&self, velocity: Vec3) -> Vec3 {
        Quat::from_rotation_x(self.pitch) * velocity
    }

    pub(crate) fn eye(&mut self, desk: &Desk) -> Eye {
        self.pitch = (self.pitch - desk.look.y).clamp(-FRAC_PI_2 + 0.05, FRAC_PI_2 - 0.05);
        let aspect = desk.pixels().x / desk.pixels().y;
        let vertical = VERTICAL_FOV.min(2.0 * ((WIDEST_FOV / 2.0).tan() / aspect).atan());
        let stage_from_eye = Pose::new(Vec3::Y * EYE_HEIGHT_M, Quat::from_rotation_x(self.pitch));
        Eye { stage_from_eye, fov: Fov::symmetric(vertical, aspect) }
    }

    pub(crate) fn pointer(
        &mut self,
        desk: &Desk,
        eye: &Eye,
        space_from_stage: Pose,
    ) -> Option<Pointer> {
        self.twist += desk.twist;
        // A click with Ctrl is a controller's grip, for as long as it lasts.
        self.grip = desk.pressed.then(|| self.grip.unwrap_or(desk.modifiers.command));
        let is_squeezed = self.grip == Some(true);
        let spot = desk.spot()?;
        let head = space_from_stage * eye.stage_from_eye;
        let direction = head.rotation
            * Vec3::new(spot.x * eye.fov.right.tan(), -spot.y * eye.fov.up.tan(), -1.0);
        // A block stays level however it is dragged, so that it can be stacked.
        let turn = space_from_stage.rotation * Quat::from_rotation_y(self.twist);
        let aim = Pose::looking(head.position, direction);
        Some(Pointer {
            aim,
            turn,
            touch: None,
            pressed: desk.pressed,
            is_selecting: desk.pressed && !is_squeezed,
            is_squeezed,
            push: desk.wheel * PUSH_A_NOTCH,
        })
    }
}

/// Where the others see the hand of someone who points with a mouse.
pub(crate) fn hand(pointer: &Pointer) -> Pose {
    // A grip pose's −z runs through the fist, so this much pitch points the fingers along the ray.
    pointer.aim * Pose::new(Vec3::new(0.2, -0.27, -0.35), Quat::from_rotation_x(1.7))
}
