//! Spends one frame's draws and triangles where they show most.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Chunk, Model};

/// In radians. A pixel of a headset or a monitor is about 0.0007.
const INVISIBLE_ERROR: f32 = 0.0003;

/// Long enough that a frame's choice allocates nothing.
type List<T> = SmallVec<[T; 512]>;

#[derive(Clone, Copy, Debug)]
pub struct Sighting<'a> {
    pub model: &'a Model,
    /// In the model's coordinates.
    pub eye: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    pub draws: usize,
    pub triangles: usize,
}

impl Budget {
    fn of(chunks: &[Chunk]) -> Self {
        Self {
            draws: chunks.iter().map(|chunk| chunk.parts().len()).sum(),
            triangles: chunks.iter().map(|chunk| chunk.triangles).sum(),
        }
    }

    /// What is left once `new` has taken the place of `old`, if it fits.
    fn after(self, old: Self, new: Self) -> Option<Self> {
        Some(Self {
            draws: self.draws.saturating_add(old.draws).checked_sub(new.draws)?,
            triangles: self.triangles.saturating_add(old.triangles).checked_sub(new.triangles)?,
        })
    }
}

/// The chunks to draw, each with its place in `models`. Together they never exceed the budget: if
/// even the roots don't fit, the models that look smallest are left out.
///
/// `is_ready` is asked, most urgent first, about every chunk that is wanted: those returned, their
/// ancestors, and those that would replace them. A chunk gives way only when all its children are
/// ready, and a model whose root isn't ready is left out.
pub fn choose<'a>(
    models: &[Sighting<'a>],
    budget: Budget,
    mut is_ready: impl FnMut(&'a Chunk) -> bool,
) -> List<(usize, &'a Chunk)> {
    let looks = |Sighting { model, eye }: &Sighting| {
        model.bounds.size().length() / model.bounds.centre().distance(*eye).max(f32::MIN_POSITIVE)
    };
    let mut order: List<(f32, usize)> = models.iter().map(looks).zip(0..).collect();
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

    let mut left = budget;
    let mut cut = Cut { models, chunks: List::new(), coarse: List::new() };
    for (_, at) in order {
        let root = &models[at].model.root;
        if let Some(rest) = left.after(Budget::default(), Budget::of(std::slice::from_ref(root))) {
            left = rest;
            if is_ready(root) {
                cut.add(at, root);
            }
        }
    }
    while let Some((_, place)) = cut.coarse.pop() {
        let Some((at, chunk)) = cut.chunks[place] else { continue };
        let old = Budget::of(std::slice::from_ref(chunk));
        let Some(rest) = left.after(old, Budget::of(&chunk.children)) else { continue };
        if chunk.children.iter().filter(|&child| !is_ready(child)).count() == 0 {
            left = rest;
            cut.chunks[place] = None;
            chunk.children.iter().for_each(|child| cut.add(at, child));
        } else {
            // Keep their room, or lesser chunks would be uploaded only to be pushed out again.
            left.draws = left.draws.min(rest.draws);
            left.triangles = left.triangles.min(rest.triangles);
        }
    }
    cut.chunks.into_iter().flatten().collect()
}

struct Cut<'a, 'b> {
    models: &'b [Sighting<'a>],
    /// Those that their children replaced are gone.
    chunks: List<Option<(usize, &'a Chunk)>>,
    /// Places in `chunks`, in order of the bits of an angle, which sort as positive floats do.
    coarse: List<(u32, usize)>,
}

impl<'a> Cut<'a, '_> {
    fn add(&mut self, at: usize, chunk: &'a Chunk) {
        let flaw = chunk.flaw;
        // Even from inside its box, most of a chunk is some way off.
        let distance =
            flaw.bounds.distance(self.models[at].eye) + flaw.bounds.size().length() / 50.0;
        let angle = flaw.size / distance;
        if angle > INVISIBLE_ERROR && !chunk.children.is_empty() {
            let entry = (angle.to_bits(), self.chunks.len());
            self.coarse.insert(self.coarse.partition_point(|it| *it < entry), entry);
        }
        self.chunks.push(Some((at, chunk)));
    }
}
