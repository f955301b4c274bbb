//! Makes one mouse and keyboard of many people's, and lets go for those who can't.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tulgey_client::Sender;

use crate::input::{Input, MAX_KEYS_DOWN, Reply};

/// What a watcher holds is let go when it has not been mentioned for this long.
const QUIET: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Who {
    Sharer,
    Watcher(Sender),
}

/// Each call gives what to pass on to the server.
#[derive(Default)]
pub(crate) struct Controls {
    /// When each key that is down was last mentioned.
    keys: BTreeMap<(u32, Who), Instant>,
    /// While one person holds a button, only the sharer can take the pointer from them.
    drag: Option<(Who, Instant)>,
    at: [f32; 2],
}

impl Controls {
    pub(crate) fn take(&mut self, who: Who, reply: Reply, now: Instant) -> Option<Input> {
        match reply {
            Reply::Input(input @ Input::Pointer { at, buttons }) => {
                let takes_over = who == Who::Sharer && buttons != 0;
                if self.drag.is_some_and(|(holder, _)| holder != who) && !takes_over {
                    return None;
                }
                (self.at, self.drag) = (at, (buttons != 0).then_some((who, now)));
                Some(input)
            }
            Reply::Input(input @ Input::Key { keysym, is_down: true }) => {
                let others = self.keys.keys().filter(|(key, by)| *by == who && *key != keysym);
                let has_room = others.count() < MAX_KEYS_DOWN;
                has_room.then(|| self.keys.insert((keysym, who), now)).map(|_| input)
            }
            Reply::Input(Input::Key { keysym, .. }) => self.release_key(keysym, who),
            Reply::Holding { keys, buttons } => {
                for key in keys {
                    self.keys.entry((key, who)).and_modify(|heard| *heard = now);
                }
                if buttons && self.drag.is_some_and(|(holder, _)| holder == who) {
                    self.drag = Some((who, now));
                }
                None
            }
        }
    }

    fn release_key(&mut self, keysym: u32, who: Who) -> Option<Input> {
        self.keys.remove(&(keysym, who))?;
        let is_down = self.keys.keys().any(|(key, _)| *key == keysym);
        (!is_down).then_some(Input::Key { keysym, is_down })
    }

    pub(crate) fn release_quiet(&mut self, now: Instant) -> Vec<Input> {
        self.release(|who, heard| who != Who::Sharer && now >= heard + QUIET)
    }

    /// Lets go of what `is_over` picks by who holds it, and when they last said so.
    pub(crate) fn release(&mut self, is_over: impl Fn(Who, Instant) -> bool) -> Vec<Input> {
        let over = self.keys.iter().filter(|((_, who), heard)| is_over(*who, **heard));
        let over: Vec<_> = over.map(|(held, _)| *held).collect();
        let drag = self.drag.take_if(|(who, heard)| is_over(*who, *heard));
        let button = drag.map(|_| Input::Pointer { at: self.at, buttons: 0 });
        over.into_iter().filter_map(|(key, who)| self.release_key(key, who)).chain(button).collect()
    }
}

#[cfg(test)]
mod tests {
    use tulgey_client::{Origin, Role};

    use super::*;

    fn watcher(number: u8) -> Who {
        Who::Watcher(Origin::pretend(number, Role::Visitor, 1).sender)
    }

    fn key(keysym: u32, is_down: bool) -> Input {
        Input::Key { keysym, is_down }
    }

    fn pointer(buttons: u8) -> Input {
        Input::Pointer { at: [0.25, 0.5], buttons }
    }

    #[test]
    fn what_a_watcher_no_longer_mentions_is_let_go() {
        let (mut controls, start) = (Controls::default(), Instant::now());
        controls.take(Who::Sharer, Reply::Input(key(9, true)), start);
        for input in [key(1, true), key(2, true), pointer(1)] {
            assert_eq!(controls.take(watcher(1), Reply::Input(input), start), Some(input));
        }
        controls.take(watcher(1), Reply::Holding { keys: vec![2], buttons: true }, start + QUIET);
        assert_eq!(controls.release_quiet(start + QUIET), [key(1, false)]);
        assert_eq!(controls.release_quiet(start + 2 * QUIET), [key(2, false), pointer(0)]);
        assert_eq!(controls.release(|_, _| true), [key(9, false)]);
    }

    #[test]
    fn nobody_lets_go_of_anothers_key_or_moves_anothers_drag() {
        let (mut controls, now) = (Controls::default(), Instant::now());
        let mut passes = |who, input| controls.take(who, Reply::Input(input), now).is_some();
        assert!(passes(watcher(1), key(1, true)) && !passes(watcher(2), key(1, false)));
        assert!(passes(watcher(2), key(1, true)) && !passes(watcher(1), key(1, false)));
        assert!(passes(watcher(2), key(1, false)));
        assert!(passes(watcher(1), pointer(1)) && !passes(watcher(2), pointer(1)));
        assert!(!passes(Who::Sharer, pointer(0)) && passes(Who::Sharer, pointer(1)));
        assert_eq!((0..100).filter(|it| passes(watcher(1), key(*it, true))).count(), MAX_KEYS_DOWN);
    }
}
