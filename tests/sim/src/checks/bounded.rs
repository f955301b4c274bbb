//! However long and troubled an island's past, two checkpoints later the store has let go of it.

use super::{Checked, ensure};
use crate::model::Author;
use crate::sim::Sim;

/// Room for what happens between two checkpoints that are asked for at once.
const JOURNAL_BYTES: usize = 4096;

pub(crate) fn store_is_bounded(sim: &mut Sim, editor: Author) -> Checked {
    // The first to be stored may have been under way for a while.
    (0..3).try_for_each(|_| sim.checkpoint(editor))?;
    let disk = &sim.host.disk;
    let (checkpoints, journal) = (disk.in_use("checkpoint"), disk.bytes_in_use("journal"));
    ensure!("bounded", checkpoints.len() == 2, "the store holds {checkpoints:?}");
    ensure!("bounded", journal <= JOURNAL_BYTES, "the journal still has {journal} bytes");
    Ok(())
}
