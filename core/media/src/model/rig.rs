//! Animation: bones that follow tracks, and the joints that they carry.

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};
use tulgey_scene::Binding;

pub const MAX_JOINTS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Easing {
    Step,
    Linear,
    /// Each key has three values: the slope on arriving, the value, and the slope on leaving.
    Cubic,
}

#[derive(Clone, Debug)]
pub(crate) struct Track {
    /// At least one, finite and in order.
    pub(crate) times_s: Vec<f32>,
    pub(crate) values: Vec<Vec4>,
    pub(crate) easing: Easing,
}

fn rotation(value: Vec4) -> Quat {
    value.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

impl Track {
    fn at(&self, time_s: f32, is_rotation: bool) -> Vec4 {
        let value = |key: usize| match self.easing {
            Easing::Cubic => self.values[3 * key + 1],
            Easing::Step | Easing::Linear => self.values[key],
        };
        let next = self.times_s.partition_point(|&it| it <= time_s);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times_s.len() {
            return value(key);
        }
        let span_s = self.times_s[next] - self.times_s[key];
        let t = (time_s - self.times_s[key]) / span_s;
        let (from, to) = (value(key), value(next));
        match self.easing {
            Easing::Step => from,
            Easing::Linear if is_rotation => rotation(from).slerp(rotation(to), t).into(),
            Easing::Linear => from.lerp(to, t),
            Easing::Cubic => {
                let (leaving, arriving) = (self.values[3 * key + 2], self.values[3 * next]);
                from.lerp(to, t * t * (3.0 - 2.0 * t))
                    + (leaving * (1.0 - t) - arriving * t) * t * (1.0 - t) * span_s
            }
        }
    }
}

/// Where a bone is in its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Local {
    /// It may shear, and no track moves it.
    Matrix(Affine3A),
    /// Translation, rotation and scale.
    Parts([Vec4; 3]),
}

impl Local {
    pub(crate) fn parent_from_bone(self) -> Affine3A {
        match self {
            Self::Matrix(matrix) => matrix,
            Self::Parts([shift, turn, scale]) => Affine3A::from_scale_rotation_translation(
                scale.truncate(),
                rotation(turn),
                shift.truncate(),
            ),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Bone {
    /// It comes earlier in the rig.
    pub(crate) parent: Option<usize>,
    pub(crate) rest: Local,
    /// In the order of [`Local::Parts`].
    pub(crate) tracks: [Option<Track>; 3],
}

#[derive(Debug)]
pub(crate) struct Joint {
    pub(crate) bone: Option<usize>,
    pub(crate) bone_from_vertex: Affine3A,
}

#[derive(Debug)]
pub(crate) struct Rig {
    pub(crate) bones: Vec<Bone>,
    pub(crate) joints: Vec<Joint>,
    /// More than zero.
    pub(crate) duration_s: f32,
}

impl Rig {
    /// Appends the joints at a time, or at rest.
    pub(super) fn pose(&self, time_s: Option<f32>, out: &mut Vec<Affine3A>) {
        // The bones borrow the end of `out`, so that a frame allocates nothing.
        let first = out.len();
        for bone in &self.bones {
            let mut local = bone.rest;
            if let (Local::Parts(parts), Some(time_s)) = (&mut local, time_s) {
                for (at, track) in bone.tracks.iter().enumerate() {
                    parts[at] = track.as_ref().map_or(parts[at], |it| it.at(time_s, at == 1));
                }
            }
            let local = local.parent_from_bone();
            out.push(bone.parent.map_or(local, |parent| out[first + parent] * local));
        }
        for joint in &self.joints {
            let moved = joint.bone.map(|bone| out[first + bone] * joint.bone_from_vertex);
            out.push(moved.filter(Affine3A::is_finite).unwrap_or(Affine3A::IDENTITY));
        }
        out.drain(first..first + self.bones.len());
    }

    pub(super) fn memory_bytes(&self) -> usize {
        let tracks = self.bones.iter().flat_map(|bone| bone.tracks.iter().flatten());
        let keys = tracks.map(|it| size_of_val(&it.times_s[..]) + size_of_val(&it.values[..]));
        size_of_val(&self.bones[..]) + size_of_val(&self.joints[..]) + keys.sum::<usize>()
    }
}

/// What a vertex with this binding is moved by.
pub(crate) fn blended(joints: &[Affine3A], binding: Binding) -> Affine3A {
    let (mut matrix3, mut translation) = (Mat3A::ZERO, Vec3A::ZERO);
    for (joint, weight) in binding.joints.into_iter().zip(binding.weights) {
        let (joint, weight) = (joints[usize::from(joint)], f32::from(weight) / 255.0);
        matrix3 += joint.matrix3 * weight;
        translation += joint.translation * weight;
    }
    Affine3A { matrix3, translation }
}
