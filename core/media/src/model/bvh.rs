//! A hierarchy of boxes that finds the few things a ray may meet.

use glam::Vec3;

use super::Bounds;
use super::split::move_to_front;

/// A leaf holds from half this many things up to this many, unless there are fewer in all.
const LEAF: usize = 16;
/// A ray looks at about a hundred boxes. Among a heap of triangles all in one place, it settles
/// for what it has met in this many, rather than hold up a frame.
const MAX_VISITS: u32 = 4000;

#[derive(Debug)]
struct Node {
    bounds: Bounds,
    /// A leaf's first place in the order. For a branch, its second child; the first follows it.
    index: u32,
    /// Zero for a branch.
    count: u32,
}

#[derive(Debug)]
pub(super) struct Bvh {
    nodes: Vec<Node>,
    order: Vec<u32>,
}

pub(super) struct Ray {
    pub(super) origin: Vec3,
    inverse: Vec3,
    /// Shortened at each hit.
    pub(super) reach: f32,
    visits: u32,
}

impl Ray {
    pub(super) fn new(origin: Vec3, direction: Vec3, reach: f32) -> Self {
        // Infinity times zero would be NaN for a ray that runs along a box's side.
        Self {
            origin,
            inverse: direction.recip().clamp(Vec3::splat(-1e20), Vec3::splat(1e20)),
            reach,
            visits: 0,
        }
    }

    /// How far along it enters the box, or infinity.
    fn entry(&self, bounds: Bounds) -> f32 {
        let low = (bounds.min - self.origin) * self.inverse;
        let high = (bounds.max - self.origin) * self.inverse;
        let near = low.min(high).max_element().max(0.0);
        if near <= low.max(high).min_element() * 1.000_01 { near } else { f32::INFINITY }
    }
}

impl Bvh {
    pub(super) fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let mut things: Vec<_> = boxes.zip(0..).collect();
        let mut bvh = Self { nodes: Vec::new(), order: Vec::new() };
        if !things.is_empty() {
            bvh.add(&mut things, 0, true);
        }
        bvh.nodes.shrink_to_fit();
        bvh.order = things.iter().map(|thing| thing.1).collect();
        bvh
    }

    fn add(&mut self, things: &mut [(Bounds, u32)], first: usize, is_root: bool) {
        let bounds = things.iter().fold(Bounds::EMPTY, |all, thing| all.union(thing.0));
        let (at, size) = (self.nodes.len(), bounds.size());
        // The margin keeps a ray that grazes a box's side from missing it.
        let margin = bounds.min.abs().max(bounds.max.abs()).max_element() * 1e-6;
        let (index, count) = (first as u32, things.len() as u32);
        self.nodes.push(Node { bounds: bounds.grown(margin), index, count });
        if things.len() <= LEAF {
            return;
        }
        // A floor among the furniture would swell every box that held it.
        let is_large = |it: &(Bounds, u32)| it.0.size().max_element() > size.max_element() / 16.0;
        let mut middle = if is_root { move_to_front(things, is_large) } else { 0 };
        if middle > 0 {
            middle = middle.max(LEAF / 2);
        }
        if middle == 0 || things.len() - middle < LEAF / 2 {
            let axis = size.max_position();
            let key = |it: &(Bounds, u32)| it.0.min[axis] + it.0.max[axis];
            middle = things.len() / 2;
            things.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
        }
        let (low, high) = things.split_at_mut(middle);
        self.add(low, first, false);
        (self.nodes[at].index, self.nodes[at].count) = (self.nodes.len() as u32, 0);
        self.add(high, first + middle, false);
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.nodes.first().map_or(Bounds::EMPTY, |root| root.bounds)
    }

    /// Offers the things near the ray, roughly nearest first.
    pub(super) fn cast(&self, ray: &mut Ray, meet: &mut impl FnMut(&mut Ray, usize)) {
        if let Some(root) = self.nodes.first() {
            self.descend(0, ray.entry(root.bounds), ray, meet);
        }
    }

    fn descend(
        &self,
        at: usize,
        entry: f32,
        ray: &mut Ray,
        meet: &mut impl FnMut(&mut Ray, usize),
    ) {
        if entry > ray.reach || entry == f32::INFINITY || ray.visits == MAX_VISITS {
            return;
        }
        ray.visits += 1;
        let (index, count) = (self.nodes[at].index as usize, self.nodes[at].count as usize);
        if count > 0 {
            return self.order[index..][..count].iter().for_each(|&it| meet(ray, it as usize));
        }
        let [mut near, mut far] = [at + 1, index].map(|it| (it, ray.entry(self.nodes[it].bounds)));
        if far.1 < near.1 {
            (near, far) = (far, near);
        }
        self.descend(near.0, near.1, ray, meet);
        self.descend(far.0, far.1, ray, meet);
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.order[..])
    }

    pub(super) fn most_bytes(things: usize) -> usize {
        (4 * things / LEAF + 1) * size_of::<Node>() + things * size_of::<u32>()
    }
}
