//! Who is showing a live screen in a window. The world never learns the server's address, so it
//! can't make any device connect, and the pixels pass it by.

use serde::{Deserialize, Serialize};
use tulgey_teatime::{Context, Origin, Sender};

use crate::editing::require_editor;
use crate::{Kind, ObjectId, PersonId, Signal, World};

/// Each costs everyone who sees it a stream and a decoder.
const MAX_SHARES: usize = 8;

/// It is no part of the document: a sharer that finds it missing says so again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub by: Sender,
    /// Tells the sharer's casts apart.
    pub channel: u64,
    /// Whether others may use its mouse and keyboard. This only tells them: the sharer's device
    /// is what lets their input through.
    pub is_open: bool,
}

impl World {
    /// Why a screen can't begin to be shared in this window, or in a new one.
    pub fn may_share(&self, window: Option<ObjectId>) -> Result<(), String> {
        if window
            .map(|id| self.tree.find(id))
            .transpose()?
            .is_some_and(|it| it.kind != Kind::Screen)
        {
            Err("That is not a screen.".into())
        } else if let Some(share) = window.and_then(|id| self.shares.get(&id)) {
            let person = self.people.get(&PersonId::of(&share.by));
            Err(format!("{} is sharing a screen there.", person.map_or("Someone", |it| &it.name)))
        } else if self.shares.len() >= MAX_SHARES {
            Err(format!("At most {MAX_SHARES} screens can be shared at once."))
        } else {
            Ok(())
        }
    }

    pub(crate) fn share(
        &mut self,
        from: &Origin,
        id: ObjectId,
        channel: u64,
        is_open: Option<bool>,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        require_editor(from)?;
        if self.shares.get(&id).is_none_or(|share| share.by != from.sender) {
            self.may_share(Some(id))?;
        }
        match is_open {
            Some(is_open) => self.shares.insert(id, Share { by: from.sender, channel, is_open }),
            None => self.shares.remove(&id),
        };
        cx.signal(Signal::People);
        Ok(())
    }

    /// Ends the shares whose window or sharer is gone.
    pub(crate) fn tidy_shares(&mut self, departed: Option<&Sender>, cx: &mut Context<Self>) {
        let before = self.shares.len();
        self.shares.retain(|id, share| {
            Some(&share.by) != departed
                && self.tree.get(*id).is_some_and(|it| it.kind == Kind::Screen)
        });
        if self.shares.len() < before {
            cx.signal(Signal::People);
        }
    }
}
