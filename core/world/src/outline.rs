//! A sketch's outline: a ring of corners, and holes in it. Every corner has a name of its own, so
//! several people can change different corners at once.

use std::collections::BTreeSet;

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::placement::{SIZES_M, within};

pub const MAX_CORNERS: usize = 500;

/// Part of messages and documents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Corner {
    /// Chosen by whoever adds it, and different from the outline's others.
    pub id: u32,
    pub at: Vec2,
}

/// Part of messages and documents. The first ring is the outside, and the rest are holes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Outline {
    rings: Vec<Vec<Corner>>,
}

/// Part of messages and documents, so it only gains variants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reshaping {
    Move(Corner),
    Add {
        after: u32,
        corner: Corner,
    },
    Remove(u32),
    /// Makes a hole.
    Cut(Vec<Corner>),
    /// Closes the hole that has this corner.
    Fill(u32),
}

impl Outline {
    /// Numbers the corners from 0, or says why these rings make no solid.
    pub fn new(rings: &[Vec<Vec2>]) -> Result<Self, String> {
        let mut ids = 0..;
        let mut ring = |points: &Vec<Vec2>| {
            points.iter().zip(&mut ids).map(|(&at, id)| Corner { id, at }).collect()
        };
        Self { rings: rings.iter().map(&mut ring).collect() }.checked()
    }

    pub fn rings(&self) -> &[Vec<Corner>] {
        &self.rings
    }

    pub fn corners(&self) -> impl Iterator<Item = Corner> {
        self.rings.iter().flatten().copied()
    }

    /// Each edge in the order of its ring.
    pub fn edges(&self) -> impl Iterator<Item = [Corner; 2]> {
        self.rings.iter().flat_map(|ring| edges(ring))
    }

    /// Each ring's points in the order that has the solid on the left.
    pub fn boundaries(&self) -> impl Iterator<Item = Vec<Vec2>> {
        self.rings.iter().enumerate().map(|(index, ring)| {
            let area: f64 = edges(ring).map(|[a, b]| exact(a).perp_dot(exact(b))).sum();
            let mut points: Vec<_> = ring.iter().map(|corner| corner.at).collect();
            if (area > 0.0) != (index == 0) {
                points.reverse();
            }
            points
        })
    }

    /// They fill it, and each runs anticlockwise.
    pub fn triangles(&self) -> Vec<[Vec2; 3]> {
        let corners: Vec<_> = self.corners().collect();
        let ends = self.rings.iter().scan(0, |end, ring| {
            *end += ring.len() as u32;
            Some(*end)
        });
        let holes: Vec<u32> = ends.take(self.rings.len() - 1).collect();
        let mut indices = Vec::new();
        let points = corners.iter().map(|corner| exact(*corner).to_array());
        earcut::Earcut::new().earcut(points, &holes, &mut indices);
        let triangles = indices.chunks_exact(3).filter_map(|three| {
            let [a, b, c] = [0, 1, 2].map(|at| corners[three[at] as usize]);
            let turn = side([a, b], c);
            (turn != 0.0).then_some(if turn > 0.0 {
                [a.at, b.at, c.at]
            } else {
                [a.at, c.at, b.at]
            })
        });
        triangles.collect()
    }

    /// Whether a point of its plane is in the solid.
    pub fn contains(&self, at: Vec2) -> bool {
        self.rings.iter().filter(|ring| surrounds(ring, at.as_dvec2())).count() % 2 == 1
    }

    /// The outline after a change, and the change that leads back.
    pub fn reshaped(&self, how: Reshaping) -> Result<(Self, Reshaping), String> {
        let mut rings = self.rings.clone();
        let inverse = match how {
            Reshaping::Move(corner) => {
                let (ring, index) = self.find(corner.id)?;
                Reshaping::Move(std::mem::replace(&mut rings[ring][index], corner))
            }
            Reshaping::Add { after, corner } => {
                let (ring, index) = self.find(after)?;
                rings[ring].insert(index + 1, corner);
                Reshaping::Remove(corner.id)
            }
            Reshaping::Remove(id) => {
                let (ring, index) = self.find(id)?;
                let ring = &mut rings[ring];
                let after = ring[(index + ring.len() - 1) % ring.len()].id;
                Reshaping::Add { after, corner: ring.remove(index) }
            }
            Reshaping::Cut(hole) => {
                let id = hole.first().map_or(0, |corner| corner.id);
                rings.push(hole);
                Reshaping::Fill(id)
            }
            Reshaping::Fill(id) => match self.find(id)?.0 {
                0 => return Err("That corner is on the outside, and not in a hole.".into()),
                ring => Reshaping::Cut(rings.remove(ring)),
            },
        };
        Ok((Self { rings }.checked()?, inverse))
    }

