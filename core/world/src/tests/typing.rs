use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::making::*;
use super::whims::Dice;
use super::*;

const CY: Who = (4, Role::Editor);

fn note(text: &str) -> (Play, ObjectId) {
    let mut play = Play::new(Template::Empty);
    let id = play.make(ANN, Kind::Note, vec![Property::Text(text.into())]);
    (play, id)
}

/// Someone whose replica lags, and who sees their own typing before its echo.
struct Typist {
    who: Who,
    replica: Play,
    /// How many of the reflector's messages the replica has executed.
    heard: usize,
    /// Without an echo yet. So many of them have reached the reflector.
    pending: VecDeque<Action>,
    delivered: usize,
}

impl Typist {
    fn sees(&self, id: ObjectId) -> Arc<Letters> {
        let mut rehearsal =
            Rehearsal::new(HOME, Pace::default(), person(self.who), "", Default::default());
        rehearsal.cast(id, self.replica.object(id));
        self.pending.iter().for_each(|it| _ = rehearsal.play(std::slice::from_ref(it)).unwrap());
        rehearsal.world().object(id).unwrap().letters()
    }

    fn deliver(&mut self, order: &mut Vec<(Who, Action)>) {
        if let Some(action) = self.pending.get(self.delivered) {
            order.push((self.who, action.clone()));
            self.delivered += 1;
        }
    }

    fn hear(&mut self, order: &[(Who, Action)]) {
        let Some((who, action)) = order.get(self.heard) else { return };
        self.replica.act(*who, action.clone()).unwrap();
        self.heard += 1;
        if *who == self.who {
            self.pending.pop_front();
            self.delivered -= 1;
        }
    }
}

/// A grapheme that no other number gives: an ideograph, alone or with marks, or a pair of emoji.
fn grapheme(number: u32) -> String {
    let letter = |code| char::from_u32(code).unwrap();
    let (base, face) = (letter(0x4e00 + number), |it| letter(0x1f600 + it));
    match number % 4 {
        0 => format!("{base}\u{301}\u{323}"),
        1 => format!("{}\u{200d}{}", face(number / 64), face(number % 64)),
        _ => base.into(),
    }
}

fn graphemes(text: &str) -> Vec<String> {
    text.graphemes(true).map(String::from).collect()
}

#[test]
fn concurrent_typing_under_delay_converges_with_nothing_lost_doubled_or_out_of_order() {
    for seed in 0..25 {
        let (mut dice, start) = (Dice(seed), (0..6).map(grapheme).collect::<String>());
        let id = note(&start).1;
        let typist = |who| Typist {
            who,
            replica: note(&start).0,
            heard: 0,
            pending: VecDeque::new(),
            delivered: 0,
        };
        let (mut typists, mut order) = ([ANN, BEN, CY].map(typist), Vec::new());
        let (mut alive, mut meant) = (BTreeSet::from_iter(graphemes(&start)), Vec::new());
        for turn in 6..700 {
            let typist = &mut typists[dice.below(3)];
            match dice.below(4) {
                0 => (0..dice.below(4)).for_each(|_| typist.deliver(&mut order)),
                1 | 2 => (0..dice.below(4)).for_each(|_| typist.hear(&order)),
                _ => {
                    let letters = typist.sees(id);
                    let mut seen = graphemes(&letters.text());
                    let from = dice.below(seen.len() + 1);
                    let to = (from + dice.pick(&[0, 0, 0, 1, 2])).min(seen.len());
                    let [start, end] = [from, to].map(|it| seen[..it].concat().chars().count());
                    let typed = (dice.below(6) > 0).then(|| grapheme(turn));
                    let typing =
                        letters.typing(start..end, turn * 4, typed.as_deref().unwrap_or(""));
                    typist.pending.push_back(Action::Type { id, typing });
                    alive.extend(typed.clone());
                    seen.splice(from..to, typed).for_each(|erased| _ = alive.remove(&erased));
                    assert_eq!(typist.sees(id).text(), seen.concat(), "seed {seed}");
                    meant.push(seen);
                }
            }
        }
        while typists.iter().any(|it| !it.pending.is_empty() || it.heard < order.len()) {
            for typist in &mut typists {
                typist.deliver(&mut order);
                typist.hear(&order);
            }
        }
        let hashes = typists.each_ref().map(|it| it.replica.island.hash());
        assert!(hashes.iter().all(|hash| *hash == hashes[0]), "seed {seed}");
        let end = graphemes(typists[0].replica.text(id));
        assert!(end.len() > 20 && end.len() == alive.len(), "seed {seed}");
        assert_eq!(BTreeSet::from_iter(end.clone()), alive, "seed {seed}");
        for seen in meant {
            let places = seen.iter().filter_map(|it| end.iter().position(|other| other == it));
            assert!(places.is_sorted(), "seed {seed}: {seen:?} became {end:?}");
        }
    }
}

