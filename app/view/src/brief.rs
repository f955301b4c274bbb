//! Lists and words that last for one frame. At their usual sizes they allocate nothing.

use std::fmt;
use std::ops::Deref;

use smallvec::SmallVec;

pub(crate) type Few<T> = SmallVec<[T; 16]>;
pub(crate) type Many<T> = SmallVec<[T; 128]>;

#[derive(Clone, Default)]
pub(crate) struct Words(SmallVec<[u8; 256]>);

impl Words {
    pub(crate) fn of(parts: fmt::Arguments<'_>) -> Self {
        let mut words = Self::default();
        _ = fmt::write(&mut words, parts);
        words
    }
}

/// As `format!`.
macro_rules! words {
    ($($parts:tt)*) => { $crate::brief::Words::of(format_args!($($parts)*)) };
}

impl fmt::Write for Words {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

impl Deref for Words {
    type Target = str;

    fn deref(&self) -> &str {
        std::str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl From<&str> for Words {
    fn from(text: &str) -> Self {
        Self(SmallVec::from_slice(text.as_bytes()))
    }
}

impl FromIterator<char> for Words {
    fn from_iter<T: IntoIterator<Item = char>>(letters: T) -> Self {
        let mut words = Self::default();
        letters.into_iter().for_each(|letter| _ = fmt::Write::write_char(&mut words, letter));
        words
    }
}
