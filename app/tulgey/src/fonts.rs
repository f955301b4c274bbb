//! Finds typefaces among the system's for the letters that ours lacks.

use std::sync::mpsc::{self, Receiver, Sender};

use fontdb::{Database, ID, Style};
use tulgey_view::{Typeface, View, has_letter};

/// Each stays in memory, and a stranger chooses the letters of their own name.
const MOST_TYPEFACES: usize = 16;

#[derive(Default)]
pub(crate) struct SystemFonts {
    /// The faces, best first. They are listed when a letter is first wanted, which is seldom.
    catalogue: Option<(Database, Vec<ID>)>,
    found: Vec<Typeface>,
}

fn catalogue() -> (Database, Vec<ID>) {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    if cfg!(target_os = "android") {
        fonts.load_fonts_dir("/system/fonts");
    }
    let mut faces: Vec<_> = fonts.faces().collect();
    faces.sort_by_key(|face| {
        let is_sans = face.post_script_name.contains("Sans");
        (face.style != Style::Normal, face.monospaced, !is_sans, face.weight.0.abs_diff(600))
    });
    let order = faces.into_iter().map(|face| face.id).collect();
    (fonts, order)
}

impl SystemFonts {
    /// A typeface with this letter, unless one has been given already or there is none.
    pub(crate) fn find(&mut self, letter: char) -> Option<Typeface> {
        let covered = self.found.iter().any(|face| has_letter(face.file, face.index, letter));
        if covered || self.found.len() >= MOST_TYPEFACES {
            return None;
        }
        let (fonts, order) = self.catalogue.get_or_insert_with(catalogue);
        let take = |file: &[u8], index| {
            has_letter(file, index, letter).then(|| Typeface { file: file.to_vec().leak(), index })
        };
        let face = order.iter().find_map(|id| fonts.with_face_data(*id, take)?)?;
        self.found.push(face);
        Some(face)
    }
}

/// The same on a thread of its own.
pub(crate) struct FontSearch {
    wanted: Sender<char>,
    found: Receiver<Typeface>,
}

impl FontSearch {
    pub(crate) fn start() -> Self {
        let ((wanted, letters), (faces, found)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let mut fonts = SystemFonts::default();
            letters
                .iter()
                .filter_map(|letter| fonts.find(letter))
                .try_for_each(|face| faces.send(face))
        });
        Self { wanted, found }
    }

    pub(crate) fn serve(&self, view: &mut View) {
        view.wanted_letters().into_iter().for_each(|letter| _ = self.wanted.send(letter));
        self.found.try_iter().for_each(|face| view.add_typeface(face));
    }
}
