//! What surrounds a space's objects and never changes.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3};
use tulgey_scene::{Color, Instance, Light, Material, Model, Shadow, Space};
use tulgey_world::landscape::{LAWN_RADIUS, Landscape};

use super::horizon::Horizon;
use super::sculpt::{Sculpt, shifted};
use super::{buildings, ground, interiors, plants, sea};

/// The land is merged into the lawn and this many wedges round it: few enough to be few draws,
/// and enough for most to be culled.
const WEDGES: usize = 8;
/// Far enough for the haze to hide the floor's edge.
const FLOOR_RADIUS_M: f32 = 1000.0;
/// Behind the right shoulder of someone who has just arrived, and low enough to reach the table.
const TOWARD_SUN: Vec3 = Vec3::new(0.6, 0.52, 0.57);

/// The meshes that the land is merged into.
pub(super) struct Land([Sculpt; WEDGES + 1]);

impl Land {
    /// The mesh for whatever stands at this point.
    pub(super) fn at(&mut self, point: Vec3) -> &mut Sculpt {
        if point.x.hypot(point.z) < LAWN_RADIUS {
            return &mut self.0[WEDGES];
        }
        let turns = point.x.atan2(point.z) / TAU + 0.5;
        &mut self.0[(turns * WEDGES as f32) as usize % WEDGES]
    }
}

enum Setting {
    Island { fixed: Vec<Model>, horizon: Box<Horizon> },
    Empty { floor: Model, height: f32 },
    Indoors([Model; 2]),
}

/// A space's ground, sky and light. Make it once: an island takes some tens of milliseconds.
pub(crate) struct Scenery {
    light: Light,
    setting: Setting,
}

impl Scenery {
    pub(crate) fn island(landscape: &Landscape) -> Self {
        let mut land = Land(Default::default());
        ground::add(&mut land, landscape);
        buildings::add(&mut land, landscape);
        plants::add(&mut land, landscape);
        // The lawn comes first because it is usually nearest, and hides some of the rest.
        let land = land.0.into_iter().rev();
        let mut fixed: Vec<_> =
            land.map(|part| Model::new(part.finish(), Material::Lit, Shadow::Fixed)).collect();
        fixed.push(Model::new(sea::surface(landscape), Material::Sea, Shadow::None));

        let light = Light {
            toward_sun: TOWARD_SUN,
            sun: Color::linear(0.9, 0.74, 0.47),
            from_above: Color::linear(0.41, 0.44, 0.58),
            from_below: Color::linear(0.47, 0.41, 0.33),
            zenith: Color::hex(0x3d_93e2),
            horizon: Color::hex(0xf4_ecdc),
            haze_m: 900.0,
        };
        Self { light, setting: Setting::Island { fixed, horizon: Box::new(Horizon::new()) } }
    }

    /// An endless floor at y = 0 with a line at every metre.
    pub(crate) fn empty() -> Self {
        // Rings keep the triangles under the viewer small, and so their depth exact.
        let profile = [FLOOR_RADIUS_M, 100.0, 10.0, 0.0].map(|radius| (radius, 0.0));
        let mut floor = Sculpt::default();
        floor.lathe(Affine3A::IDENTITY, &profile, 8, Color::hex(0xc9_c5bf));
        let light = Light {
            toward_sun: Vec3::new(-0.45, 0.75, 0.5),
            sun: Color::linear(0.62, 0.59, 0.53),
            from_above: Color::linear(0.44, 0.46, 0.52),
            from_below: Color::linear(0.38, 0.37, 0.36),
            zenith: Color::hex(0x86_b0e0),
            horizon: Color::hex(0xe9_e8e6),
            haze_m: 90.0,
        };
        let floor = Model::new(floor.finish(), Material::Grid, Shadow::None);
        Self { light, setting: Setting::Empty { floor, height: 0.0 } }
    }

    /// The same round a model, with clearer air, and a floor that is clear of the model's own.
    pub(crate) fn round_model() -> Self {
        let mut scenery = Self::empty();
        scenery.light.haze_m = 450.0;
        if let Setting::Empty { height, .. } = &mut scenery.setting {
            *height = -0.03;
        }
        scenery
    }

    /// `air` is the least and the greatest corner of what the walls enclose.
    pub(crate) fn room(air: [Vec3; 2]) -> Self {
        Self::indoors(interiors::room(air))
    }

    pub(crate) fn gallery(air: [Vec3; 2]) -> Self {
        Self::indoors(interiors::gallery(air))
    }

    fn indoors(interior: interiors::Interior) -> Self {
        let parts = [(interior.shell, Shadow::None), (interior.beams, Shadow::Fixed)];
        let models = parts.map(|(it, shadow)| Model::new(it.finish(), Material::Lit, shadow));
        Self { light: interior.light, setting: Setting::Indoors(models) }
    }

    pub(crate) fn light(&self) -> Light {
        self.light
    }

    /// Sets the space's light and adds the scenery. `viewer` is the viewer's head in the space.
    pub(crate) fn draw(&self, space: &mut Space, time_s: f64, viewer: Vec3) {
        space.light = self.light;
        match &self.setting {
            Setting::Island { fixed, horizon } => {
                for model in fixed {
                    space.batches.add(model, Instance::new(Affine3A::IDENTITY, Color::WHITE));
                }
                horizon.draw(&mut space.batches, time_s);
            }
            Setting::Indoors(models) => {
                models.iter().for_each(|it| {
                    space.batches.add(it, Instance::new(Affine3A::IDENTITY, Color::WHITE))
                });
            }
            Setting::Empty { floor, height } => {
                let under_viewer = shifted(viewer.round().with_y(*height));
                space.batches.add(floor, Instance::new(under_viewer, Color::WHITE));
            }
        }
    }
}
