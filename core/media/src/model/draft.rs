//! A chunk's triangles while they can still be merged and simplified.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::Vec3;
use tulgey_scene::{Binding, Mesh, Vertex};

use super::split::{Item, Span, Split};
use super::{Bounds, Palette, Part, STILL, Soup};

/// Losing a surface's texture counts like moving it by this share of its width.
const FLATTENING_ERROR: f32 = 1.0 / 32.0;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub(super) vertex: Vertex,
    pub(super) binding: Binding,
    pub(super) group: u32,
    pub(super) span: Span,
}

/// A triangle belongs to the group of its first corner.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) corners: Vec<Corner>,
    pub(super) indices: Vec<u32>,
}

/// How far a chunk strays from the file, and where.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flaw {
    pub(super) size: f32,
    pub(super) bounds: Bounds,
}

impl Flaw {
    pub(super) const NONE: Self = Self { size: 0.0, bounds: Bounds::EMPTY };

    pub(super) fn union(self, other: Self) -> Self {
        Self { size: self.size.max(other.size), bounds: self.bounds.union(other.bounds) }
    }
}

impl Draft {
    pub(super) fn leaf(items: &[Item], soup: &Soup, split: &Split, palette: &Palette) -> Self {
        let mut draft = Self::default();
        let mut seen = HashMap::with_capacity_and_hasher(items.len(), Default::default());
        for item in items {
            let triangle = soup.triangles[item.triangle as usize];
            let coat = palette.coat(triangle.material);
            for index in triangle.corners {
                let key = u64::from(index) << 32 | u64::from(triangle.material);
                draft.indices.push(*seen.entry(key).or_insert_with(|| {
                    draft.corners.push(Corner {
                        vertex: coat.on(soup.vertices[index as usize]),
                        binding: soup.bindings.get(index as usize).copied().unwrap_or(STILL),
                        group: coat.group,
                        span: split.span(index),
                    });
                    draft.corners.len() as u32 - 1
                }));
            }
        }
        draft
    }

    pub(super) fn triangles(&self) -> usize {
        self.indices.len() / 3
    }

    pub(super) fn append(&mut self, other: Self) {
        let first = self.corners.len() as u32;
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self.corners.extend(other.corners);
    }

    /// Joins the corners that are alike, and drops those that no triangle uses.
    pub(super) fn weld(&mut self) {
        let mut seen = HashMap::with_capacity_and_hasher(self.corners.len(), Default::default());
        let mut moved = vec![u32::MAX; self.corners.len()];
        let mut corners = Vec::new();
        for index in &mut self.indices {
            let at = *index as usize;
            if moved[at] == u32::MAX {
                let corner = &self.corners[at];
                let (vertex, binding) = (&corner.vertex, &corner.binding);
                let key = (bytemuck::bytes_of(vertex), bytemuck::bytes_of(binding), corner.group);
                moved[at] = *seen.entry(key).or_insert_with(|| {
                    corners.push(*corner);
                    corners.len() as u32 - 1
                });
            }
            *index = moved[at];
        }
        self.corners = corners;
    }

    /// Each group's share of the indices.
    fn by_group(&self) -> BTreeMap<u32, Vec<u32>> {
        let mut groups = BTreeMap::<u32, Vec<u32>>::new();
        let group = |triangle: &[u32; 3]| self.corners[triangle[0] as usize].group;
        for run in self.indices.as_chunks().0.chunk_by(|a, b| group(a) == group(b)) {
            groups.entry(group(&run[0])).or_default().extend(run.as_flattened());
        }
        groups
    }

    /// Gives the smallest surfaces their average colour, until few enough groups are left.
    pub(super) fn flatten(&mut self, max_groups: usize, palette: &Palette) -> Flaw {
        let groups = self.by_group();
        if groups.len() <= max_groups {
            return Flaw::NONE;
        }
        let position = |index: u32| Vec3::from(self.corners[index as usize].vertex.position);
        let area = |&[a, b, c]: &[u32; 3]| {
            (position(b) - position(a)).cross(position(c) - position(a)).length() / 2.0
        };
        let area = |indices: &[u32]| indices.as_chunks().0.iter().map(area).sum::<f32>();
        let mut areas: Vec<_> = groups.iter().map(|(&group, it)| (area(it), group)).collect();
        areas.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut left: foldhash::HashSet<u32> = groups.into_keys().collect();
        let mut flaw = Flaw::NONE;
        for (area, group) in areas {
            if let (true, Some(coat)) = (left.len() > max_groups, palette.group(group).flattened) {
                left.remove(&group);
                left.insert(coat.group);
                flaw.size = area.sqrt() * FLATTENING_ERROR;
            }
        }
        for corner in self.corners.iter_mut().filter(|corner| !left.contains(&corner.group)) {
            if let Some(coat) = palette.group(corner.group).flattened {
                (corner.vertex, corner.group) = (coat.on(corner.vertex), coat.group);
                flaw.bounds = flaw.bounds.with(corner.vertex.position.into());
            }
        }
        flaw
    }

    /// `moving` is a box that the model's animation stays within.
    pub(super) fn parts(&self, palette: &Palette, moving: Bounds) -> Vec<Part> {
        let part = |(group, mut indices): (u32, Vec<u32>)| {
            let mut moved = vec![u32::MAX; self.corners.len()];
            let mut corners = Vec::new();
            for index in &mut indices {
                let at = *index as usize;
                if moved[at] == u32::MAX {
                    moved[at] = corners.len() as u32;
                    corners.push(&self.corners[at]);
                }
                *index = moved[at];
            }
            indices.shrink_to_fit();
            let vertices = corners.iter().map(|corner| corner.vertex).collect();
            let mesh = if corners.iter().all(|corner| corner.binding == STILL) {
                Mesh::new(vertices, indices)
            } else {
                let bindings = corners.iter().map(|corner| corner.binding).collect();
                Mesh::jointed(vertices, bindings, indices, moving.into())
            };
            Part { mesh, finish: palette.group(group).finish.clone() }
        };
        self.by_group().into_iter().map(part).collect()
    }
}
