//! Keeps the journal within its share of the disk, and so of memory.

use tulgey_teatime::Role;
use tulgey_teatime::protocol::*;

use super::{ConnectionId, Sequencer};

const NO_ROOM: &str = "the world is at its reflector's limit on disk, so changes wait until an editor is here and the world is small enough, or --max-island-mib is raised";
/// What an entry takes apart from its message, in memory. On the disk it is less.
const ENTRY_BYTES: usize = 128;

pub(super) fn weight(entry: &Entry) -> usize {
    match &entry.what {
        Happening::Message { sealed, .. } => ENTRY_BYTES + sealed.bytes.len(),
        _ => ENTRY_BYTES,
    }
}

impl Sequencer {
    pub(super) fn has_room(&self) -> bool {
        self.journal_bytes < self.limits.journal_bytes()
    }

    /// An editor can still delete what makes the world too large for a checkpoint.
    pub(super) fn has_room_for_message(&self, role: Role) -> bool {
        role >= Role::Editor && self.journal_bytes < self.limits.journal_bytes() / 2 * 3
    }

    /// Coming and going fills a journal too, and only an editor's checkpoint empties it.
    pub(super) fn has_room_for(&self, role: Role) -> bool {
        role >= Role::Editor || self.journal_bytes < 2 * self.limits.journal_bytes()
    }

    /// Its messages are passed over from here on. It still has them, and sends them again.
    pub(super) fn hold_back(&mut self, id: ConnectionId) {
        if self.guests.get_mut(&id).is_some_and(|it| !std::mem::replace(&mut it.is_held_back, true))
        {
            self.send(id, &Down::Trouble(Some(NO_ROOM.into())));
        }
    }

    pub(super) fn make_room(&mut self) {
        let has_editor = || self.voters().into_iter().any(|id| self.role(id) >= Role::Editor);
        if !self.has_room() && !self.checkpoints.is_busy() && has_editor() {
            self.checkpoints.want();
        }
    }

    /// Call it when the journal has been cut.
    pub(super) fn measure_journal(&mut self) {
        self.journal_bytes = self.history.entries.iter().map(weight).sum();
        let held = self.guests.iter().filter(|(_, guest)| guest.is_held_back && self.has_room());
        for id in held.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.close(id, Farewell::Retry);
        }
    }

    /// How large a frame this connection may now send on a stream of its own.
    pub fn bulk_allowed(&self, id: ConnectionId) -> usize {
        let checkpoint = self.checkpoints.awaits(id).then(|| self.limits.checkpoint_bytes());
        let removal = (self.role(id) == Role::Owner).then_some(MAX_REMOVAL_BYTES);
        checkpoint.max(removal).unwrap_or(0)
    }
}
