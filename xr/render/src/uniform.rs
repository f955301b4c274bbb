//! The data that shaders read, laid out as in shaders/common.wgsl.

use std::f64::consts::PI;
use std::mem::offset_of;

use ash::vk::Format;
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Affine3A, Mat4, Vec4};
use tulgey_scene::{Binding, Color, FinishData, Instance, Lamp, Opacity, Space, Vertex};

use crate::camera::Camera;
use crate::shadows::SunView;

/// Time wraps here to stay exact in an `f32`. The shaders' waves all repeat in this period.
const TIME_PERIOD_S: f64 = 200.0 * PI;

type Matrix = [f32; 16];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct View {
    clip_from_space: [Matrix; 2],
    ray_from_clip: [Matrix; 2],
    eye: [[f32; 4]; 2],
    fixed_from_space: Matrix,
    moving_from_space: Matrix,
    clip_plane: [f32; 4],
    toward_sun: [f32; 3],
    time: f32,
    sun: [f32; 3],
    soft_shadows: u32,
    from_above: [f32; 3],
    fixed_texel_m: f32,
    from_below: [f32; 3],
    moving_texel_m: f32,
    zenith: [f32; 3],
    max_sway_m: f32,
    horizon: [f32; 3],
    haze_per_m: f32,
    mirrored: u32,
    lamp_count: [u32; 3],
    /// Each one's place and range, and its colour.
    lamps: [[[f32; 4]; 2]; Lamp::MOST],
    /// Up to a multiple of 256 bytes, the strictest alignment that a device may ask for.
    padding: [[f32; 4]; 6],
}

const _: () = assert!(size_of::<View>().is_multiple_of(256));

impl View {
    /// For a pass that has no light: a shadow map or the overlay.
    pub(crate) fn unlit(clip_from_space: Mat4) -> Self {
        Self {
            clip_from_space: [clip_from_space.to_cols_array(); 2],
            clip_plane: Vec4::W.into(),
            ..Self::zeroed()
        }
    }

    pub(crate) fn lit(
        camera: &Camera,
        Space { light, lamps, .. }: &Space,
        [fixed, moving]: &[SunView; 2],
        time_s: f64,
        soft_shadows: bool,
    ) -> Self {
        Self {
            clip_from_space: camera.eyes.map(|eye| eye.clip_from_space.to_cols_array()),
            ray_from_clip: camera.eyes.map(|eye| eye.ray_from_clip.to_cols_array()),
            eye: camera.eyes.map(|eye| eye.position.extend(eye.is_clipped.into()).into()),
            fixed_from_space: fixed.map_from_space().to_cols_array(),
            moving_from_space: moving.map_from_space().to_cols_array(),
            clip_plane: camera.clip.into(),
            toward_sun: light.toward_sun.normalize_or(glam::Vec3::Y).into(),
            time: time_s.rem_euclid(TIME_PERIOD_S) as f32,
            sun: rgb(light.sun),
            soft_shadows: soft_shadows.into(),
            from_above: rgb(light.from_above),
            fixed_texel_m: fixed.texel_m,
            from_below: rgb(light.from_below),
            moving_texel_m: moving.texel_m,
            zenith: rgb(light.zenith),
            max_sway_m: Vertex::MAX_SWAY_M,
            horizon: rgb(light.horizon),
            haze_per_m: light.haze_m.recip(),
            mirrored: camera.mirrored.into(),
            lamp_count: [lamps.len().min(Lamp::MOST) as u32, 0, 0],
            lamps: std::array::from_fn(|index| {
                let packed = |it: &Lamp| [it.at.extend(it.range_m).into(), it.color.to_array()];
                lamps.get(index).map(packed).unwrap_or_default()
            }),
            padding: Zeroable::zeroed(),
        }
    }
}

