//! Draws what scripts add to a space: labels, lamplight, and word of what has gone wrong.

use glam::Vec3;
use tulgey_scene::{Color, Lamp};
use tulgey_world::{Dial, Kind, Life, Object};

use crate::brief::{Few, Many, Words};
use crate::look::Painter;
use crate::motion::seconds;
use crate::visit::Visit;

/// Each is a square to place in every frame. The labels that look largest have them.
const LETTERS: usize = 6000;
const MOST_LETTERS_EACH: usize = 600;
/// A label that looks smaller than this angle is left out.
const LEGIBLE: f32 = 0.004;
const MOST_COMPLAINTS: usize = 3;
const COMPLAINTS_WITHIN_M: f32 = 25.0;
const FAULT_SHOWN_S: f64 = 8.0;

fn complaint(life: &Life, now_s: f64) -> Option<String> {
    let suspension = life.suspended.as_ref().map(|why| format!("Its script is suspended. {why}"));
    let is_fresh = |line: &&tulgey_world::LogLine| now_s - seconds(line.at_us) < FAULT_SHOWN_S;
    suspension.or_else(|| {
        let failure = life.fault.as_ref()?.tail();
        life.log.iter().filter(is_fresh).find(|line| line.text.ends_with(&failure))?;
        Some(format!("Its script failed{failure}"))
    })
}

/// Gives the lamps, nearest first.
pub(crate) fn scripted(visit: &Visit, viewer: Vec3, painter: &mut Painter<'_>) -> Few<Lamp> {
    let (mut lamps, mut labels, mut complaints) = (Few::new(), Many::new(), Vec::new());
    for (_, shown) in visit.seen() {
        for part in shown.thing.parts.iter() {
            let object: &Object = &part.object;
            let pose = || shown.pose * part.thing_from_part;
            match object.kind {
                Kind::Label => {
                    labels.push((object.size.y / pose().position.distance(viewer), pose(), object))
                }
                Kind::Light if object.dial(Dial::Brightness) > 0.0 => lamps.push(Lamp {
                    at: pose().position,
                    color: Color::srgb(object.color.0).times(object.dial(Dial::Brightness)),
                    range_m: object.dial(Dial::Range),
                }),
                _ => {}
            }
            if let Some(words) = object.life().and_then(|it| complaint(it, visit.clock.shown_s())) {
                let at = part.middle(shown.pose).position
                    + Vec3::Y * (object.size.y / 2.0 + 0.1).min(1.5);
                complaints.push((at.distance(viewer), at, words));
            }
        }
    }
    labels.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut letters = 0;
    for (_, pose, label) in labels.into_iter().take_while(|(looks, ..)| *looks > LEGIBLE) {
        let text: Words = label.content().text.chars().take(MOST_LETTERS_EACH).collect();
        letters += text.len();
        if letters > LETTERS {
            break;
        }
        painter.sign(&text, pose, label.size, Color::srgb(label.color.0));
    }
    complaints.sort_by(|a, b| a.0.total_cmp(&b.0));
    complaints.retain(|(distance, ..)| *distance < COMPLAINTS_WITHIN_M);
    complaints.iter().take(MOST_COMPLAINTS).for_each(|(_, at, words)| painter.caption(words, *at));
    let beyond = |lamp: &Lamp| lamp.at.distance(viewer) - lamp.range_m;
    lamps.sort_by(|a, b| beyond(a).total_cmp(&beyond(b)));
    lamps
}