#[test]
fn late_typing_lands_where_it_was_meant_and_a_caret_keeps_its_place() {
    let (mut play, id) = note("one two three");
    let seen = play.object(id).letters();
    play.write(ANN, id, 0..8, "");
    play.write(ANN, id, 0..0, "zero ");
    play.act(BEN, Action::Type { id, typing: seen.typing(13..13, 0, "!") }).unwrap();
    play.act(BEN, Action::Type { id, typing: seen.typing(4..9, 1, "T") }).unwrap();
    assert_eq!(play.text(id), "zero Three!");
    assert_eq!(play.object(id).letters().index(seen.caret(11)), "zero Thr".len());
}

#[test]
fn a_grapheme_is_erased_whole_and_never_split() {
    let (mut play, id) = note("a👨‍👩‍👧e\u{301}🇳🇱");
    play.write(ANN, id, 3..3, "x");
    assert_eq!(play.text(id), "a👨‍👩‍👧xe\u{301}🇳🇱");
    play.write(ANN, id, 2..3, "");
    play.write(ANN, id, 5..6, "");
    assert_eq!(play.text(id), "axe\u{301}");

    let seen = play.object(id).letters();
    play.write(ANN, id, 1..1, "\u{308}");
    play.act(BEN, Action::Type { id, typing: seen.typing(1..1, 0, "b") }).unwrap();
    assert_eq!(play.text(id), "a\u{308}bxe\u{301}");
}

#[test]
fn undo_takes_back_only_ones_own_letters() {
    let (mut play, id) = note("tove");
    play.write(ANN, id, 0..0, "slithy ");
    play.write(BEN, id, 3..3, "BEN");
    play.write(ANN, id, 10..14, "");
    play.undo(ANN).and(play.undo(ANN)).unwrap();
    assert_eq!(play.text(id), "BENtove");
    let mut play = play.reopened();
    play.redo(ANN).unwrap();
    assert_eq!(play.text(id), "sliBENthy tove");
}

#[test]
fn a_full_note_and_a_repeated_message_are_refused() {
    let (mut play, id) = note(&"x".repeat(MAX_TEXT_BYTES - 1));
    let typing = play.object(id).letters().typing(0..0, 0, "é");
    assert_refused(play.act(ANN, Action::Type { id, typing }), "at most");
    let typing = play.object(id).letters().typing(0..1, 0, "y");
    play.act(ANN, Action::Type { id, typing: typing.clone() }).unwrap();
    assert_refused(play.act(ANN, Action::Type { id, typing }), "already");
    assert_eq!(play.text(id).len(), MAX_TEXT_BYTES - 1);
}

#[test]
fn a_note_forgets_erased_letters_in_the_end_and_can_still_be_typed_in() {
    let (mut play, id) = note("<>");
    for _ in 0..20 {
        let typing =
            play.object(id).letters().typing(1..1, play.sent as u32 * 50_000, &"x".repeat(40_000));
        play.act(ANN, Action::Type { id, typing }).unwrap();
        play.write(BEN, id, 1..40_001, "");
    }
    play.write(BEN, id, 1..1, "y");
    assert_eq!(play.text(id), "<y>");
    assert!(crate::ids::weight(play.object(id)) < 400_000);
}
