//! A space's settled things, sorted so that neighbours are together. Short *runs* of them are for
//! finding things, and longer *plots* for drawing them.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;

use glam::Vec3;
use tulgey_scene::{Batches, Cluster, Instance, Model};
use tulgey_world::ObjectId;

use crate::pick::Solid;

const RUN: usize = 32;
/// A plot holds up to the first, or a field's things divided by the second if that is more.
const PLOT: (usize, usize) = (256, 8);
/// The same for the fewest copies of a model that are worth a draw of their own.
const CLUSTER: (usize, usize) = (128, 48);

/// A thing and its sphere.
type Spot = (ObjectId, Vec3, f32);

enum Copies {
    Kept(Cluster),
    Few(Vec<Instance>),
}

struct Plot {
    places: Range<usize>,
    baked: OnceCell<Vec<(Model, Copies)>>,
}

pub(crate) struct Field {
    /// A thing that stirs leaves its place empty.
    spots: Vec<Option<Spot>>,
    runs: Vec<(Range<usize>, Vec3, f32)>,
    plots: Vec<Plot>,
    /// What can be walked on round a point, for as long as none of it stirs.
    pub(super) underfoot: (Cell<Option<Vec3>>, RefCell<Vec<Solid>>),
}

fn bounds<'a>(spots: impl IntoIterator<Item = &'a Spot>) -> [Vec3; 2] {
    let grow = |[least, most]: [Vec3; 2], (_, at, radius): &Spot| {
        [least.min(at - radius), most.max(at + radius)]
    };
    spots.into_iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], grow)
}

/// Halves `places` across their longest side, until no part has over `most`.
fn split(spots: &mut [Spot], places: Range<usize>, most: usize, parts: &mut Vec<Range<usize>>) {
    if places.len() <= most {
        return parts.push(places);
    }
    let (these, half) = (&mut spots[places.clone()], places.len() / 2);
    let [least, greatest] = bounds(&*these);
    let axis = (greatest - least).max_position();
    these.select_nth_unstable_by(half, |a, b| a.1[axis].total_cmp(&b.1[axis]));
    split(spots, places.start..places.start + half, most, parts);
    split(spots, places.start + half..places.end, most, parts);
}

impl Field {
    pub(super) fn new(mut spots: Vec<Spot>) -> Self {
        let (count, mut plots, mut runs) = (spots.len(), Vec::new(), Vec::new());
        split(&mut spots, 0..count, PLOT.0.max(count.div_ceil(PLOT.1)), &mut plots);
        plots.iter().for_each(|plot| split(&mut spots, plot.clone(), RUN, &mut runs));
        let run = |places: Range<usize>| {
            let [least, most] = bounds(&spots[places.clone()]);
            (places, least.midpoint(most), least.distance(most) / 2.0)
        };
        Self {
            runs: runs.into_iter().map(run).collect(),
            plots: plots
                .into_iter()
                .map(|places| Plot { places, baked: OnceCell::new() })
                .collect(),
            spots: spots.into_iter().map(Some).collect(),
            underfoot: Default::default(),
        }
    }

    pub(super) fn vacate(&mut self, place: usize) {
        self.spots[place] = None;
        self.underfoot.0.set(None);
        let plot = self.plots.partition_point(|plot| plot.places.end <= place);
        self.plots[plot].baked.take();
    }

    /// In the order of their places.
    pub(super) fn around(
        &self,
        test: impl Fn(Vec3, f32) -> bool + Copy,
    ) -> impl Iterator<Item = ObjectId> {
        let runs = self.runs.iter().filter(move |(_, at, radius)| test(*at, *radius));
        let spots = runs.flat_map(|(places, ..)| self.spots[places.clone()].iter().flatten());
        spots.filter(move |(_, at, radius)| test(*at, *radius)).map(|(id, ..)| *id)
    }

    /// `paint` is asked for a thing only when its plot has changed. Gives how many draws of their
    /// own they may take, shadows included.
    pub(crate) fn draw(
        &self,
        batches: &mut Batches,
        paint: impl Fn(ObjectId, &mut Batches),
    ) -> usize {
        let (least, mut draws) = (CLUSTER.0.max(self.spots.len() / CLUSTER.1), 0);
        for Plot { places, baked } in &self.plots {
            let bake = || {
                let (spots, mut painted) =
                    (self.spots[places.clone()].iter().flatten(), Batches::default());
                spots.clone().for_each(|(id, ..)| paint(*id, &mut painted));
                let copies = |all: Vec<Instance>| match all.len() >= least {
                    true => Copies::Kept(Cluster::new(all, bounds(spots.clone()))),
                    false => Copies::Few(all),
                };
                painted.iter().map(|it| (it.model.clone(), copies(it.instances.clone()))).collect()
            };
            for (model, copies) in baked.get_or_init(bake) {
                match copies {
                    Copies::Kept(cluster) => {
                        batches.add_cluster(model, cluster);
                        draws += 2;
                    }
                    Copies::Few(all) => batches.instances_mut(model).extend_from_slice(all),
                }
            }
        }
        draws
    }
}