    /// The corners that a change would overwrite.
    pub(crate) fn overwritten(&self, how: &Reshaping) -> &[Corner] {
        let found = match *how {
            Reshaping::Move(Corner { id, .. }) | Reshaping::Remove(id) => {
                self.find(id).map(|(ring, index)| &self.rings[ring][index..=index])
            }
            Reshaping::Fill(id) => self.find(id).map(|(ring, _)| &self.rings[ring][..]),
            Reshaping::Add { .. } | Reshaping::Cut(_) => return &[],
        };
        found.unwrap_or_default()
    }

    fn find(&self, id: u32) -> Result<(usize, usize), String> {
        let mut rings = self.rings.iter().enumerate();
        let found =
            rings.find_map(|(at, ring)| Some((at, ring.iter().position(|it| it.id == id)?)));
        found.ok_or_else(|| format!("The outline has no corner {id}. It may have been removed."))
    }

    /// Rings begin at their least id and holes are in that order, so equal outlines are equal bytes.
    pub(crate) fn checked(mut self) -> Result<Self, String> {
        let count = self.corners().count();
        if count > MAX_CORNERS {
            return Err(format!(
                "An outline has at most {MAX_CORNERS} corners, and this has {count}."
            ));
        } else if self.rings.is_empty() || self.rings.iter().any(|ring| ring.len() < 3) {
            return Err("An outline or a hole needs at least three corners.".into());
        } else if self.corners().map(|corner| corner.id).collect::<BTreeSet<_>>().len() < count {
            return Err("Two corners of the outline have the same id.".into());
        }
        for ring in &mut self.rings {
            for corner in ring.iter_mut() {
                let at = within(corner.at.extend(0.0), SIZES_M[1]).ok_or_else(|| {
                    format!("A corner must be within {} m of its sketch's origin.", SIZES_M[1])
                })?;
                corner.at = at.truncate();
            }
            let first = (0..ring.len()).min_by_key(|index| ring[*index].id).unwrap_or(0);
            ring.rotate_left(first);
        }
        self.rings[1..].sort_by_key(|hole| hole[0].id);
        self.require_simple()?;
        Ok(self)
    }

    fn require_simple(&self) -> Result<(), String> {
        let near = |corner: Corner| format!("near ({:.2}, {:.2})", corner.at.x, corner.at.y);
        let all: Vec<_> = self.edges().collect();
        if let Some([a, _]) = all.iter().find(|[a, b]| a.at.distance(b.at) < SIZES_M[0] / 2.0) {
            return Err(format!("Two corners of the outline are in the same place, {}.", near(*a)));
        }
        for (index, one) in all.iter().enumerate() {
            if let Some(other) = all[..index].iter().find(|other| meet(*one, **other)) {
                return Err(format!("The outline crosses or touches itself, {}.", near(other[1])));
            }
        }
        for (index, hole) in self.rings.iter().enumerate().skip(1) {
            let around =
                |other: &usize| *other != index && surrounds(&self.rings[*other], exact(hole[0]));
            if !(0..self.rings.len()).filter(around).eq([0]) {
                return Err(
                    "A hole must lie inside the outline, and outside the other holes.".into()
                );
            }
        }
        Ok(())
    }
}

fn exact(corner: Corner) -> DVec2 {
    corner.at.as_dvec2()
}

fn edges(ring: &[Corner]) -> impl Iterator<Item = [Corner; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(a, b)| [*a, *b])
}

/// Positive if the corner is on the edge's left.
fn side([a, b]: [Corner; 2], corner: Corner) -> f64 {
    (exact(b) - exact(a)).perp_dot(exact(corner) - exact(a))
}

/// Whether two edges have any point in common, other than a corner that they share.
fn meet(one: [Corner; 2], other: [Corner; 2]) -> bool {
    let straddles = |edge, [a, b]: [Corner; 2]| side(edge, a) * side(edge, b) < 0.0;
    let touches = |edge: [Corner; 2], corner: Corner| {
        edge.iter().all(|end| end.id != corner.id)
            && side(edge, corner) == 0.0
            && (exact(edge[0]) - exact(corner)).dot(exact(edge[1]) - exact(corner)) <= 0.0
    };
    (straddles(one, other) && straddles(other, one))
        || other.iter().any(|corner| touches(one, *corner))
        || one.iter().any(|corner| touches(other, *corner))
}

fn surrounds(ring: &[Corner], point: DVec2) -> bool {
    let crossings = edges(ring).map(|edge| edge.map(exact)).filter(|[a, b]| {
        (a.y > point.y) != (b.y > point.y)
            && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    });
    crossings.count() % 2 == 1
}
