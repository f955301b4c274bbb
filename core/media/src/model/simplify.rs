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
/// Collapsing edges takes time by the square of the count of triangles at each position. This is
/// the most for all of a chunk's together: about thirty times the usual.
const MAX_CROWDING: u64 = 30_000_000;

fn attributes(corner: &Corner) -> [f32; 8] {
    let ([x, y, z], [u, v]) = (corner.vertex.normal, corner.vertex.uv);
    let [r, g, b, _] = corner.vertex.color.map(|it| f32::from(it) / 255.0);
    [x, y, z, u, v, r, g, b]
}

/// For each corner, the first at its position.
fn firsts(draft: &Draft) -> Vec<usize> {
    let mut first_at = HashMap::with_capacity_and_hasher(draft.corners.len(), Default::default());
    let first = |(at, corner): (usize, &Corner)| {
        *first_at.entry(bytemuck::cast::<_, [u32; 3]>(corner.vertex.position)).or_insert(at)
    };
    draft.corners.iter().enumerate().map(first).collect()
}

fn is_crowded(draft: &Draft, firsts: &[usize]) -> bool {
    let mut counts = vec![0_u64; firsts.len()];
    draft.indices.iter().for_each(|&index| counts[firsts[index as usize]] += 1);
    counts.iter().map(|count| count * count).sum::<u64>() > MAX_CROWDING
}

/// Locks the positions that triangles outside `items` touch, and protects the seams across which
/// it makes no sense to blend.
fn locks(draft: &Draft, firsts: &[usize], items: &Range<usize>, palette: &Palette) -> Vec<u8> {
    let mut is_seam = vec![false; draft.corners.len()];
    for (corner, &first) in draft.corners.iter().zip(firsts) {
        let other = &draft.corners[first];
        let is_textured = palette.group(corner.group).flattened.is_some();
        is_seam[first] |= corner.group != other.group
            || corner.binding != other.binding
            || (is_textured && corner.vertex.uv != other.vertex.uv);
    }
    let lock = |(corner, &first): (&Corner, &usize)| {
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
    let firsts = firsts(draft);
    let locks = locks(draft, &firsts, items, palette);

    let (from, mut kept) = (&draft.indices, draft.indices.clone());
    let mut collapse = |options: u32| {
        let target = SimplifyTarget {
            target_index_count: 3 * triangles,
            target_error: MAX_ERROR * extent,
            options: options | SIMPLIFY_ERROR_ABSOLUTE | SIMPLIFY_PERMISSIVE,
        };
        simplify_with_attributes(&mut kept, from, &vertices, &attributes, Some(&locks), &target)
    };
    let (mut count, mut size) =
        if is_crowded(draft, &firsts) { (from.len(), 0.0) } else { collapse(SIMPLIFY_PRUNE) };
    // Pruning takes all the small things of one size at once, and they may be all that there is.
    if count < triangles {
        (count, size) = collapse(0);
    }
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
