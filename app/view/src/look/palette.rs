//! The colours that more than one thing shares, as sRGB.

use tulgey_scene::Color;

pub(crate) const CREAM: u32 = 0xfb_f1dc;
pub(crate) const INK: u32 = 0x26_2a3d;
pub(super) const CORAL: u32 = 0xe8_604c;
pub(crate) const AMBER: u32 = 0xfa_ba3c;
pub(crate) const TEAL: u32 = 0x2a_b2aa;
/// Dark enough to carry cream text.
pub(crate) const DEEP_TEAL: u32 = 0x14_7a76;
/// What one's own hand has hold of.
pub(crate) const HELD: u32 = 0x5c_f2ff;
pub(super) const WOOD: u32 = 0xc9_9460;
pub(super) const DARK_WOOD: u32 = 0x8a_5c3e;
pub(super) const STONE: u32 = 0xb5_a89e;

/// None is the green of grass, and neighbours differ in lightness as well as hue.
const PEOPLE: [u32; 12] = [
    0xff_8c69, 0x5c_a8f8, 0xff_c940, 0xa9_78e8, 0x35_cdbd, 0xf7_7fb8, 0xf2_9430, 0x6a_70e0,
    0xc5_e060, 0xd6_4560, 0x8f_dcf7, 0xb8_8560,
];

/// The colour of the person with this number. The colours repeat after twelve.
pub(crate) fn person_color(index: usize) -> Color {
    Color::hex(PEOPLE[index % PEOPLE.len()])
}
