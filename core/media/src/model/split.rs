//! Divides a model's triangles into a tree of neighbourhoods, or of materials.

use std::ops::{Range, RangeInclusive};

use foldhash::{HashMap, HashSet};
use glam::Vec3;

use super::{Bounds, Palette, Soup};

/// With three vertices of its own for each, a leaf's mesh is 1.6 MB.
pub(super) const LEAF_TRIANGLES: usize = 12_000;
/// Each group takes a draw.
const LEAF_GROUPS: usize = 12;
const CHILDREN: usize = 4;
/// Cutting space cuts every group into many draws. So a model with this many groups, and light
/// enough to be drawn nearly whole, is divided by group first. With more it couldn't be drawn that
/// way either, and with fewer there is little to gain.
const SORTED_GROUPS: RangeInclusive<usize> = 4..=80;
const SORTED_TRIANGLES: usize = 1_500_000;

/// A triangle, and the place that decides which chunks hold it.
#[derive(Clone, Copy)]
pub(super) struct Item {
    home: Vec3,
    pub(super) triangle: u32,
}

pub(super) struct Cell {
    pub(super) items: Range<usize>,
    pub(super) children: Vec<Cell>,
}

/// The first and last items that touch a position.
pub(super) type Span = [u32; 2];

pub(super) struct Split {
    pub(super) items: Vec<Item>,
    pub(super) root: Cell,
    /// For each vertex, a number that it shares with all others at its position.
    places: Vec<u32>,
    spans: Vec<Span>,
}

impl Split {
    pub(super) fn new(soup: &Soup, palette: &Palette) -> Self {
        let (places, count) = places(soup);
        let mut items = items(soup, &places, count);
        let group =
            |item: &Item| palette.coat(soup.triangles[item.triangle as usize].material).group;
        let is_sorted =
            items.len() <= SORTED_TRIANGLES && SORTED_GROUPS.contains(&groups(&items, &group));
        let root = if is_sorted {
            items.sort_by_cached_key(group);
            divide_sorted(&mut items, 0, &group)
        } else {
            divide(&mut items, 0, &group)
        };
        let mut spans = vec![[u32::MAX, 0]; count];
        for (at, item) in (0..).zip(&items) {
            for corner in soup.triangles[item.triangle as usize].corners {
                let span = &mut spans[places[corner as usize] as usize];
                *span = [span[0].min(at), at];
            }
        }
        Self { items, root, places, spans }
    }

    pub(super) fn span(&self, vertex: u32) -> Span {
        self.spans[self.places[vertex as usize] as usize]
    }
}

fn places(soup: &Soup) -> (Vec<u32>, usize) {
    let mut seen = HashMap::with_capacity_and_hasher(soup.vertices.len(), Default::default());
    let places = soup.vertices.iter().map(|vertex| {
        let next = seen.len() as u32;
        *seen.entry(bytemuck::cast::<_, [u32; 3]>(vertex.position)).or_insert(next)
    });
    (places.collect(), seen.len())
}

/// A small connected piece has one home for all its triangles. It then lies whole in one chunk,
/// where it has no border to hold it back from being simplified.
fn items(soup: &Soup, places: &[u32], count: usize) -> Vec<Item> {
    let mut leaders: Vec<u32> = (0..count as u32).collect();
    let leader = |leaders: &mut [u32], vertex: u32| {
        let mut at = places[vertex as usize] as usize;
        while leaders[at] as usize != at {
            leaders[at] = leaders[leaders[at] as usize];
            at = leaders[at] as usize;
        }
        at
    };
    for triangle in &soup.triangles {
        let [a, b, c] = triangle.corners;
        let (a, b, c) = (leader(&mut leaders, a), leader(&mut leaders, b), leader(&mut leaders, c));
        let least = a.min(b).min(c) as u32;
        (leaders[a], leaders[b], leaders[c]) = (least, least, least);
    }
    let mut pieces = vec![(0_u32, Vec3::ZERO); count];
    let mut items = Vec::with_capacity(soup.triangles.len());
    for (triangle, it) in (0..).zip(&soup.triangles) {
        let [a, b, c] = it.corners;
        let home = (soup.position(a) + soup.position(b) + soup.position(c)) / 3.0;
        let (size, centre) = &mut pieces[leader(&mut leaders, a)];
        *size += 1;
        *centre += (home - *centre) / *size as f32;
        items.push(Item { home, triangle });
    }
    for (item, triangle) in items.iter_mut().zip(&soup.triangles) {
        let (size, centre) = pieces[leader(&mut leaders, triangle.corners[0])];
        if size as usize <= LEAF_TRIANGLES / 4 {
            item.home = centre;
        }
    }
    items
}