fn rgb(color: Color) -> [f32; 3] {
    [color.r, color.g, color.b]
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PackedInstance {
    rows: Rows,
    color: [f32; 4],
    glow: [f32; 3],
    rounding: f32,
    region: [f32; 4],
}

pub(crate) type Rows = [[f32; 4]; 3];

pub(crate) fn rows(transform: &Affine3A) -> Rows {
    let [x, y, z, w] = transform.to_cols_array_2d();
    [0, 1, 2].map(|row| [x[row], y[row], z[row], w[row]])
}

impl PackedInstance {
    /// A finish has no rounding or region, so its joints and its section go in their places.
    /// `joints_at` is where its space's joints begin, if its mesh has any.
    pub(crate) fn finished(instance: &Instance, joints_at: Option<u32>) -> Self {
        let rounding = joints_at.map_or(-1.0, |at| (at + instance.first_joint) as f32);
        Self { rounding, region: instance.kept.into(), ..instance.into() }
    }
}

impl From<&Instance> for PackedInstance {
    fn from(instance: &Instance) -> Self {
        Self {
            rows: rows(&instance.space_from_model),
            color: instance.color.to_array(),
            glow: rgb(instance.glow),
            rounding: instance.rounding,
            region: instance.region,
        }
    }
}

/// As in shaders/finish.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PackedFinish {
    color: [f32; 4],
    emission: [f32; 3],
    cutoff: f32,
    metal: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    rows: [[[f32; 4]; 2]; FinishData::MAPS],
    flags: [u32; 4],
}

impl From<&FinishData> for PackedFinish {
    fn from(finish: &FinishData) -> Self {
        let maps = finish.maps();
        let flags = maps.map(|map| map.is_some()).into_iter();
        let flags = flags.chain([finish.is_unlit, finish.is_two_sided]);
        Self {
            color: finish.color.to_array(),
            emission: rgb(finish.emission),
            cutoff: if let Opacity::Cutoff(least) = finish.opacity { least } else { 0.0 },
            metal: finish.metal,
            roughness: finish.roughness,
            normal_scale: finish.normal_scale,
            occlusion_strength: finish.occlusion_strength,
            rows: maps.map(|map| {
                let [u, v, w] =
                    map.map_or(Affine2::IDENTITY, |it| it.texture_from_uv).to_cols_array_2d();
                [0, 1].map(|row| [u[row], v[row], w[row], 0.0])
            }),
            flags: [(0..).zip(flags).map(|(bit, is_set)| u32::from(is_set) << bit).sum(), 0, 0, 0],
        }
    }
}

/// The binding, format and offset of each of the shaders' inputs, by location.
pub(crate) const ATTRIBUTES: [(u32, Format, usize); 13] = [
    (0, Format::R32G32B32_SFLOAT, offset_of!(Vertex, position)),
    (0, Format::R32G32B32_SFLOAT, offset_of!(Vertex, normal)),
    (0, Format::R32G32_SFLOAT, offset_of!(Vertex, uv)),
    (0, Format::R8G8B8A8_UNORM, offset_of!(Vertex, color)),
    (0, Format::R8G8B8A8_SNORM, offset_of!(Vertex, inset)),
    (1, Format::R32G32B32A32_SFLOAT, offset_of!(PackedInstance, rows)),
    (1, Format::R32G32B32A32_SFLOAT, offset_of!(PackedInstance, rows) + 16),
    (1, Format::R32G32B32A32_SFLOAT, offset_of!(PackedInstance, rows) + 32),
    (1, Format::R32G32B32A32_SFLOAT, offset_of!(PackedInstance, color)),
    (1, Format::R32G32B32A32_SFLOAT, offset_of!(PackedInstance, glow)),
    (1, Format::R32G32B32A32_SFLOAT, offset_of!(PackedInstance, region)),
    (2, Format::R16G16B16A16_UINT, offset_of!(Binding, joints)),
    (2, Format::R8G8B8A8_UNORM, offset_of!(Binding, weights)),
];
