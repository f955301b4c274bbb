//! Each note's text as this agent last saw it, which is what `type` counts into.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use anyhow::{Context, Result, ensure};
use tulgey_client::Ticket;
use tulgey_world::{Action, Letters, ObjectId, PersonId, Property, Typing};

use super::stance::Stance;

struct Seen {
    letters: Arc<Letters>,
    /// The agent's own changes that this takes for granted.
    assumed: Vec<Ticket>,
}

pub(super) struct Notes {
    seen: HashMap<ObjectId, Seen>,
    refusals: Receiver<Ticket>,
    /// How many letters this agent has typed.
    typed: u32,
}

impl Notes {
    pub(super) fn new(refusals: Receiver<Ticket>) -> Self {
        Self { seen: HashMap::new(), refusals, typed: 0 }
    }

    pub(super) fn see_all(&mut self, notes: Vec<(ObjectId, Arc<Letters>)>) {
        let seen = |(id, letters)| (id, Seen { letters, assumed: Vec::new() });
        self.seen = notes.into_iter().map(seen).collect();
    }

    /// For after a change whose result only the world knows.
    pub(super) fn forget(&mut self, id: ObjectId) {
        self.seen.remove(&id);
    }

    pub(super) fn forget_all(&mut self) {
        self.seen.clear();
    }

    /// Shows the agent what its own action does, without waiting for the echo.
    pub(super) fn assume(&mut self, action: &Action, me: PersonId, ticket: Ticket) {
        let set_whole = |properties: &[Property]| {
            properties.iter().find_map(|it| {
                if let Property::Text(text) = it { Some(Letters::of(text)) } else { None }
            })
        };
        let (id, letters) = match action {
            Action::Make { number, kind, properties, .. } if kind.takes_typing() => (
                ObjectId::numbered(me, *number),
                set_whole(properties).or_else(|| Some(Letters::of(""))),
            ),
            Action::Set { id, properties } => (*id, set_whole(properties)),
            Action::Type { id, typing } => {
                (*id, self.seen.get(id).and_then(|it| it.letters.typed(me, typing.clone()).ok()))
            }
            Action::GoBack { .. } => return self.forget_all(),
            _ => return,
        };
        if let Some(letters) = letters {
            let mut assumed = self.seen.remove(&id).map(|it| it.assumed).unwrap_or_default();
            assumed.push(ticket);
            self.seen.insert(id, Seen { letters: letters.into(), assumed });
        }
    }

    pub(super) fn typing(
        &mut self,
        id: ObjectId,
        [at, erase]: [usize; 2],
        text: &str,
        stance: &Stance,
    ) -> Result<Typing> {
        for refused in self.refusals.try_iter() {
            self.seen.retain(|_, seen| !seen.assumed.contains(&refused));
        }
        let (end, length) = (at.saturating_add(erase), |it: &Letters| it.text().chars().count());
        // A place past the end of what it saw can only be meant for a later text.
        let letters = match self.seen.get(&id).filter(|it| end <= length(&it.letters)) {
            Some(seen) => seen.letters.clone(),
            None => {
                stance.catch_up();
                let letters = stance.object(id)?.letters();
                let length = length(&letters);
                ensure!(
                    end <= length,
                    "That is past the end of the text, which has {length} characters."
                );
                self.seen.insert(id, Seen { letters: letters.clone(), assumed: Vec::new() });
                letters
            }
        };
        let typing = letters.typing(at..end, self.typed, text);
        let count = text.chars().count() as u32;
        self.typed = self
            .typed
            .checked_add(count)
            .context("This agent has typed all that one may. Start another.")?;
        Ok(typing)
    }
}
