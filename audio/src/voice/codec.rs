//! Opus, from two crates. unsafe-libopus decodes a loss as full-scale noise, and opus-rs overshoots
//! its bit rate and corrects errors badly when it encodes. Each is sound in the other direction.

#![allow(unsafe_code, reason = "the encoder is translated from C, and takes raw pointers")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use unsafe_libopus as unsafe_opus;

use super::packet::MOST_OPUS_BYTES;
use super::{FRAME, Frame};
use crate::RATE;

const SETTINGS: [(i32, i32); 5] = [
    // With every header, this stays within 64 kbit/s.
    (unsafe_opus::OPUS_SET_BITRATE_REQUEST, 24_000),
    (unsafe_opus::OPUS_SET_SIGNAL_REQUEST, unsafe_opus::OPUS_SIGNAL_VOICE),
    (unsafe_opus::OPUS_SET_MAX_BANDWIDTH_REQUEST, unsafe_opus::OPUS_BANDWIDTH_SUPERWIDEBAND),
    (unsafe_opus::OPUS_SET_COMPLEXITY_REQUEST, 5),
    // While loss is expected, each packet also holds a rough copy of the one before.
    (unsafe_opus::OPUS_SET_INBAND_FEC_REQUEST, 1),
];

/// The copies cost the treble above 8 kHz. Told of more loss, the encoder starves the speech itself.
const EXPECTED_LOSS_PERCENT: i32 = 10;

/// Give it only this device's own sound.
pub(super) struct Encoder {
    state: NonNull<unsafe_opus::OpusEncoder>,
    packet: [u8; MOST_OPUS_BYTES],
}

impl Encoder {
    pub(super) fn new() -> Self {
        // SAFETY: the only pointer is to a live integer.
        let state = unsafe {
            unsafe_opus::opus_encoder_create(
                RATE as i32,
                1,
                unsafe_opus::OPUS_APPLICATION_VOIP,
                &mut 0,
            )
        };
        let state = NonNull::new(state).expect("Opus takes one channel at 48 kHz");
        let mut encoder = Self { state, packet: [0; MOST_OPUS_BYTES] };
        SETTINGS.into_iter().for_each(|(request, value)| encoder.set(request, value));
        encoder.expect_loss(false);
        encoder
    }

    pub(super) fn expect_loss(&mut self, is_expected: bool) {
        let percent = if is_expected { EXPECTED_LOSS_PERCENT } else { 0 };
        self.set(unsafe_opus::OPUS_SET_PACKET_LOSS_PERC_REQUEST, percent);
        // Lengths that follow the speech show through the seal (RFC 6562), so they are fixed where
        // they can be. But a copy can fill a packet of fixed length, and leave gaps of its own.
        self.set(unsafe_opus::OPUS_SET_VBR_REQUEST, is_expected.into());
    }

    fn set(&mut self, request: i32, value: i32) {
        // SAFETY: the state is live, and every request in this file takes one integer.
        let result = unsafe { unsafe_opus::opus_encoder_ctl!(self.state.as_ptr(), request, value) };
        assert_eq!(result, unsafe_opus::OPUS_OK);
    }

    /// After an error it gives no bytes, which a decoder takes for a loss.
    pub(super) fn encode(&mut self, frame: &Frame) -> &[u8] {
        // SAFETY: the state is live and ours alone, and both lengths are the arrays' own.
        let length = unsafe {
            unsafe_opus::opus_encode_float(
                self.state.as_ptr(),
                frame.as_ptr(),
                FRAME as i32,
                self.packet.as_mut_ptr(),
                MOST_OPUS_BYTES as i32,
            )
        };
        &self.packet[..length.max(0) as usize]
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        // SAFETY: it came from `opus_encoder_create`, and is not used again.
        unsafe { unsafe_opus::opus_encoder_destroy(self.state.as_ptr()) }
    }
}

/// What a frame is made from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Own(&'a [u8]),
    /// The rough copy in the packet after it.
    Next(&'a [u8]),
    /// The frames before it, carried on.
    Guess,
}

pub(super) struct Decoder(opus_rs::OpusDecoder);

impl Decoder {
    pub(super) fn new() -> Self {
        Self(opus_rs::OpusDecoder::new(RATE as i32, 1).expect("Opus gives one channel at 48 kHz"))
    }

    /// A packet that can't be decoded gives silence. It is a stranger's, so even a panic is caught.
    pub(super) fn decode(&mut self, source: Source<'_>) -> Frame {
        let mut frame = [0.0; FRAME];
        let decoded = catch_unwind(AssertUnwindSafe(|| match source {
            Source::Own(packet) => self.0.decode(packet, FRAME, &mut frame),
            Source::Next(packet) => self.0.decode_fec(packet, FRAME, &mut frame),
            Source::Guess => self.0.decode(&[], FRAME, &mut frame),
        }));
        let is_sound = matches!(decoded, Ok(Ok(FRAME))) && frame.iter().all(|it| it.is_finite());
        if is_sound { frame } else { [0.0; FRAME] }
    }
}
