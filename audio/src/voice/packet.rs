//! One frame of speech as it travels. `docs/protocol.md` has the layout.

/// Room for 64 kbit/s, so that a later version may send more than this one does.
pub(super) const MOST_OPUS_BYTES: usize = 160;

const IS_LAST: u8 = 0x80;
const PEAK_STEP_DB: f32 = 0.5;

#[derive(Clone, Copy)]
pub(crate) struct Packet {
    /// It counts the frames of silence too, so it is the speaker's clock.
    pub(crate) number: u32,
    /// Silence follows, and is no loss.
    pub(super) is_last: bool,
    /// How many steps the loudest sample is below full scale.
    peak_steps: u8,
    opus: [u8; MOST_OPUS_BYTES],
    length: usize,
}

impl Packet {
    pub(super) fn write(number: u32, is_last: bool, peak: f32, opus: &[u8]) -> Vec<u8> {
        let steps = ((-20.0 * peak.log10() / PEAK_STEP_DB) as u8).min(!IS_LAST);
        [&number.to_le_bytes()[..], &[steps | if is_last { IS_LAST } else { 0 }], opus].concat()
    }

    pub(crate) fn read(bytes: &[u8]) -> Option<Self> {
        let (number, rest) = bytes.split_first_chunk()?;
        let (flags, encoded) = rest.split_first()?;
        let mut opus = [0; MOST_OPUS_BYTES];
        opus.get_mut(..encoded.len())?.copy_from_slice(encoded);
        Some(Self {
            number: u32::from_le_bytes(*number),
            is_last: flags & IS_LAST != 0,
            peak_steps: flags & !IS_LAST,
            opus,
            length: encoded.len(),
        })
    }

    /// Its loudest sample, which is known without decoding it.
    pub(super) fn peak(&self) -> f32 {
        10_f32.powf(-f32::from(self.peak_steps) * PEAK_STEP_DB / 20.0)
    }

    pub(super) fn opus(&self) -> &[u8] {
        &self.opus[..self.length]
    }
}