fn groups(items: &[Item], group: &impl Fn(&Item) -> u32) -> usize {
    let mut groups = HashSet::default();
    items.iter().for_each(|item| _ = groups.insert(group(item)));
    groups.len()
}

/// Between groups, which are in order, until each is alone or they fit in a leaf.
fn divide_sorted(items: &mut [Item], first: usize, group: &impl Fn(&Item) -> u32) -> Cell {
    let runs: Vec<_> = items.chunk_by(|a, b| group(a) == group(b)).map(<[_]>::len).collect();
    if runs.len() == 1 || (items.len() <= LEAF_TRIANGLES && runs.len() <= LEAF_GROUPS) {
        return divide(items, first, group);
    }
    let share = items.len() / items.len().div_ceil(LEAF_TRIANGLES).clamp(2, CHILDREN);
    let (mut children, mut start, mut end) = (Vec::new(), 0, 0);
    for run in runs {
        if end > start && end - start + run > share {
            children.push(divide_sorted(&mut items[start..end], first + start, group));
            start = end;
        }
        end += run;
    }
    children.push(divide_sorted(&mut items[start..], first + start, group));
    Cell { items: first..first + items.len(), children }
}

fn divide(items: &mut [Item], first: usize, group: &impl Fn(&Item) -> u32) -> Cell {
    let range = first..first + items.len();
    let count = if items.len() > LEAF_TRIANGLES {
        // Fewer children near the root keep the leaves full. A cut may stray from its place, so
        // they aren't planned to be quite full.
        let mut capacity = LEAF_TRIANGLES * 7 / 8;
        while capacity * CHILDREN < items.len() {
            capacity *= CHILDREN;
        }
        items.len().div_ceil(capacity)
    } else if groups(items, group) > LEAF_GROUPS {
        CHILDREN
    } else {
        // The file's order suits the vertex cache, and is the one that blending was made for.
        items.sort_unstable_by_key(|item| item.triangle);
        return Cell { items: range, children: Vec::new() };
    };
    let mut children = Vec::new();
    cut(items, first, count, &mut |items, first| children.push(divide(items, first, group)));
    Cell { items: range, children }
}

/// Cuts across the longest side, until there are `count` shares of about the same size.
fn cut(items: &mut [Item], first: usize, count: usize, emit: &mut dyn FnMut(&mut [Item], usize)) {
    if count == 1 {
        return emit(items, first);
    }
    let axis = Bounds::of(items.iter().map(|item| item.home)).size().max_position();
    let mut middle = items.len() * (count / 2) / count;
    items.select_nth_unstable_by(middle, |a, b| a.home[axis].total_cmp(&b.home[axis]));
    // Things stand in rows, so many share the middle's coordinate. Sort those, to part them whole.
    let pivot = items[middle].home[axis];
    let start = move_to_front(&mut items[..middle], |item| item.home[axis] < pivot);
    let end = middle + move_to_front(&mut items[middle..], |item| item.home[axis] == pivot);
    let key = |item: &Item| [item.home[(axis + 1) % 3], item.home[(axis + 2) % 3]];
    items[start..end].sort_unstable_by(|a, b| {
        let (a, b) = (key(a), key(b));
        a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1]))
    });
    let home = items[middle].home;
    let before = items[start..middle].iter().rev().take_while(|it| it.home == home).count();
    let after = items[middle..end].iter().take_while(|it| it.home == home).count();
    if before.min(after) < middle / 4 {
        middle = if before <= after { middle - before } else { middle + after };
    }
    let (low, high) = items.split_at_mut(middle);
    cut(low, first, count / 2, emit);
    cut(high, first + middle, count - count / 2, emit);
}

/// Gives how many there are.
pub(super) fn move_to_front<T>(items: &mut [T], is_wanted: impl Fn(&T) -> bool) -> usize {
    let mut count = 0;
    for at in 0..items.len() {
        if is_wanted(&items[at]) {
            items.swap(count, at);
            count += 1;
        }
    }
    count
}
