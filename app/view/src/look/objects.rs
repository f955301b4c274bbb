//! The plain shapes that people move, and the outline that singles one out.

use glam::{Affine3A, Vec3};
use tulgey_scene::{Color, Finish, FinishData, Instance, Material, Model, Opacity, Pose, Shadow};
use tulgey_world::Material as Stuff;

use super::Painter;
use super::palette::HELD;
use super::sculpt::Sculpt;

/// A bevel's width, as a share of the object's shortest side.
const BEVEL_SHARE: f32 = 0.07;
const WIDEST_BEVEL_M: f32 = 0.02;
/// The bevel that the meshes are modelled with, before it is turned into insets.
const MODELLED_BEVEL: f32 = 0.01;
/// An outline's width as an angle, so that it shows at any distance.
const OUTLINE_RADIANS: f32 = 0.005;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Box,
    Sphere,
    /// Its axis is y.
    Cylinder,
    /// Its tip is at +y.
    Cone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Highlight {
    Hovered,
    HeldByMe,
    HeldByOther,
}

impl Highlight {
    pub(super) fn color(self) -> Color {
        match self {
            Self::Hovered => Color::WHITE,
            Self::HeldByMe => Color::hex(HELD),
            Self::HeldByOther => Color::hex(0xff_4fa0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Object {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    /// Full extents.
    pub(crate) size: Vec3,
    /// sRGB.
    pub(crate) color: [u8; 3],
    pub(crate) highlight: Option<Highlight>,
}

/// How a material takes the light. A colour multiplies it.
pub(crate) fn finish_of(stuff: Stuff) -> FinishData {
    let plain = FinishData::default();
    match stuff {
        Stuff::Matte => plain,
        Stuff::Glossy => FinishData { roughness: 0.18, ..plain },
        Stuff::Metal => FinishData { metal: 1.0, roughness: 0.3, ..plain },
        Stuff::Glass => FinishData {
            color: Color::WHITE.with_alpha(0.35),
            roughness: 0.08,
            opacity: Opacity::Blended,
            ..plain
        },
        Stuff::Glow => FinishData { is_unlit: true, ..plain },
    }
}

pub(super) fn casts_shadow(stuff: Stuff) -> bool {
    !matches!(stuff, Stuff::Glass | Stuff::Glow)
}

pub(super) struct Models {
    /// By material.
    pub(super) finishes: [Finish; 5],
    /// By material, and then by shape.
    solids: [[Model; 4]; 5],
    /// Inside out, so that a slightly larger copy shows only round the object's edge.
    outlines: [Model; 4],
}

impl Models {
    pub(super) fn new() -> Self {
        let shapes = [cube(), sphere(), cylinder(), cone()];
        let outline = |mut shape: Sculpt| {
            shape.indices.reverse();
            Model::new(shape.finish(), Material::Lit, Shadow::None)
        };
        let finishes = Stuff::ALL.map(|stuff| Finish::new(finish_of(stuff)));
        // Facets would break up a reflection.
        let smooth = [Shape::Box, Shape::Sphere, Shape::Cylinder, Shape::Cone]
            .map(|it| smooth(it, Vec3::ONE, 16).finish());
        let solids = Stuff::ALL.map(|stuff| match stuff {
            Stuff::Matte => {
                shapes.clone().map(|it| Model::new(it.finish(), Material::Lit, Shadow::Moving))
            }
            _ => smooth.clone().map(|mesh| {
                let shadow = if casts_shadow(stuff) { Shadow::Moving } else { Shadow::None };
                Model::new(mesh, Material::Finished(finishes[stuff as usize].clone()), shadow)
            }),
        });
        Self { finishes, solids, outlines: shapes.map(outline) }
    }
}

/// A white shape with no bevels or facets, and so many sides where it is round.
pub(super) fn smooth(shape: Shape, size: Vec3, sides: usize) -> Sculpt {
    let (mut sculpt, place) = (Sculpt::default(), Affine3A::from_scale(size));
    let (base, rim, top) = ((0.0, -0.5), (0.5, -0.5), (0.0, 0.5));
    let bands: &[[(f32, f32); 2]] = match shape {
        Shape::Box | Shape::Sphere => &[],
        Shape::Cylinder => &[[base, rim], [rim, (0.5, 0.5)], [(0.5, 0.5), top]],
        Shape::Cone => &[[base, rim], [rim, (1e-3, 0.5)]],
    };
    bands.iter().for_each(|band| sculpt.smooth_lathe(place, band, sides, Color::WHITE));
    match shape {
        Shape::Box => sculpt.block(place, Color::WHITE),
        Shape::Sphere => sculpt.ball(Affine3A::from_scale(size / 2.0), sides, Color::WHITE),
        _ => {}
    }
    sculpt
}

fn cone() -> Sculpt {
    let mut cone = Sculpt::default();
    cone.lathe(Affine3A::IDENTITY, &[(0.0, -0.5), (0.5, -0.5), (0.0, 0.5)], 16, Color::WHITE);
    cone
}

/// Moves each vertex out to `sharp`, the corner that it was cut from, and notes the way back.
fn unbevel(mut shape: Sculpt, sharp: impl Fn(Vec3) -> Vec3) -> Sculpt {
    for vertex in &mut shape.vertices {
        let (cut, corner) = (Vec3::from(vertex.position), sharp(vertex.position.into()));
        vertex.position = corner.into();
        vertex.inset =
            ((cut - corner) / MODELLED_BEVEL * 127.0).round().to_array().map(|v| v as i8);
    }
    shape
}

fn cube() -> Sculpt {
    let mut cube = Sculpt::default();
    // The point near a corner of the cube that lies on the face across `axis`.
    let on_face = |corner: Vec3, axis: Vec3| corner * (0.5 - MODELLED_BEVEL * (1.0 - axis.abs()));
    let mut face = |corners: &mut [Vec3]| {
        if (corners[1] - corners[0]).cross(corners[2] - corners[0]).dot(corners[0]) < 0.0 {
            corners.reverse();
        }
        cube.face(corners, Color::WHITE);
    };
    for turn in 0..3 {
        let [u, v, w] = [0, 1, 2].map(|axis| Vec3::AXES[(axis + turn) % 3]);
        for n in [w, -w] {
            face(&mut [-u - v, u - v, u + v, v - u].map(|corner| on_face(corner + n, n)));
            for m in [u, -u] {
                face(&mut [(v, n), (-v, n), (-v, m), (v, m)].map(|(e, f)| on_face(n + m + e, f)));
                if turn == 0 {
                    for end in [v, -v] {
                        face(&mut Vec3::AXES.map(|axis| on_face(n + m + end, axis)));
                    }
                }
            }
        }
    }
    unbevel(cube, |at| at.signum() / 2.0)
}

fn sphere() -> Sculpt {
    let mut sphere = Sculpt::default();
    sphere.lump(3, |direction| direction / 2.0, |_| Color::WHITE);
    sphere
}

fn cylinder() -> Sculpt {
    let cut = 0.5 - MODELLED_BEVEL;
    let profile = [(0.0, -0.5), (cut, -0.5), (0.5, -cut), (0.5, cut), (cut, 0.5), (0.0, 0.5)];
    let mut cylinder = Sculpt::default();
    cylinder.lathe(Affine3A::IDENTITY, &profile, 16, Color::WHITE);
    unbevel(cylinder, |at| (at.with_y(0.0).normalize_or_zero() + Vec3::Y * at.y.signum()) / 2.0)
}

impl Painter<'_> {
    pub(crate) fn object(&mut self, object: &Object) {
        self.object_of(Stuff::Matte, object);
    }

    pub(crate) fn object_of(&mut self, stuff: Stuff, object: &Object) {
        let Object { shape, pose, size, .. } = *object;
        let rounding = match shape {
            Shape::Sphere | Shape::Cone => 0.0,
            Shape::Box | Shape::Cylinder => (size.min_element() * BEVEL_SHARE).min(WIDEST_BEVEL_M),
        };
        let color = Color::srgb(object.color);
        let mut solid = Instance { rounding, ..Instance::new(pose.scaled(size), color) };

        if let Some(highlight) = object.highlight {
            let (glow, weight) =
                (highlight.color(), if highlight == Highlight::Hovered { 0.8 } else { 1.2 });
            solid.glow = color.mix(glow, 0.3).times(0.14);
            let width = self.viewer.distance(pose.position).max(0.6) * OUTLINE_RADIANS * weight;
            let hull = pose.scaled(size + 2.0 * width);
            let rounding = if rounding > 0.0 { rounding + width * 0.6 } else { 0.0 };
            let outline = Instance { glow, rounding, ..Instance::new(hull, Color::BLACK) };
            // It would show through glass.
            if stuff == Stuff::Glass {
                self.corners(pose, size, highlight)
            } else {
                self.batches.add(&self.look.objects.outlines[shape as usize], outline);
            }
        }
        self.batches.add(&self.look.objects.solids[stuff as usize][shape as usize], solid);
    }
}
