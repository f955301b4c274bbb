//! Files brought in by agents, and what others then see.

use std::fs;
use std::path::{Path, PathBuf};

use glam::Vec3;
use serde_json::{Value, json};
use tulgey_client::{AssetHash, Client, Device, Options};
use tulgey_world::{Facts, File, Kind, Message, Property, SpaceId, World};

use crate::agent::{Agent, assert_equal_hashes};
use crate::programs::{Home, Running, address_of, printed_by, refusal_of};
use crate::specimens::{self, put};
use crate::support::Picture;

const AT: Vec3 = Vec3::new(0.0, 1.5, 0.0);
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 130 && green.max(blue) < red / 2
}

fn is_blue([red, green, blue]: [u8; 3]) -> bool {
    is_red([blue, green, red])
}

/// Tiny letters may differ by a shade, as each program packs its own in the order that it met them.
#[track_caller]
fn assert_alike(one: &Picture, other: &Picture) {
    let differing = one.pixels.iter().zip(&other.pixels).filter(|(a, b)| a != b).count();
    assert!(differing < 100, "{differing} pixels differ");
}

impl Agent {
    #[track_caller]
    pub(crate) fn import(&mut self, path: &Path, at: Vec3) -> Value {
        self.ask(json!({ "do": "import", "path": path, "at": at }))
    }

    /// From +z, in 200 × 200 pixels.
    #[track_caller]
    pub(crate) fn look(&mut self, at: Vec3, distance: f32) -> Picture {
        let file = tempfile::NamedTempFile::new().unwrap();
        let from = at + Vec3::Z * distance;
        self.ask(json!({ "do": "shot", "path": file.path(), "from": from, "toward": at, "pixels": [200, 200] }));
        Picture::open(file.path())
    }
}

#[test]
fn every_public_sample_gives_its_stated_result() {
    let Some(samples) = std::env::var_os("TULGEY_SAMPLES").map(PathBuf::from) else {
        return println!("Left out, as TULGEY_SAMPLES is not set.");
    };
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let mut agent = Agent::join(&invite, "Ann");
    let [bare, bare_behind] = [1.5, -1.5].map(|distance| agent.look(AT, distance));
    let models = [
        ("Box.glb", 12, Some([1.0; 3])),
        ("Box/Box.gltf", 12, Some([1.0; 3])),
        ("Box_Draco.glb", 12, Some([1.0; 3])),
        ("BoxMeshopt.glb", 12, Some([1.0; 3])),
        ("Fox/Fox.gltf", 576, Some([25.2, 79.0, 154.7])),
        ("SimpleSparseAccessor/SimpleSparseAccessor.gltf", 12, Some([6.0, 4.0, 0.0])),
        ("UnlitTest/UnlitTest.gltf", 88, None),
        ("VertexColorTest/VertexColorTest.gltf", 36, None),
        ("mirrored/one_face_123_mirror.gltf", 1, None),
        ("test_sphere.stl", 224, Some([2.0; 3])),
        ("obj/mat_test.obj", 1300, None),
    ];
    for (name, triangles, extent) in models {
        let reply = agent.import(&samples.join("models").join(name), AT);
        let found: Vec3 = serde_json::from_value(reply["extent"].clone()).unwrap();
        assert_eq!(reply["triangles"], triangles, "{name}");
        assert!(extent.is_none_or(|it| found.abs_diff_eq(it.into(), 0.06)), "{name}: {found}");
        assert_eq!(reply["warnings"].to_string().contains("black.png"), name.ends_with(".obj"));
        let seen = agent.look(AT, 1.5);
        // Its scale of −1 turns its one face away.
        let is_mirrored = name.starts_with("mirrored");
        assert!(!is_mirrored || agent.look(AT, -1.5) != bare_behind);
        assert!(
            (seen == bare) == is_mirrored
                && (!name.starts_with("Box") || seen.count(is_red) > 10_000),
            "{name}"
        );
        agent.ask(json!({ "do": "delete", "id": reply["id"] }));
    }
    let landscapes = [1, 3, 6].map(|n| (format!("Landscape_{n}.jpg"), [1800, 1200]));
    let small =
        ["basi3p08", "basn0g16", "basn6a08", "tbbn3p08"].map(|it| (format!("{it}.png"), [32; 2]));
    let others = [("test-lossy.webp".to_owned(), [256; 2])];
    let mut upright = None;
    for (name, pixels) in landscapes.into_iter().chain(small).chain(others) {
        let reply = agent.import(&samples.join("images").join(&name), AT);
        assert_eq!(reply["pixels"], json!(pixels), "{name}");
        let seen = agent.look(AT, 0.6).pixels;
        let first = upright.get_or_insert(seen.clone());
        let apart = seen.iter().zip(first).filter(|(a, b)| a[1].abs_diff(b[1]) > 30).count();
        assert_eq!(apart < 2000, name.starts_with("Landscape"), "{name}: {apart} pixels differ");
        agent.ask(json!({ "do": "delete", "id": reply["id"] }));
    }
}

