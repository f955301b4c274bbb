//! The history. Each chapter starts a world of its own, so adding one changes no other's hash.

mod conduct;
mod documents;
mod edits;
mod hands;
mod imports;
mod islands;
mod portals;
mod scripts;
mod sea;
mod shapes;
mod stacks;
mod workshop;

use crate::play::Play;

type Chapter = fn() -> Play;

pub(crate) const CHAPTERS: &[(&str, Chapter)] = &[
    ("islands", islands::play),
    ("stacks", stacks::play),
    ("shapes", shapes::play),
    ("hands", hands::play),
    ("edits", edits::play),
    ("sea", sea::play),
    ("documents", documents::play),
    ("imports", imports::play),
    ("workshop", workshop::play),
    ("maths", scripts::maths),
    ("floods", scripts::floods),
    ("shelf", scripts::shelf),
    ("portals", portals::play),
    ("conduct", conduct::play),
];
