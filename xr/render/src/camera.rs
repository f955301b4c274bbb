//! Projection and culling.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use tulgey_scene::{Eye, Fov, Mesh, Pass, Stencil, Vertex};

/// Close enough for a hand in front of the face. There is no far plane.
const NEAR_M: f32 = 0.05;

/// The box round one instance.
pub(crate) struct Bounds {
    pub centre: Vec3,
    half_axes: [Vec3; 3],
}

impl Bounds {
    pub(crate) fn of(mesh: &Mesh, space_from_model: &Affine3A) -> Self {
        Self::of_box(mesh.data().bounds, space_from_model)
    }

    pub(crate) fn of_box([least, greatest]: [Vec3; 2], space_from_model: &Affine3A) -> Self {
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

/// A part of the picture, which runs from −1 to 1 across and down.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Area {
    pub least: Vec2,
    pub most: Vec2,
}

impl Area {
    pub(crate) const WHOLE: Self = Self { least: Vec2::NEG_ONE, most: Vec2::ONE };
    const NONE: Self = Self { least: Vec2::INFINITY, most: Vec2::NEG_INFINITY };

    pub(crate) fn is_empty(self) -> bool {
        !self.least.cmplt(self.most).all()
    }

    fn with(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    /// The part of it that a mesh covers.
    fn covered_by(self, mesh: &Mesh, clip_from_model: Mat4) -> Self {
        let data = mesh.data();
        let corner = |index: &u32| {
            clip_from_model * Vec3::from(data.vertices[*index as usize].position).extend(1.0)
        };
        let edges = data
            .indices
            .chunks_exact(3)
            .flat_map(|it| [0, 1, 2].map(|side| [&it[side], &it[(side + 1) % 3]].map(corner)));
        // An edge that goes behind the eye ends where it comes too near to be drawn.
        let ends =
            edges.filter(|[from, to]| from.w >= NEAR_M || to.w >= NEAR_M).flat_map(|[from, to]| {
                let nearest = from.lerp(to, (NEAR_M - from.w) / (to.w - from.w));
                [from, to].map(|end| if end.w >= NEAR_M { end } else { nearest })
            });
        let points = ends.map(|end| Vec2::new(end.x, end.y) / end.w);
        let all = points.fold(Self::NONE, |all, it| all.with(Self { least: it, most: it }));
        Some(Self { least: all.least.max(self.least), most: all.most.min(self.most) })
            .filter(|it| !it.is_empty())
            .unwrap_or(Self::NONE)
    }
}

/// The four sides of a view, as planes whose unit normals point inwards.
#[derive(Clone, Copy)]
pub(crate) struct Frustum([Vec4; 4]);

impl Frustum {
    pub(crate) fn new(clip_from_space: Mat4, Area { least, most }: Area) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_space.row(row));
        Self([x - least.x * w, most.x * w - x, y - least.y * w, most.y * w - y].map(unit_plane))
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
    pub is_clipped: bool,
    /// What is left of its picture by the openings that it looks through.
    area: Area,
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
    pub(crate) fn new(pass: &Pass, eyes: &[Eye; 2], areas: [Area; 2]) -> Self {
        let clip = pass.clip.map_or(Vec4::W, unit_plane);
        let is_at_hand = pass.stencil.as_ref().is_some_and(|it| it.is_at_hand);
        let view = |side: usize| {
            let (eye, area) = (eyes[side], areas[side]);
            let space_from_eye = pass.space_from_stage * eye.stage_from_eye.scaled(Vec3::ONE);
            let (clip_from_eye, ray_from_clip) = projection(eye.fov);
            let clip_from_space = clip_from_eye * Mat4::from(space_from_eye.inverse());
            EyeView {
                clip_from_space,
                ray_from_clip: Mat4::from(space_from_eye) * ray_from_clip,
                position: space_from_eye.translation.into(),
                forward: space_from_eye.transform_vector3(Vec3::NEG_Z).normalize(),
                is_clipped: !is_at_hand || clip.dot(space_from_eye.translation.extend(1.0)) < 0.0,
                area,
                frustum: Frustum::new(clip_from_space, area),
            }
        };
        Self {
            eyes: [0, 1].map(view),
            clip,
            mirrored: pass.space_from_stage.matrix3.determinant() < 0.0,
        }
    }

    pub(crate) fn sees(&self, bounds: &Bounds) -> bool {
        self.eyes.iter().any(|eye| {
            !eye.area.is_empty()
                && (!eye.is_clipped || bounds.touches(self.clip))
                && eye.frustum.sees(bounds)
        })
    }

    /// What each eye sees of an opening.
    pub(crate) fn through(&self, stencil: &Stencil) -> [Area; 2] {
        self.eyes.map(|eye| match stencil.is_at_hand {
            true => eye.area,
            false => eye
                .area
                .covered_by(&stencil.opening, eye.clip_from_space * stencil.space_from_opening),
        })
    }

    /// All that it draws in, for both eyes.
    pub(crate) fn area(&self) -> Area {
        self.eyes[0].area.with(self.eyes[1].area)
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
