//! Mouse and keyboard, as VNC has them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How often a watcher says what it still holds down.
pub(crate) const HOLDING_EVERY: Duration = Duration::from_millis(500);
/// More than there are fingers.
pub(crate) const MAX_KEYS_DOWN: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Pointer {
        /// From 0 to 1, from the top left.
        at: [f32; 2],
        /// From the lowest bit: left, middle, right, and the wheel up, down, left and right.
        buttons: u8,
    },
    Key {
        keysym: u32,
        is_down: bool,
    },
}

/// A watcher's reply to the cast. It only gains variants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reply {
    Input(Input),
    /// What isn't mentioned is let go in time, so a lost release leaves nothing stuck.
    Holding {
        keys: Vec<u32>,
        buttons: bool,
    },
}

impl Reply {
    pub(crate) fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a type that postcard can write")
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

/// The X keysym that types a character.
pub fn keysym(character: char) -> u32 {
    const VOID: u32 = 0xff_ffff;
    match character {
        '\n' | '\r' => 0xff0d,
        '\u{8}' | '\t' | '\u{1b}' => 0xff00 | u32::from(character),
        '\u{7f}' => 0xffff,
        _ if character.is_control() => VOID,
        ..='\u{ff}' => character.into(),
        _ => 0x0100_0000 | u32::from(character),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_have_their_keysyms() {
        assert_eq!(
            ['A', 'é', '\n', '\t', '→'].map(keysym),
            [0x41, 0xe9, 0xff0d, 0xff09, 0x100_2192]
        );
    }

    #[test]
    fn replies_have_the_bytes_that_were_released() {
        let pointer = Input::Pointer { at: [0.5, 1.0], buttons: 4 };
        for (reply, bytes) in [
            (Reply::Input(pointer), &[0, 0, 0, 0, 0, 63, 0, 0, 128, 63, 4][..]),
            (Reply::Input(Input::Key { keysym: 97, is_down: true }), &[0, 1, 97, 1]),
            (Reply::Holding { keys: vec![97], buttons: false }, &[1, 1, 97, 0]),
        ] {
            assert_eq!((reply.encode(), Reply::decode(bytes)), (bytes.to_vec(), Some(reply)));
        }
    }
}
