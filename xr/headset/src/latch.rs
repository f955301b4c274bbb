//! A button made from a value that wavers.

/// Goes down at one threshold and up at another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Latch {
    /// Down, but for some other purpose, so it counts for nothing until it has been let go. Every
    /// latch starts here: a hand that appears with its trigger held was pressing something else.
    #[default]
    Ignored,
    Up,
    Down,
}

impl Latch {
    /// Between `pressed` and `released`, nothing changes. Returns whether the latch is down.
    pub(crate) fn update(&mut self, pressed: bool, released: bool) -> bool {
        if released {
            *self = Self::Up;
        } else if pressed && *self == Self::Up {
            *self = Self::Down;
        }
        *self == Self::Down
    }
}
