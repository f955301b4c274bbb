//! Takes triangles out of a chunk, while its border stays as its neighbours expect it.

use std::ops::Range;

use foldhash::HashMap;
use optimesh::simplifier::{
    Attributes, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_PERMISSIVE, SIMPLIFY_PRUNE, SIMPLIFY_VERTEX_LOCK,
    SIMPLIFY_VERTEX_PROTECT, SimplifyTarget, VertexData, simplify_sloppy, simplify_with_attributes,
};

use super::draft::{Corner, Draft, Flaw};
use super::split::LEAF_TRIANGLES;
use super::{Bounds, Palette};

/// Of the normal, the texture coordinates and the colour. A change of 1 across a triangle counts
/// like moving it by this share of its width.
const WEIGHTS: [f32; 8] = [0.25, 0.25, 0.25, 0.5, 0.5, 0.5, 0.5, 0.5];
/// A chunk that strays by more than this share of its size no longer looks like anything.
const MAX_ERROR: f32 = 0.1;
/// A chunk may miss its target, but not have more than this.
const MAX_TRIANGLES: usize = LEAF_TRIANGLES * 5 / 4;

fn attributes(corner: &Corner) -> [f32; 8] {
    let ([x, y, z], [u, v]) = (corner.vertex.normal, corner.vertex.uv);
    let [r, g, b, _] = corner.vertex.color.map(|it| f32::from(it) / 255.0);
    [x, y, z, u, v, r, g, b]
}

/// Locks the positions that triangles outside `items` touch, and protects the seams across which
/// it makes no sense to blend.
fn locks(draft: &Draft, items: &Range<usize>, palette: &Palette) -> Vec<u8> {
    let mut first_at = HashMap::with_capacity_and_hasher(draft.corners.len(), Default::default());
    let mut is_seam = vec![false; draft.corners.len()];
    let mut firsts = Vec::with_capacity(draft.corners.len());
    for (at, corner) in draft.corners.iter().enumerate() {
        let position: [u32; 3] = bytemuck::cast(corner.vertex.position);
        let first = *first_at.entry(position).or_insert(at);
        let other = &draft.corners[first];
        let is_textured = palette.group(corner.group).flattened.is_some();
        is_seam[first] |= corner.group != other.group
            || corner.binding != other.binding
            || (is_textured && corner.vertex.uv != other.vertex.uv);
        firsts.push(first);
    }
    let lock = |(corner, first): (&Corner, usize)| {
        let is_inside = corner.span.iter().all(|&item| items.contains(&(item as usize)));
        (if is_inside { 0 } else { SIMPLIFY_VERTEX_LOCK })
            | (if is_seam[first] { SIMPLIFY_VERTEX_PROTECT } else { 0 })
    };
    draft.corners.iter().zip(firsts).map(lock).collect()
}

/// `items` are those that the draft stands for.
pub(super) fn simplify(
    draft: &mut Draft,
    triangles: usize,
    items: &Range<usize>,
    palette: &Palette,
) -> Flaw {
    if draft.triangles() <= triangles {
        return Flaw::NONE;
    }
    let positions: Vec<_> = draft.corners.iter().map(|corner| corner.vertex.position).collect();
    let vertices =
        VertexData { positions: positions.as_flattened(), count: positions.len(), stride: 12 };
    let extent = Bounds::of(positions.iter().copied()).size().max_element();
    let values: Vec<_> = draft.corners.iter().map(attributes).collect();
    // Each attribute costs time, so leave out those that are the same everywhere.
    let weights: [f32; 8] = std::array::from_fn(|at| {
        if values.iter().all(|it| it[at] == values[0][at]) { 0.0 } else { WEIGHTS[at] }
    });
    let attributes =
        Attributes { data: values.as_flattened(), stride: 32, weights: &weights, count: 8 };
    let locks = locks(draft, items, palette);

    let target = SimplifyTarget {
        target_index_count: 3 * triangles,
        target_error: MAX_ERROR * extent,
        options: SIMPLIFY_ERROR_ABSOLUTE | SIMPLIFY_PERMISSIVE | SIMPLIFY_PRUNE,
    };
    let (from, mut kept) = (&draft.indices, vec![0; draft.indices.len()]);
    let (mut count, mut size) =
        simplify_with_attributes(&mut kept, from, &vertices, &attributes, Some(&locks), &target);
    // Tangled triangles can't be collapsed, but can be snapped to a grid. If the border alone is
    // too long, cracks are better than a chunk that can never be drawn.
    for locks in [Some(&locks[..]), None] {
        if count > 3 * MAX_TRIANGLES {
            let (left, error) =
                simplify_sloppy(&mut kept, from, &vertices, locks, 3 * triangles, 1.0);
            (count, size) = (left, error * extent);
        }
    }
    kept.truncate(count);

    // Floors and walls make a chunk's box huge, but lose nothing. Only what was lost says how near
    // a viewer is to the difference.
    let mut is_kept = vec![false; positions.len()];
    kept.iter().for_each(|&index| is_kept[index as usize] = true);
    let bounds = Bounds::of(positions.iter().zip(is_kept).filter(|it| !it.1).map(|it| *it.0));
    draft.indices = kept;
    Flaw { size: if size.is_finite() { size } else { extent }, bounds }
}
