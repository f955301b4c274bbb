//! Screenshots as pixels.

use std::io::Cursor;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use glam::{Vec2, Vec3};

use super::{Script, output_of, rig_variable};

/// sRGB pixels, in rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Picture {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// What the compositor shows: 960×540, with the left eye on the left.
    pub(crate) fn of_headset() -> Self {
        Self::of_screen("shot")
    }

    /// The same for the headset that a script moves.
    pub(crate) fn seen_by(script: &Script) -> Self {
        let mut shot = Command::new(rig_variable("XR_RIG"));
        shot.args(["shot", "-"]).envs(script.screen.iter().map(|it| ("XR_RIG_DISPLAY", it)));
        Self::decode(&output_of(&mut shot))
    }

    /// Where an eye's half of that shows a point that is seen from it. Its pixels are not square.
    pub(crate) fn in_eye(point: Vec3) -> Vec2 {
        Vec2::new(240.0, 270.0) + point.truncate() * Vec2::new(262.0, -273.6) / -point.z
    }

    /// The 1280×720 screen that windows are on.
    pub(crate) fn of_desktop() -> Self {
        Self::of_screen("desktop")
    }

    pub(crate) fn open(path: &Path) -> Self {
        Self::decode(&std::fs::read(path).unwrap())
    }

    fn of_screen(verb: &str) -> Self {
        Self::decode(&output_of(Command::new(rig_variable("XR_RIG")).args([verb, "-"])))
    }

    fn decode(png: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let pixels = bytes.chunks(info.color_type.samples()).map(|rgb| [rgb[0], rgb[1], rgb[2]]);
        Self { width: info.width as usize, height: info.height as usize, pixels: pixels.collect() }
    }

    /// The left and right halves of a stereo picture.
    pub(crate) fn eyes(&self) -> [Self; 2] {
        let width = self.width / 2;
        [0, width].map(|from| self.cropped(from..from + width, 0..self.height))
    }

    /// The part that is within `reach` pixels of `centre`, each way.
    pub(crate) fn around(&self, centre: Vec2, reach: usize) -> Self {
        let near =
            |at: f32, end| (at as usize).saturating_sub(reach)..(at as usize + reach).min(end);
        self.cropped(near(centre.x, self.width), near(centre.y, self.height))
    }

    fn cropped(&self, across: Range<usize>, down: Range<usize>) -> Self {
        let rows = self.pixels.chunks(self.width).take(down.end).skip(down.start);
        let pixels = rows.flat_map(|row| &row[across.clone()]).copied().collect();
        Self { width: across.len(), height: down.len(), pixels }
    }

    pub(crate) fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }

    pub(crate) fn count(&self, matches: impl Fn([u8; 3]) -> bool) -> usize {
        self.pixels.iter().filter(|&&pixel| matches(pixel)).count()
    }

    /// The mean position of the pixels that match, if any do.
    pub(crate) fn centre_of(&self, matches: impl Fn([u8; 3]) -> bool) -> Option<Vec2> {
        let found = self.pixels.iter().enumerate().filter(|&(_, &pixel)| matches(pixel));
        let (sum, count) = found.fold(([0, 0], 0), |([x, y], count), (at, _)| {
            ([x + at % self.width, y + at / self.width], count + 1)
        });
        (count > 0).then(|| Vec2::from(sum.map(|sum| sum as f32 / count as f32 + 0.5)))
    }
}
