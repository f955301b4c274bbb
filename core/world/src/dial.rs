//! The numbers that tune how a thing or a joint behaves.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Kind;

/// Part of messages and documents, so it only gains variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dial {
    Mass,
    Friction,
    Bounce,
    /// How far a hinge turns each way from where it was fitted.
    Swing,
    Speed,
    /// The most torque that a motor gives.
    Strength,
    Stiffness,
    Damping,
    /// A spring's, at rest.
    Length,
    /// A light's. At 1, it is about as strong as the sun on what is close to it.
    Brightness,
    /// How far a light reaches.
    Range,
}

impl Dial {
    pub const ALL: [Self; 11] = {
        use Dial::*;
        [
            Mass, Friction, Bounce, Swing, Speed, Strength, Stiffness, Damping, Length, Brightness,
            Range,
        ]
    };
    /// Those that mean something on this kind of object.
    pub fn of(kind: Kind) -> &'static [Self] {
        match kind {
            Kind::Hinge => &[Self::Swing],
            Kind::Light => &[Self::Brightness, Self::Range],
            Kind::Motor => &[Self::Speed, Self::Strength],
            Kind::Spring => &[Self::Stiffness, Self::Damping, Self::Length],
            _ if kind.is_solid() || kind == Kind::Group => {
                &[Self::Mass, Self::Friction, Self::Bounce]
            }
            _ => &[],
        }
    }

    fn facts(self) -> (RangeInclusive<f32>, &'static str, f32) {
        match self {
            Self::Mass => (0.001..=1e6, "kg", 1.0),
            Self::Friction => (0.0..=2.0, "", 0.7),
            Self::Bounce => (0.0..=1.0, "", 0.15),
            Self::Swing => (0.0..=180.0, "°", 180.0),
            Self::Speed => (-600.0..=600.0, "rpm", 20.0),
            Self::Strength => (0.0..=1e8, "N·m", 100.0),
            Self::Stiffness => (0.0..=1e8, "N/m", 100.0),
            Self::Damping => (0.0..=1e6, "N·s/m", 1.0),
            Self::Length => (0.0..=1000.0, "m", 1.0),
            Self::Brightness => (0.0..=20.0, "", 1.0),
            Self::Range => (0.1..=100.0, "m", 4.0),
        }
    }

    pub fn unit(self) -> &'static str {
        self.facts().1
    }

    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What it is until it is set. A thing's mass follows from its shape instead.
    pub(crate) fn usual(self, kind: Kind) -> f32 {
        if (self, kind) == (Self::Bounce, Kind::Sphere) { 0.6 } else { self.facts().2 }
    }

    pub(crate) fn limited(self, value: f32) -> f32 {
        let range = self.facts().0;
        value.clamp(*range.start(), *range.end())
    }

    pub(crate) fn checked(self, value: f32) -> Result<f32, String> {
        let (range, unit, _) = self.facts();
        if range.contains(&value) {
            return Ok(value + 0.0);
        }
        let most = format!("{} {unit}", range.end());
        Err(format!("The {} must be from {} to {}.", self.word(), range.start(), most.trim_end()))
    }
}