#[test]
fn an_import_outlasts_its_importer_a_crash_and_an_export() {
    let (edge, owner, copy, files) = (Home::new(), Home::new(), Home::new(), Home::new());
    let (reflector, link) = Running::with_link(&mut edge.reflector("127.0.0.1:0"));
    let invite = printed_by(&mut owner.new_world(&link));
    let picture = put(files.path(), "Photo 100%.JPG", specimens::png([300, 200], BLUE));
    let mut importer = Agent::join(&invite, "Ann");
    let wall = importer.import(&specimens::textured_obj(files.path(), 3, RED), AT + Vec3::X * 0.6);
    assert_eq!((&wall["warnings"], &wall["extent"]), (&json!([]), &json!([3.0, 2.0, 0.0])));
    let photo = importer.import(&picture, AT - Vec3::X * 0.6);
    let seen = importer.look(AT, 2.0);
    assert!(seen.count(is_red) > 2000 && seen.count(is_blue) > 1000);
    importer.sync();
    drop((importer, reflector));

    let _reflector = Running::with_link(&mut edge.reflector(address_of(&link)));
    let mut latecomer = Agent::join(&invite, "Ben");
    assert_alike(&latecomer.look(AT, 2.0), &seen);
    let saved = files.path().join("saved");
    latecomer.ask(json!({ "do": "save", "id": photo["id"], "path": saved }));
    assert_eq!(fs::read(&saved).unwrap(), fs::read(&picture).unwrap());

    let export = files.path().join("world.tulgey");
    printed_by(&mut owner.tulgey(&["export", &invite, export.to_str().unwrap()]));
    let (_host, invite) = copy.host(&["--headless", "--from", export.to_str().unwrap()]);
    assert_alike(&Agent::join(&invite, "Cas").look(AT, 2.0), &seen);

    let whole = fs::read(&export).unwrap();
    fs::write(&export, &whole[..whole.len() - 30]).unwrap();
    let from = [
        "host",
        "cut",
        "--headless",
        "--listen",
        "127.0.0.1:0",
        "--from",
        export.to_str().unwrap(),
    ];
    assert!(refusal_of(&mut files.tulgey(&from)).contains("cut short"));
}

#[test]
fn a_revision_takes_a_models_place_for_everyone_and_flips_back() {
    let (home, first, second) = (Home::new(), Home::new(), Home::new());
    let (_host, invite) = home.host_empty();
    let (mut ann, mut ben) = (Agent::join(&invite, "Ann"), Agent::join(&invite, "Ben"));
    let id = ann.import(&specimens::textured_obj(first.path(), 2, RED), AT)["id"].take();
    ann.ask(json!({ "do": "replace", "id": id, "path": specimens::textured_obj(second.path(), 1, BLUE) }));
    let mut seen_after = |change: Value| {
        let mut command = json!({ "do": "adjust", "id": id });
        command.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        ben.ask(command);
        let seen = ben.look(AT, 1.0);
        [50, 150].map(|x| [is_red(seen.at(x, 100)), is_blue(seen.at(x, 100))])
    };
    let (red, blue, bare) = ([true, false], [false, true], [false; 2]);
    assert_eq!(seen_after(json!({ "earlier": false })), [blue, bare]);
    assert_eq!(seen_after(json!({ "earlier": true })), [red, red]);
    assert_eq!(
        seen_after(json!({ "section": { "axis": "x", "at": 0.5, "flipped": true } })),
        [bare, red]
    );
    assert_equal_hashes(&mut [&mut ann, &mut ben]);
}

#[test]
fn a_pdfs_pages_turn_for_everyone_and_stay_sharp_up_close() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let (mut ann, mut ben) = (Agent::join(&invite, "Ann"), Agent::join(&invite, "Ben"));
    // A picture of the whole page would need 2,400 pixels across to tell these lines apart.
    let lines: String =
        (0..200).map(|n| format!("{} 250 0.25 100 re f\n", 250.0 + n as f32 / 2.0)).collect();
    let file = put(home.path(), "plan.pdf", specimens::pdf(&["1 0 0 rg 0 0 600 600 re f", &lines]));
    let reply = ann.import(&file, AT);
    assert_eq!(reply["pages"], 2);
    ben.object(reply["id"].as_str().unwrap());
    assert_eq!(ben.look(AT, 0.5).at(100, 100), RED);
    ben.ask(json!({ "do": "adjust", "id": reply["id"], "page": 2 }));
    assert!(
        ben.refusal(json!({ "do": "adjust", "id": reply["id"], "page": 3 })).contains("no page 3")
    );
    ann.ask(json!({ "do": "wait", "ms": 100 }));
    let file = home.path().join("near.png");
    let from = AT + Vec3::Z * 0.08;
    ann.ask(
        json!({ "do": "shot", "path": file, "from": from, "toward": AT, "pixels": [800, 800] }),
    );
    let near = Picture::open(&file);
    let [dark, light] = [0..60, 230..256]
        .map(|range| near.count(|[_, green, _]| range.contains(&i32::from(green))));
    assert!(dark.min(light) > 800 * 800 / 5, "{dark} dark and {light} light");
}

