//! The tree of chunks: building it from the leaves up, and trimming it to fit memory.

use std::panic::resume_unwind;
use std::thread;

use glam::{Affine3A, Vec3};
use tulgey_scene::{Finish, Mesh, Vertex};

use super::draft::{Draft, Flaw};
use super::simplify::simplify;
use super::split::{Cell, LEAF_TRIANGLES, Split};
use super::{Bounds, Collider, Palette, Soup, blended};

/// The most draws that a chunk with children takes, unless all its parts are already plain.
const COARSE_PARTS: usize = 8;
/// A root is made about this light, so that a room full of models fits the budget.
const ROOT_TRIANGLES: usize = 2000;
const ROOT_PARTS: usize = 3;
/// A lighter model is ready in a second or two, and leaves the other cores to the frame.
const TRIANGLES_FOR_ONE_CORE: usize = 1_000_000;
const MOST_CORES: usize = 4;

/// One draw.
#[derive(Clone, Debug)]
pub struct Part {
    pub mesh: Mesh,
    pub finish: Finish,
}

impl Part {
    pub(super) fn posed(&self, joints: &[Affine3A]) -> Self {
        let mesh = self.mesh.data();
        if mesh.bindings.is_empty() || joints.is_empty() {
            return self.clone();
        }
        let vertices = mesh.vertices.iter().zip(&mesh.bindings).map(|(vertex, binding)| {
            let moved = blended(joints, *binding);
            let position = moved.transform_point3(vertex.position.into());
            let normal = moved.matrix3.inverse().transpose() * Vec3::from(vertex.normal);
            let posed = Vertex {
                position: position.into(),
                normal: normal.normalize_or_zero().into(),
                ..*vertex
            };
            if position.is_finite() { posed } else { *vertex }
        });
        Self {
            mesh: Mesh::new(vertices.collect(), mesh.indices.clone()),
            finish: self.finish.clone(),
        }
    }
}

/// A neighbourhood of a model, at one level of detail.
#[derive(Debug)]
pub struct Chunk {
    parts: Vec<Part>,
    pub(super) triangles: usize,
    /// At least as large as any child's.
    pub(super) flaw: Flaw,
    pub(super) children: Vec<Chunk>,
}

struct Builder<'a> {
    soup: &'a Soup,
    palette: &'a Palette,
    split: Split,
    moving: Bounds,
}

pub(super) fn tree(soup: &Soup, palette: &Palette) -> Chunk {
    let split = Split::new(soup, palette);
    let builder = Builder { soup, palette, split, moving: soup.moving_bounds() };
    let cell = &builder.split.root;
    let cores = thread::available_parallelism().map_or(1, usize::from).min(MOST_CORES);
    let cores = if cell.items.len() > TRIANGLES_FOR_ONE_CORE { cores } else { 1 };
    let (mut root, mut draft) = builder.build(cell, cores);
    // Simplifying may stall, so the count of tries is fixed.
    for _ in 0..2 {
        if root.triangles > 2 * ROOT_TRIANGLES || root.parts.len() > ROOT_PARTS {
            let triangles = (root.triangles / 4).max(ROOT_TRIANGLES);
            let mut coarser = builder.parent(vec![root], &mut draft, cell, triangles, ROOT_PARTS);
            let finer = &coarser.children[0];
            let is_lighter = coarser.triangles < finer.triangles * 3 / 4
                || coarser.parts.len() < finer.parts.len();
            if coarser.triangles == 0 || !is_lighter {
                return coarser.children.remove(0);
            }
            root = coarser;
        }
    }
    root
}

