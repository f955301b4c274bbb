//! Makes a frame shorter or longer by one period of its pitch, which leaves the pitch as it is.

use super::{FRAME, Frame};
use crate::dsp::energy;

/// In samples: from 400 Hz down to 80.
const SHORTEST_PERIOD: usize = 120;
pub(super) const LONGEST_PERIOD: usize = 600;

/// The two sides of a join overlap by this much.
const JOIN: usize = FRAME - LONGEST_PERIOD;

/// The search takes one sample in this many. Pitch lies far below what that loses.
const STRIDE: usize = 4;

/// A frame whose start repeats at least this well can be joined unnoticed.
const LIKE_ENOUGH: f32 = 0.7;

/// So can one whose power is below −45 dB.
const QUIET_POWER: f32 = 3e-5;

/// The shift at which a frame's start repeats best, and whether a join there would go unnoticed.
pub(super) fn period(frame: &Frame) -> (usize, bool) {
    let start = &frame[..JOIN];
    let likeness = |shift: usize| {
        let pairs = start.iter().zip(&frame[shift..]).step_by(STRIDE);
        let [both, first, second] = pairs.fold([0.0; 3], |[both, first, second], (a, b)| {
            [both + a * b, first + a * a, second + b * b]
        });
        (shift, both / f32::sqrt(first * second + f32::MIN_POSITIVE))
    };
    let better =
        |best: (usize, f32), other: (usize, f32)| if other.1 > best.1 { other } else { best };
    let shifts = (SHORTEST_PERIOD + STRIDE..LONGEST_PERIOD).step_by(STRIDE);
    let rough = shifts.map(likeness).fold((SHORTEST_PERIOD + STRIDE, -1.0), better);
    let (shift, likeness) = (rough.0 - STRIDE..rough.0 + STRIDE).map(likeness).fold(rough, better);
    (shift, likeness > LIKE_ENOUGH || energy(frame) < QUIET_POWER * FRAME as f32)
}

/// The frame up to `from`, fading into the frame from `to` on.
pub(super) fn jump(frame: &Frame, from: usize, to: usize) -> impl Iterator<Item = f32> {
    let join = (0..JOIN).map(move |at| {
        let (old, new) = (frame[from + at], frame[to + at]);
        old + (new - old) * (at as f32 / JOIN as f32)
    });
    frame[..from].iter().copied().chain(join).chain(frame[to + JOIN..].iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::{Noise, radians_per_sample};

    #[test]
    fn a_tone_carries_on_smoothly_over_a_jump_either_way() {
        for hz in [85.0, 130.0, 220.0] {
            let tone = |at: usize| 0.5 * (at as f32 * radians_per_sample(hz)).sin();
            let frame = std::array::from_fn(tone);
            let (period, is_unnoticed) = period(&frame);
            assert!(is_unnoticed);
            for (from, to) in [(0, period), (period, 0)] {
                assert_eq!(jump(&frame, from, to).count(), FRAME + from - to);
                assert!(
                    jump(&frame, from, to).enumerate().all(|(at, it)| (it - tone(at)).abs() < 0.01)
                );
            }
        }
    }

    #[test]
    fn loud_noise_has_no_place_for_a_join() {
        let mut noise = Noise::default();
        assert!(!period(&std::array::from_fn(|_| noise.sample())).1);
    }
}
