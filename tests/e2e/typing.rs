//! Agents type in one note at once.

use serde_json::json;

use crate::agent::{Agent, assert_equal_hashes};
use crate::building::Site;

impl Agent {
    fn text(&mut self, id: &str) -> String {
        self.catch_up();
        self.entry(id)["text"].as_str().unwrap().to_owned()
    }
}

#[test]
fn two_agents_type_at_once_and_each_letter_lands_where_it_was_meant() {
    let (_site, mut ann, mut ben) = Site::new();
    let id = ann.create(json!({ "kind": "note", "text": "[🦔][]" }));
    assert_eq!(ben.text(&id), "[🦔][]");
    let [hers, his] =
        ["’Twas brillig, and the slithy toves ", "did gyre 👩‍🔬 and gimble e\u{301} in the wabe "]
            .map(|it| it.repeat(3));
    let (mut her_letters, mut his_letters) = (hers.chars().zip(2..), his.chars().zip(4..));
    for _ in 0..200 {
        for (agent, letters) in [(&mut ann, &mut her_letters), (&mut ben, &mut his_letters)] {
            if let Some((letter, at)) = letters.next() {
                agent.tell(json!({ "do": "type", "id": id, "at": at, "text": letter }));
            }
        }
    }
    hers.chars().for_each(|_| _ = ann.reply());
    his.chars().for_each(|_| _ = ben.reply());
    assert_eq!(ann.text(&id), format!("[🦔{hers}][{his}]"));
    assert_equal_hashes(&mut [&mut ann, &mut ben]);

    hers.chars().for_each(|_| ann.tell(json!({ "do": "undo" })));
    hers.chars().for_each(|_| _ = ann.reply());
    assert_eq!(ben.text(&id), format!("[🦔][{his}]"));
}

#[test]
fn a_place_counts_into_the_text_as_the_agent_last_saw_it() {
    let (_site, mut ann, mut ben) = Site::new();
    let id = ann.create(json!({ "kind": "note", "text": "one two" }));
    ben.ask(json!({ "do": "type", "id": id, "at": 0, "text": "zero " }));
    ann.catch_up();
    ann.ask(json!({ "do": "type", "id": id, "at": 4, "erase": 3, "text": "2" }));
    assert_eq!(ben.text(&id), "zero one 2");

    // Typing that is refused, or undone, is not in the text that it counts into.
    let why = ben.refusal(json!({ "do": "type", "id": id, "at": 0, "text": "x".repeat(70_000) }));
    assert!(why.contains("at most"), "{why}");
    ben.ask(json!({ "do": "type", "id": id, "at": 4, "erase": 4 }));
    ben.ask(json!({ "do": "undo" }));
    ben.ask(json!({ "do": "type", "id": id, "at": 5, "text": "+" }));
    assert_eq!(ann.text(&id), "zero +one 2");
    assert!(
        ann.refusal(json!({ "do": "type", "id": id, "at": 12, "text": "!" }))
            .contains("11 characters")
    );
}