impl Builder<'_> {
    fn build(&self, cell: &Cell, cores: usize) -> (Chunk, Draft) {
        if cell.children.is_empty() {
            let items = &self.split.items[cell.items.clone()];
            let mut draft = Draft::leaf(items, self.soup, &self.split, self.palette);
            draft.weld();
            return (self.chunk(&draft, Flaw::NONE, Vec::new()), draft);
        }
        let (mut children, mut draft) = (Vec::new(), Draft::default());
        for (chunk, part) in self.build_all(&cell.children, cores) {
            children.push(chunk);
            draft.append(part);
        }
        let triangles = (draft.triangles() / 3).clamp(LEAF_TRIANGLES / 2, LEAF_TRIANGLES);
        (self.parent(children, &mut draft, cell, triangles, COARSE_PARTS), draft)
    }

    fn build_all(&self, cells: &[Cell], cores: usize) -> Vec<(Chunk, Draft)> {
        if cores < 2 || cells.len() < 2 {
            return cells.iter().map(|cell| self.build(cell, cores)).collect();
        }
        let (first, second) = cells.split_at(cells.len() / 2);
        thread::scope(|scope| {
            let other = scope.spawn(|| self.build_all(second, cores / 2));
            let mut all = self.build_all(first, cores - cores / 2);
            all.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
            all
        })
    }

    fn parent(
        &self,
        children: Vec<Chunk>,
        draft: &mut Draft,
        cell: &Cell,
        triangles: usize,
        parts: usize,
    ) -> Chunk {
        let flattened = draft.flatten(parts, self.palette);
        draft.weld();
        let own = simplify(draft, triangles, &cell.items, self.palette).union(flattened);
        draft.weld();
        let inherited = children.iter().map(|child| child.flaw).fold(Flaw::NONE, Flaw::union);
        // Errors of different levels seldom point the same way.
        let flaw = Flaw { size: own.size.hypot(inherited.size), ..own.union(inherited) };
        self.chunk(draft, flaw, children)
    }

    fn chunk(&self, draft: &Draft, flaw: Flaw, children: Vec<Chunk>) -> Chunk {
        let parts = draft.parts(self.palette, self.moving);
        Chunk { parts, triangles: draft.triangles(), flaw, children }
    }
}

impl Chunk {
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Visits this and all below it, except the children of those for which `visit` says no.
    fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self) -> bool) {
        if visit(self) {
            self.children.iter().for_each(|child| child.walk(visit));
        }
    }

    pub(super) fn finest(&self) -> Vec<&Self> {
        let mut finest = Vec::new();
        self.walk(&mut |chunk| {
            finest.extend(chunk.children.is_empty().then_some(chunk));
            true
        });
        finest
    }

    fn own_bytes(&self) -> usize {
        let bytes = |part: &Part| {
            let mesh = part.mesh.data();
            size_of_val(&mesh.vertices[..])
                + size_of_val(&mesh.bindings[..])
                + size_of_val(&mesh.indices[..])
                + size_of_val(mesh)
        };
        size_of::<Self>() + self.parts.iter().map(bytes).sum::<usize>()
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.own_bytes() + self.children.iter().map(Self::memory_bytes).sum::<usize>()
    }

    /// Drops the levels that add least, until the rest and a collider fit. Says if any went.
    pub(super) fn fit(&mut self, max_bytes: usize) -> bool {
        let bytes_at = |tolerance: f32| {
            let mut bytes = 0;
            self.walk(&mut |chunk| {
                let is_finest = chunk.children.is_empty() || chunk.flaw.size <= tolerance;
                bytes +=
                    chunk.own_bytes() + if is_finest { Collider::most_bytes(chunk) } else { 0 };
                !is_finest
            });
            bytes
        };
        if bytes_at(-1.0) <= max_bytes {
            return false;
        }
        let mut sizes = Vec::new();
        self.walk(&mut |chunk| {
            sizes.push(chunk.flaw.size);
            true
        });
        sizes.sort_by(f32::total_cmp);
        let enough = sizes.partition_point(|&size| bytes_at(size) > max_bytes);
        self.trim(sizes.get(enough).copied().unwrap_or(f32::INFINITY));
        true
    }

    fn trim(&mut self, tolerance: f32) {
        if self.flaw.size <= tolerance {
            self.children = Vec::new();
        }
        self.children.iter_mut().for_each(|child| child.trim(tolerance));
    }
}
