//! What to draw: spaces, and the passes that show them.

use glam::{Affine3A, Vec3, Vec4};

use crate::{Batches, Color, Mesh, Model, Pose};

/// A space's sun and sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub toward_sun: Vec3,
    /// What a white surface that faces the sun gains from it.
    pub sun: Color,
    /// The shade on a white surface that faces up.
    pub from_above: Color,
    /// The shade on a white surface that faces down.
    pub from_below: Color,
    pub zenith: Color,
    /// The sky at and below the horizon, and the haze that far things fade into.
    pub horizon: Color,
    /// The distance at which haze hides about two thirds of a thing.
    pub haze_m: f32,
}

impl Default for Light {
    /// No sun, a black sky, and even light in which a surface shows exactly its own colour.
    fn default() -> Self {
        Self {
            toward_sun: Vec3::Y,
            sun: Color::BLACK,
            from_above: Color::WHITE,
            from_below: Color::WHITE,
            zenith: Color::BLACK,
            horizon: Color::BLACK,
            haze_m: f32::INFINITY,
        }
    }
}

/// A point that gives light, and casts no shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    pub at: Vec3,
    /// What a white surface that is close to it and faces it gains.
    pub color: Color,
    /// It fades to nothing at this distance.
    pub range_m: f32,
}

impl Lamp {
    /// A space's lamps beyond this many give no light.
    pub const MOST: usize = 4;
}

/// All that is in one space. Any number of passes may show it.
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub light: Light,
    pub lamps: Vec<Lamp>,
    pub batches: Batches,
    /// What is seen only through an opening: the viewer's own avatar. It casts no shadow.
    pub reflected: Batches,
    /// Each carries the vertices that are bound to it to where they now are in their model.
    pub joints: Vec<Affine3A>,
}

/// Confines a pass to an opening in an earlier pass, as a portal or a mirror is.
#[derive(Clone, Debug)]
pub struct Stencil {
    /// The index of the pass that has the opening.
    pub within: usize,
    pub opening: Mesh,
    /// Where the opening is in that pass's space.
    pub space_from_opening: Affine3A,
    /// The viewer is going through, so an eye may be beyond it already. `opening` is then a box
    /// behind it with no front, which covers all that either eye sees of the far side. Nothing hides
    /// it, and an eye that is beyond the clip plane ignores that.
    pub is_at_hand: bool,
    /// Whether [`Scene::own`] reaches into it.
    pub shows_own: bool,
}

/// One view of one space.
#[derive(Clone, Debug)]
pub struct Pass {
    /// An index into [`Scene::spaces`].
    pub space: usize,
    /// The camera: it carries the eyes into the space. It may reflect, as a mirror's does.
    pub space_from_stage: Affine3A,
    /// Keeps only the points of the space for which `clip.dot(point.extend(1.0))` is positive.
    pub clip: Option<Vec4>,
    /// Absent for the first pass, which fills the picture, and present for all others.
    pub stencil: Option<Stencil>,
}

impl Pass {
    /// The pass for the space that the viewer is in.
    pub fn new(space: usize, space_from_stage: Pose) -> Self {
        Self {
            space,
            space_from_stage: space_from_stage.scaled(Vec3::ONE),
            clip: None,
            stencil: None,
        }
    }
}

/// One frame. Keep it, and [`clear`](Self::clear) and refill it for the next.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Moves the waves and the leaves.
    pub time_s: f64,
    /// A headset that can shows the real room in place of the first pass's sky, and a picture is
    /// transparent there. A window keeps the sky.
    pub see_through: bool,
    pub spaces: Vec<Space>,
    /// After the first, the most wanted come first. One that would take the frame over
    /// [`Scene::MAX_DRAWS`] or [`Scene::MAX_TRIANGLES`] is left out, unless it is at hand.
    pub passes: Vec<Pass>,
    /// The viewer's hands, rays and panels, in the first pass's space. No mirror shows them.
    pub own: Batches,
    /// Panels and unlit things over a desktop window, in pixels with +y up from its bottom left.
    /// Headsets and pictures leave it out.
    pub overlay: Batches,
    /// What is waiting to be drawn, most wanted first. Each frame uploads a little more of it.
    pub coming: Vec<Model>,
}

impl Scene {
    /// Passes beyond this many aren't drawn.
    pub const MAX_PASSES: usize = 16;
    /// What a stand-alone headset can draw in a frame.
    pub const MAX_DRAWS: u32 = 200;
    pub const MAX_TRIANGLES: u64 = 750_000;

    /// Empties the scene and keeps its memory.
    pub fn clear(&mut self) {
        for space in &mut self.spaces {
            space.batches.clear();
            space.reflected.clear();
            space.joints.clear();
            space.lamps.clear();
        }
        self.passes.clear();
        self.own.clear();
        self.overlay.clear();
        self.coming.clear();
    }

    /// The space at `index`, which is made if need be. Keep a space's index from frame to frame,
    /// because its fixed shadows are remembered by it.
    pub fn space_mut(&mut self, index: usize) -> &mut Space {
        if self.spaces.len() <= index {
            self.spaces.resize_with(index + 1, Space::default);
        }
        &mut self.spaces[index]
    }
}