#[test]
fn text_becomes_a_note_and_a_bad_file_changes_nothing() {
    let home = Home::new();
    let (_host, invite) = home.host_empty();
    let (mut agent, folder) = (Agent::join(&invite, "Ann"), home.path());
    let huge = put(folder, "huge.glb", "glTF");
    fs::File::options().write(true).open(&huge).unwrap().set_len(1 << 30).unwrap();
    let png = specimens::png([64, 64], RED);
    for (path, words) in [
        (put(folder, "chair.FBX", b"Kaydara FBX Binary  \0\x1a\0"), "glTF"),
        (put(folder, "part.step", "ISO-10303-21;\nHEADER;\n"), "STEP"),
        (put(folder, "half.png", &png[..png.len() / 2]), "truncated"),
        (put(folder, "empty.stl", ""), "empty"),
        (huge, "256 MiB"),
        (folder.join("absent.glb"), "absent.glb"),
        (folder.to_owned(), "folder"),
    ] {
        let why = agent.refusal(json!({ "do": "import", "path": path }));
        assert!(why.contains(words), "{why}");
    }
    assert_eq!(agent.list(), []);

    let utf16 = "\u{feff}Zoë's <list>\r\n\"two\"".encode_utf16().flat_map(u16::to_le_bytes);
    let note = put(folder, "To do.TXT", utf16.collect::<Vec<_>>());
    for _ in 0..2 {
        agent.ask(json!({ "do": "import", "path": note }));
    }
    let listed = agent.ask(json!({ "do": "list" }));
    assert_eq!(listed["objects"][0]["text"], "Zoë's <list>\n\"two\"");
    let [first, second] = &agent.list()[..] else { panic!("{listed}") };
    assert!(first.kind == "note" && first.at.distance(second.at) > first.size.x);
}

#[test]
fn a_peers_bad_or_missing_asset_is_shown_as_broken_beside_a_good_one() {
    let home = Home::new();
    let (host, invite) = home.host_empty();
    let peer = Client::<World>::join(
        &invite.parse().unwrap(),
        &Device::ephemeral(),
        Options::default(),
        |_, _| {},
    )
    .unwrap();
    let model = Facts::Model {
        bounds: [Vec3::ZERO, Vec3::ONE],
        triangles: 1,
        metres_a_unit: 1.0,
        is_z_up: false,
    };
    let add = |bytes: Vec<u8>| peer.assets().add(bytes.into()).unwrap();
    let files = [
        (add(b"glTF\x02\0\0\0\xff\xff\xff\xff\xff\xff\xff\xffJSON".to_vec()), model),
        (add(specimens::png([8, 8], BLUE)), model),
        (
            add(specimens::pdf(&["0 0 1 rg 0 0 600 600 re f"])),
            Facts::Picture { pixels: [1, u32::MAX] },
        ),
    ];
    let never_sent =
        (0..12).map(|n| (AssetHash::of(&[n]), Facts::Pdf { pages: u32::MAX, points: [1, 1] }));
    for (hash, facts) in files.into_iter().chain(never_sent) {
        let file = File {
            name: "../a\n.glb".into(),
            hash,
            bytes: u64::MAX,
            facts,
            thumbnail: vec![0xff; 900],
        };
        let properties = vec![Property::Files(Some(file.into())), Property::At(AT - Vec3::X * 0.7)];
        peer.send(&Message::Create { space: SpaceId::HOME, kind: facts.kind(), properties })
            .unwrap();
    }
    peer.send(&Message::Create { space: SpaceId::HOME, kind: Kind::Sound, properties: Vec::new() })
        .unwrap();
    peer.sync().unwrap();

    let mut importer = Agent::join(&invite, "Ann");
    importer.import(&put(home.path(), "good.png", specimens::png([9, 9], RED)), AT + Vec3::X * 0.5);
    importer.sync();
    let mut agent = Agent::join(&invite, "Ben");
    let seen = agent.look(AT, 2.0);
    assert!(seen.count(is_red) > 1500 && seen.count(is_blue) == 0);
    assert_eq!(agent.list().len(), 17);
    host.stop();
}
