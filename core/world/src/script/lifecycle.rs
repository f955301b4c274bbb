//! What follows when a script is attached, edited or removed.

use rhai::Map;
use tulgey_teatime::{Context, Time};

use super::activity::Cause;
use super::{Activity, Concern, Life, Load, Pending, Source, Value};
use crate::{ObjectId, Property, Signal, World};

pub(super) fn begun(source: &Source, edition: u64, now: Time) -> Life {
    let state = Value::new(Map::new().into()).unwrap_or_default();
    let start =
        source.has_function("on_start").then(|| Pending::future(now, "on_start", Vec::new()));
    Life { state, edition, waiting: start.into_iter().collect(), ..Life::default() }
}

impl Life {
    fn take_edit(&mut self, source: &Source, edition: u64, now: Time) {
        (self.edition, self.fault, self.overruns) = (edition, None, 0);
        (self.suspended, self.load) = (None, Load::default());
        // A loop whose function has gone waits for that to come back.
        let is_lost = |call: &mut Pending| !source.has_function(&call.function);
        let lost: Vec<_> = self.waiting.extract_if(.., is_lost).collect();
        let mut calls: Vec<_> = self.parked.extract_if(.., |call| !is_lost(call)).collect();
        lost.into_iter().for_each(|call| self.park(call));
        calls.retain(|call| self.waiting.iter().all(|it| it.function != call.function));
        calls.sort_by_key(|call| call.function != "on_start");
        let is_starting = calls.iter().chain(&self.waiting).any(|call| call.function == "on_start");
        if source.has_function("on_edit") && !is_starting {
            let edit = Pending::future(now, "on_edit", Vec::new());
            calls.insert(0, Pending { cause: Cause::Event, ..edit });
        }
        calls.into_iter().for_each(|call| self.expect(Pending { due_us: now, ..call }));
        self.write(
            now,
            if is_starting {
                "Edited."
            } else {
                "Edited. `this` is kept, and `on_start` is not run."
            },
        );
    }
}

impl World {
    /// Going by what is there, and not by what was done, this covers undo and the bin too.
    pub(super) fn settle_scripts(&mut self, cx: &mut Context<Self>) {
        for id in self.tree.concerned(Concern::Unsettled) {
            let Some(object) = self.tree.get(id) else { continue };
            let (now, title) = (cx.now(), object.title());
            let Some((source, edition)) = object.source().cloned().zip(object.edition()) else {
                self.tree.with_activity(id, |activity| *activity = Activity::default());
                for made in self.tree.made_by(id).collect::<Vec<_>>() {
                    self.retire(made, &title, &mut |signal| cx.signal(signal));
                }
                cx.signal(Signal::Changed(self.tree.root(id)));
                continue;
            };
            self.tree.with_activity(id, |activity| match &mut activity.life {
                Some(life) => life.take_edit(&source, edition, now),
                None => activity.life = Some(begun(&source, edition, now)),
            });
            cx.signal(Signal::Changed(self.tree.root(id)));
            self.show_in_windows(id, &source, cx);
        }
    }

    /// Has a script that is given the text that it has already take that as an edit.
    pub(crate) fn count_as_edited(&mut self, id: ObjectId) {
        self.tree.with_life(id, |life| life.edition = 0);
    }

    /// A window that nobody has typed in follows its script.
    fn show_in_windows(&mut self, id: ObjectId, source: &Source, cx: &mut Context<Self>) {
        for window in self.tree.concerned(Concern::Window) {
            let follows = |it: &&crate::Object| {
                it.traits().subject == Some(id) && it.record().letters.is_none()
            };
            if let Some(mut object) = self.tree.get(window).filter(follows).cloned()
                && object.set_all(vec![Property::Text(source.text().into())]).is_ok()
                && self.tree.put(window, object).is_ok()
            {
                cx.signal(Signal::Changed(self.tree.root(window)));
            }
        }
    }
}
