//! Meshes and textures: immutable, shared, and cheap to clone.
//!
//! A renderer uploads one when it first draws it, and frees its copy after the last clone is gone.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// Names one mesh or texture for the life of the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AssetId(u64);

/// A shared handle. Two are equal when one is a clone of the other.
#[derive(Debug)]
pub struct Asset<T> {
    id: AssetId,
    shared: Arc<Shared<T>>,
}

#[derive(Debug)]
struct Shared<T> {
    data: T,
    whole_copies: AtomicU32,
}

/// Stands for a renderer's copy of an asset, and doesn't keep the asset alive.
#[derive(Debug)]
pub struct AssetCopy<T> {
    of: Weak<Shared<T>>,
    is_whole: bool,
}

impl<T> AssetCopy<T> {
    /// Whether every handle to the asset has been dropped.
    pub fn is_dropped(&self) -> bool {
        self.of.strong_count() == 0
    }

    /// All of it has been uploaded.
    pub fn complete(&mut self) {
        if let (false, Some(shared)) = (self.is_whole, self.of.upgrade()) {
            shared.whole_copies.fetch_add(1, Ordering::Relaxed);
            self.is_whole = true;
        }
    }
}

impl<T> Drop for AssetCopy<T> {
    fn drop(&mut self) {
        if let (true, Some(shared)) = (self.is_whole, self.of.upgrade()) {
            shared.whole_copies.fetch_sub(1, Ordering::Relaxed);
        }
    }
}

impl<T> Asset<T> {
    pub(crate) fn share(data: T) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let shared = Arc::new(Shared { data, whole_copies: AtomicU32::new(0) });
        Self { id: AssetId(NEXT.fetch_add(1, Ordering::Relaxed)), shared }
    }

    pub fn id(&self) -> AssetId {
        self.id
    }

    pub fn data(&self) -> &T {
        &self.shared.data
    }

    pub fn copy(&self) -> AssetCopy<T> {
        AssetCopy { of: Arc::downgrade(&self.shared), is_whole: false }
    }

    /// Whether a renderer has all of it, so that drawing it costs no upload.
    pub fn is_uploaded(&self) -> bool {
        self.shared.whole_copies.load(Ordering::Relaxed) > 0
    }
}

impl<T> Clone for Asset<T> {
    fn clone(&self) -> Self {
        Self { id: self.id, shared: Arc::clone(&self.shared) }
    }
}

impl<T> PartialEq for Asset<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    /// sRGB and opacity. It multiplies the instance's colour.
    pub color: [u8; 4],
    /// The way this vertex moves to make a bevel, with 127 for one [`Instance::rounding`]. The
    /// instance's scale doesn't apply, so a plank's edges match a cube's.
    ///
    /// [`Instance::rounding`]: crate::Instance::rounding
    pub inset: [i8; 3],
    /// How far the wind moves this vertex, with 127 for [`Vertex::MAX_SWAY_M`].
    pub sway: i8,
}

impl Vertex {
    pub const MAX_SWAY_M: f32 = 0.25;
}

/// The joints that move a vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Binding {
    /// Counted from [`Instance::first_joint`](crate::Instance::first_joint).
    pub joints: [u16; 4],
    /// They add up to 255.
    pub weights: [u8; 4],
}

#[derive(Debug)]
pub struct MeshData {
    pub vertices: Vec<Vertex>,
    /// One for each vertex, or none if the mesh is rigid.
    pub bindings: Vec<Binding>,
    pub indices: Vec<u32>,
    /// The least and greatest corners of a box round the vertices.
    pub bounds: [Vec3; 2],
}

/// Triangles whose fronts wind anticlockwise.
pub type Mesh = Asset<MeshData>;

impl Mesh {
    /// # Panics
    /// If `indices` isn't whole triangles of these vertices.
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        let points = || vertices.iter().map(|vertex| Vec3::from(vertex.position));
        let bounds = [points().reduce(Vec3::min), points().reduce(Vec3::max)];
        Self::jointed(vertices, Vec::new(), indices, bounds.map(Option::unwrap_or_default))
    }

    /// A mesh that joints move, within `bounds`. Only a [`Finish`](crate::Finish) shows the motion.
    ///
    /// # Panics
    /// As [`Mesh::new`] does, and if some vertices have a binding and others none.
    pub fn jointed(
        vertices: Vec<Vertex>,
        bindings: Vec<Binding>,
        indices: Vec<u32>,
        bounds: [Vec3; 2],
    ) -> Self {
        assert!(indices.len().is_multiple_of(3), "a mesh is made of whole triangles");
        assert!(indices.iter().all(|&i| (i as usize) < vertices.len()), "an index has no vertex");
        assert!(bindings.is_empty() || bindings.len() == vertices.len(), "a vertex has no binding");
        Self::share(MeshData { vertices, bindings, indices, bounds })
    }

    /// A white unit square round the origin that faces +z, with a texture's first row at the top.
    pub fn square() -> Self {
        let corner = |[u, v]: [f32; 2]| Vertex {
            position: [u - 0.5, 0.5 - v, 0.0],
            normal: [0.0, 0.0, 1.0],
            uv: [u, v],
            color: [255; 4],
            ..Vertex::default()
        };
        let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
        Self::new(corners.map(corner).to_vec(), vec![0, 1, 2, 0, 2, 3])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Texels {
    /// Four bytes: sRGB and opacity.
    Rgba,
    /// Four bytes that are numbers and not a colour.
    Linear,
    /// One byte: the opacity of white.
    Alpha,
}

#[derive(Debug)]
pub struct TextureData {
    pub size: [u32; 2],
    pub texels: Texels,
    /// Rows from the top, with no padding.
    pub bytes: Vec<u8>,
}

/// A picture that repeats. The renderer makes its mipmaps.
pub type Texture = Asset<TextureData>;

impl Texture {
    /// The longest side that every Vulkan device supports.
    pub const MAX_SIDE: u32 = 4096;

    /// # Panics
    /// If a side is zero or over [`Texture::MAX_SIDE`], or `bytes` doesn't fill the size exactly.
    pub fn new(size: [u32; 2], texels: Texels, bytes: Vec<u8>) -> Self {
        assert!(size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side)), "bad size {size:?}");
        let stride = match texels {
            Texels::Rgba | Texels::Linear => 4,
            Texels::Alpha => 1,
        };
        assert_eq!(bytes.len(), (size[0] * size[1] * stride) as usize, "bytes must fill the size");
        Self::share(TextureData { size, texels, bytes })
    }
}
