//! What follows when a script is attached, edited or removed.

use rhai::Map;
use tulgey_teatime::{Context, Time};

use super::activity::Cause;
use super::{Activity, Concern, Life, Load, Pending, Source, Value};
use crate::{Object, ObjectId, Property, Signal, World};

pub(super) fn begun(source: &Source, edition: u64, now: Time) -> Life {
    let state = Value::new(Map::new().into()).unwrap_or_default();
    let start =
        source.has_function("on_start").then(|| Pending::future(now, "on_start", Vec::new()));
    Life {
        state,
        edition,
        start: source.start(),
        waiting: start.into_iter().collect(),
        ..Life::default()
    }
}

impl Life {
    /// Sets going what has failed or been suspended.
    fn resume(&mut self, source: &Source, now: Time) {
        (self.fault, self.overruns) = (None, 0);
        (self.suspended, self.load) = (None, Load::default());
        // A loop whose function has gone waits for that to come back.
        let is_lost = |call: &mut Pending| !source.has_function(&call.function);
        let lost: Vec<_> = self.waiting.extract_if(.., is_lost).collect();
        let mut calls: Vec<_> = self.parked.extract_if(.., |call| !is_lost(call)).collect();
        lost.into_iter().for_each(|call| self.park(call));
        calls.sort_by_key(|call| call.function != "on_start");
        calls.into_iter().for_each(|it| self.expect(Pending { due_us: it.due_us.max(now), ..it }));
    }

    fn take_edit(&mut self, source: &Source, edition: u64, now: Time) {
        self.edition = edition;
        self.resume(source, now);
        if self.waiting.iter().any(|call| call.function == "on_start") {
            self.start = source.start();
        } else if source.has_function("on_edit")
            && self.waiting.iter().all(|it| it.function != "on_edit")
        {
            let edit =
                Pending { cause: Cause::Event, ..Pending::future(now, "on_edit", Vec::new()) };
            self.waiting.insert(self.waiting.partition_point(|it| it.due_us < now), edit);
        }
        self.write(now, "Edited.");
    }
}

impl Object {
    /// What its script's author may not have noticed.
    pub fn script_hints(&self) -> Vec<String> {
        let Some((source, life)) = self.source().zip(self.life()) else { return Vec::new() };
        let mut hints =
            Vec::from_iter(source.program().ok().and_then(|it| it.advice(source.text())));
        if source.has_function("on_start") && life.start != source.start() {
            hints.push("`on_start` has changed. Restart runs it, with a fresh `this`.".into());
        }
        let set = self.parameters().filter(|(it, value)| it.usual != *value);
        let set: Vec<_> = set.map(|(it, value)| format!("{} = {value}", it.name)).collect();
        hints.extend((!set.is_empty()).then(|| format!("Set under Inspect: {}", set.join(", "))));
        hints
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
            self.resume_family(id, cx);
        }
    }

    /// They have been suspended together.
    fn resume_family(&mut self, head: ObjectId, cx: &mut Context<Self>) {
        for id in self.tree.made_by(head).collect::<Vec<_>>() {
            let is_suspended = |it: &&Object| it.life().is_some_and(|it| it.suspended.is_some());
            if let Some(source) =
                self.tree.get(id).filter(is_suspended).and_then(Object::source).cloned()
            {
                self.tree.with_life(id, |life| life.resume(&source, cx.now()));
                cx.signal(Signal::Changed(self.tree.root(id)));
            }
        }
    }

    /// Has a script that is given the text that it has already take that as an edit.
    pub(crate) fn count_as_edited(&mut self, id: ObjectId) {
        self.tree.with_life(id, |life| life.edition = 0);
    }

    /// A window that nobody has typed in follows its script.
    fn show_in_windows(&mut self, id: ObjectId, source: &Source, cx: &mut Context<Self>) {
        for window in self.tree.concerned(Concern::Window) {
            let follows =
                |it: &&Object| it.traits().subject == Some(id) && it.record().letters.is_none();
            if let Some(mut object) = self.tree.get(window).filter(follows).cloned()
                && object.set_all(vec![Property::Text(source.text().into())]).is_ok()
                && self.tree.put(window, object).is_ok()
            {
                cx.signal(Signal::Changed(self.tree.root(window)));
            }
        }
    }
}
