//! A model's own triangles, as something to point at and to stand on.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};
use tulgey_media::{Content, Model};

#[derive(Clone)]
pub(crate) struct Relief {
    content: Arc<Content>,
    pub(crate) file_from_space: Affine3A,
    /// The side of its section plane that is there.
    kept: Vec4,
}

impl Relief {
    pub(crate) fn new(content: Arc<Content>, space_from_file: Affine3A, kept: Vec4) -> Self {
        Self { content, file_from_space: space_from_file.inverse(), kept }
    }

    fn model(&self) -> Option<&Model> {
        if let Content::Model(model) = &*self.content { Some(model) } else { None }
    }

    /// How many lengths of `direction` a ray goes before it meets the model, if fewer than `limit`,
    /// and the normal on the ray's side.
    pub(crate) fn cast(&self, origin: Vec3, direction: Vec3, limit: f32) -> Option<(f32, Vec3)> {
        let (height, rate) =
            (self.kept.dot(origin.extend(1.0)), self.kept.truncate().dot(direction));
        let (start, end) = match (height >= 0.0, rate < 0.0) {
            (true, true) => (0.0, limit.min(-height / rate)),
            (true, false) => (0.0, limit),
            (false, _) if rate > 0.0 => (-height / rate, limit),
            (false, _) => return None,
        };
        let from = self.file_from_space.transform_point3(origin + direction * start);
        let along = self.file_from_space.transform_vector3(direction);
        let reach = Some((end - start) * along.length()).filter(|reach| *reach > 0.0)?;
        let hit = self.model()?.cast(from, along, reach)?;
        let normal = (self.file_from_space.matrix3.transpose() * hit.normal).normalize_or_zero();
        Some((start + hit.distance / along.length(), normal * -normal.dot(direction).signum()))
    }
}
