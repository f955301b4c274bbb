//! The session's life as a plain state machine: the runtime's states in, our duties out.

use openxr::SessionState;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lifecycle {
    /// Not begun yet, or asleep. Only events are polled.
    #[default]
    Paused,
    /// Frames are exchanged. Without focus they are still drawn, but there is no input.
    Running {
        focused: bool,
    },
    /// The person quit through the runtime, or we asked to.
    Exited,
    Lost,
}

/// The call that a change of state obliges us to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Duty {
    Begin,
    End,
}

impl Lifecycle {
    pub(crate) fn handle(&mut self, state: SessionState) -> Option<Duty> {
        let (next, duty) = match (*self, state) {
            (Self::Exited | Self::Lost, _) => return None,
            (_, SessionState::EXITING) => (Self::Exited, None),
            (_, SessionState::LOSS_PENDING) => (Self::Lost, None),
            (Self::Paused, SessionState::READY) => {
                (Self::Running { focused: false }, Some(Duty::Begin))
            }
            (Self::Paused, _) => return None,
            (Self::Running { .. }, SessionState::STOPPING) => (Self::Paused, Some(Duty::End)),
            (Self::Running { .. }, _) => {
                (Self::Running { focused: state == SessionState::FOCUSED }, None)
            }
        };
        *self = next;
        duty
    }
}

#[cfg(test)]
mod tests {
    use SessionState as S;

    use super::*;

    const START: [S; 5] = [S::IDLE, S::READY, S::SYNCHRONIZED, S::VISIBLE, S::FOCUSED];
    const STOP: [S; 4] = [S::VISIBLE, S::SYNCHRONIZED, S::STOPPING, S::IDLE];

    #[track_caller]
    fn check(states: &[&[S]], duties: &[Duty], end: Lifecycle) {
        let mut lifecycle = Lifecycle::default();
        let done: Vec<_> =
            states.concat().into_iter().filter_map(|state| lifecycle.handle(state)).collect();
        assert_eq!((&done[..], lifecycle), (duties, end));
    }

    #[test]
    fn stopping_is_a_pause() {
        check(&[&START, &STOP], &[Duty::Begin, Duty::End], Lifecycle::Paused);
        let duties = [Duty::Begin, Duty::End, Duty::Begin];
        check(&[&START, &STOP, &START], &duties, Lifecycle::Running { focused: true });
    }

    #[test]
    fn frames_go_on_without_focus() {
        check(&[&START, &[S::VISIBLE]], &[Duty::Begin], Lifecycle::Running { focused: false });
    }

    #[test]
    fn a_repeated_state_asks_for_nothing_twice() {
        let states = [S::STOPPING, S::READY, S::READY, S::STOPPING, S::STOPPING];
        check(&[&states], &[Duty::Begin, Duty::End], Lifecycle::Paused);
    }

    #[test]
    fn exit_and_loss_are_final() {
        check(
            &[&START, &STOP, &[S::EXITING], &START],
            &[Duty::Begin, Duty::End],
            Lifecycle::Exited,
        );
        check(&[&START, &[S::LOSS_PENDING], &STOP], &[Duty::Begin], Lifecycle::Lost);
    }
}
