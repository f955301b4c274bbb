//! Projection and culling.

use glam::{Affine3A, Mat4, Vec3, Vec4};
use tulgey_scene::{Eye, Fov, Mesh, Pass, Vertex};

/// Close enough for a hand in front of the face. There is no far plane.
const NEAR_M: f32 = 0.05;

/// The box round one instance.
pub(crate) struct Bounds {
    pub centre: Vec3,
    half_axes: [Vec3; 3],
}

impl Bounds {
    pub(crate) fn of(mesh: &Mesh, space_from_model: &Affine3A) -> Self {
        let [least, greatest] = mesh.data().bounds;
        let half = (greatest - least) / 2.0;
        Self {
            centre: space_from_model.transform_point3(least + half),
            half_axes: [0, 1, 2].map(|i| Vec3::from(space_from_model.matrix3.col(i)) * half[i]),
        }
    }

    /// How far the box reaches from its centre along a unit vector.
    pub(crate) fn reach(&self, direction: Vec3) -> f32 {
        self.half_axes.iter().map(|axis| axis.dot(direction).abs()).sum()
    }

    /// False for a box with NaN in it, which therefore never reaches the GPU.
    fn touches(&self, plane: Vec4) -> bool {
        plane.dot(self.centre.extend(1.0)) + self.reach(plane.truncate()) > -Vertex::MAX_SWAY_M
    }
}

/// The four sides of a view, as planes whose unit normals point inwards.
#[derive(Clone, Copy)]
pub(crate) struct Frustum([Vec4; 4]);

impl Frustum {
    pub(crate) fn new(clip_from_space: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_space.row(row));
        Self([w + x, w - x, w + y, w - y].map(unit_plane))
    }

    pub(crate) fn sees(&self, bounds: &Bounds) -> bool {
        self.0.iter().all(|&plane| bounds.touches(plane))
    }
}

fn unit_plane(plane: Vec4) -> Vec4 {
    plane / plane.truncate().length()
}

#[derive(Clone, Copy)]
pub(crate) struct EyeView {
    pub clip_from_space: Mat4,
    pub ray_from_clip: Mat4,
    pub position: Vec3,
    pub forward: Vec3,
    frustum: Frustum,
}

/// A pass's eyes in its space. With one eye, both entries are the same.
pub(crate) struct Camera {
    pub eyes: [EyeView; 2],
    pub clip: Vec4,
    /// A reflection turns the triangles' winding round.
    pub mirrored: bool,
}

impl Camera {
    pub(crate) fn new(pass: &Pass, eyes: &[Eye; 2]) -> Self {
        let view = |eye: Eye| {
            let space_from_eye = pass.space_from_stage * eye.stage_from_eye.scaled(Vec3::ONE);
            let (clip_from_eye, ray_from_clip) = projection(eye.fov);
            let clip_from_space = clip_from_eye * Mat4::from(space_from_eye.inverse());
            EyeView {
                clip_from_space,
                ray_from_clip: Mat4::from(space_from_eye) * ray_from_clip,
                position: space_from_eye.translation.into(),
                forward: space_from_eye.transform_vector3(Vec3::NEG_Z).normalize(),
                frustum: Frustum::new(clip_from_space),
            }
        };
        Self {
            eyes: eyes.map(view),
            clip: pass.clip.map_or(Vec4::W, unit_plane),
            mirrored: pass.space_from_stage.matrix3.determinant() < 0.0,
        }
    }

    pub(crate) fn sees(&self, bounds: &Bounds) -> bool {
        bounds.touches(self.clip) && self.eyes.iter().any(|eye| eye.frustum.sees(bounds))
    }
}

/// Vulkan's clip space (+y down) with depth 1 at the near plane and 0 at infinity, and the matrix
/// that turns (x, y, 1) in it back into a direction.
fn projection(fov: Fov) -> (Mat4, Mat4) {
    let [left, right, up, down] = [fov.left, fov.right, fov.up, fov.down].map(f32::tan);
    let (half_x, half_y) = ((right - left) / 2.0, (down - up) / 2.0);
    let (mid_x, mid_y) = ((right + left) / 2.0, (down + up) / 2.0);
    let clip_from_eye = Mat4::from_cols(
        Vec4::X / half_x,
        Vec4::Y / half_y,
        Vec4::new(mid_x / half_x, mid_y / half_y, 0.0, -1.0),
        Vec4::Z * NEAR_M,
    );
    let ray_from_clip = Mat4::from_cols(
        Vec4::X * half_x,
        Vec4::Y * half_y,
        Vec4::new(mid_x, mid_y, -1.0, 0.0),
        Vec4::ZERO,
    );
    (clip_from_eye, ray_from_clip)
}

/// From pixels, with +y up from the bottom left, to the near plane, where nothing can hide them.
pub(crate) fn clip_from_overlay([width, height]: [u32; 2]) -> Mat4 {
    Mat4::from_cols(
        Vec4::X * 2.0 / width as f32,
        Vec4::Y * -2.0 / height as f32,
        Vec4::ZERO,
        Vec4::new(-1.0, 1.0, 1.0, 1.0),
    )
}
