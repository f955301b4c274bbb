//! What reaches a reflector, its disk and the logs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::agent::Agent;
use crate::programs::{Home, Running, printed_by};

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn known_texts_are_neither_in_the_reflectors_folder_nor_in_what_it_receives() {
    let [box_home, ann_home, ben_home, scratch] = [(); 4].map(|()| Home::new());
    let mut reflector = box_home.reflector("127.0.0.1:0");
    let (received, log) = (scratch.path().join("received"), scratch.path().join("out"));
    reflector.env("RUST_LOG", "tulgey=trace,received=trace");
    let mut reflector = Running::logging_to(&mut reflector, &received);
    let link = reflector.line();
    let invite = printed_by(&mut ann_home.new_world(&link));
    let mut ann = Agent::join_from(&ann_home, &invite, "Brillig");
    let id = ann.create(json!({ "kind": "note", "name": "Slithy", "text": "Mimsy" }));
    ann.ask(json!({ "do": "type", "id": id, "at": 0, "text": "Borogove" }));
    ann.ask(json!({ "do": "say", "text": "Outgrabe" }));
    ann.ask(
        json!({ "do": "script", "id": id, "source": "fn on_start() { this.it = \"Frumious\"; }" }),
    );
    // A sound is kept as a file, and this one has words for its samples.
    let (file, samples) = (scratch.path().join("Vorpal.wav"), "Bandersnatch".repeat(9000));
    let header = [
        &b"RIFF"[..],
        &(samples.len() as u32 + 36).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data",
        &(samples.len() as u32).to_le_bytes(),
    ];
    fs::write(&file, [&header.concat(), samples.as_bytes()].concat()).unwrap();
    let sound = ann.make(json!({ "do": "import", "path": file }));
    let passed_on =
        ann.ask(json!({ "do": "invite", "role": "visitor", "single_use": true }))["invite"].take();
    let passed_on = passed_on.as_str().unwrap();
    ann.sync();
    let mut ben = Agent::join_from(&ben_home, passed_on, "Jubjub");
    ben.ask(json!({ "do": "save", "id": sound, "path": log }));
    assert_eq!(fs::read(&log).unwrap(), fs::read(&file).unwrap());
    // The last one out leaves a checkpoint.
    let logs = [ben, ann]
        .map(|mut it| it.running.finish().success().then(|| it.running.log()).unwrap())
        .concat();
    reflector.signal("INT");
    assert!(reflector.finish().success());

    let stored = files_under(box_home.path());
    let kinds = ["checkpoint-", "journal-", "assets/"];
    assert!(kinds.iter().all(|kind| stored.iter().any(|it| it.to_str().unwrap().contains(kind))));
    // A text may be cut between two packets.
    let heard = fs::read_to_string(&received).unwrap();
    let joined: String =
        heard.lines().filter_map(|it| Some(it.split_once("Received: ")?.1)).collect();
    assert!(
        joined.len() > samples.len() && joined.contains("tulgey"),
        "the model's name is not sealed"
    );
    let mut seen: Vec<_> =
        stored.iter().map(|path| fs::read(path).unwrap().escape_ascii().to_string()).collect();
    seen.extend([heard, joined]);
    let texts = [
        "Brillig",
        "Slithy",
        "Mimsy",
        "Borogove",
        "Outgrabe",
        "Frumious",
        "Vorpal",
        "Bandersnatch",
        "Jubjub",
    ];
    for text in texts {
        assert!(seen.iter().all(|it| !it.contains(text)), "{text}");
    }
    seen.push(logs);
    for invite in [&invite, passed_on] {
        let secret = invite.parse::<tulgey_client::Invite>().unwrap().secret.0;
        for form in [secret.escape_ascii().to_string(), invite.rsplit('/').next().unwrap().into()] {
            assert!(seen.iter().all(|it| !it.contains(&form)));
        }
    }

    let mut private = vec![box_home.path().join("reflector/identity")];
    private.extend(
        files_under(&ann_home.path().join("worlds"))
            .into_iter()
            .chain([ann_home.path().join("device.key")]),
    );
    for path in private {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}
