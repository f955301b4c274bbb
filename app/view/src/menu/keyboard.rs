//! The on-screen keyboard. It is a panel of its own, so its keys take no focus from a text field.

use egui::{Button, Event, Key, Modifiers, Ui, vec2};
use glam::Vec2;

pub(crate) const SIZE: Vec2 = Vec2::new(660.0, 296.0);
const KEY: egui::Vec2 = vec2(57.0, 48.0);

const LETTERS: [&str; 4] = ["1234567890", "qwertyuiop", "asdfghjkl:", "zxcvbnm.-'"];
const OTHERS: [&str; 4] = ["/[](),!?&_", "àáâãäåæçèé", "êëìíîïñòóô", "õöøùúûüýßœ"];

const SIGNS: [&str; 4] = ["(){}[]<>=;", "+-*/%!&|?_", "\"`$#\\,.:^~", "1234567890"];

#[derive(Clone, Copy, Default, PartialEq)]
enum Layer {
    #[default]
    Letters,
    Others,
    Signs,
}

#[derive(Default)]
pub(crate) struct Keyboard {
    capital: bool,
    layer: Layer,
}

fn stroke(key: Key, pressed: bool) -> Event {
    Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE }
}

impl Keyboard {
    pub(crate) fn show(&mut self, ui: &mut Ui, enter: &str, typed: &mut Vec<Event>) {
        ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
        for row in [LETTERS, OTHERS, SIGNS][self.layer as usize] {
            ui.horizontal(|ui| {
                for letter in row.chars() {
                    let text = if self.capital {
                        letter.to_uppercase().collect()
                    } else {
                        String::from(letter)
                    };
                    if ui.add_sized(KEY, Button::new(&text)).clicked() {
                        typed.push(Event::Text(text));
                        self.capital = false;
                    }
                }
            });
        }
        ui.horizontal(|ui| {
            let mut key =
                |word, width| ui.add_sized(vec2(width, KEY.y), Button::new(word)).clicked();
            self.capital ^= key("Shift", 88.0);
            for (layer, word) in [(Layer::Others, "é ?"), (Layer::Signs, "{ =")] {
                let is_shown = self.layer == layer;
                if key(if is_shown { "abc" } else { word }, 72.0) {
                    self.layer = if is_shown { Layer::Letters } else { layer };
                }
            }
            typed.extend(key("Space", 122.0).then(|| Event::Text(" ".into())));
            for (word, code) in [("Erase", Key::Backspace), (enter, Key::Enter)] {
                if key(word, 120.0) {
                    typed.extend([stroke(code, true), stroke(code, false)]);
                }
            }
        });
    }
}
