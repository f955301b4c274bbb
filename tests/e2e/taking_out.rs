//! What was built leaves as files that other programs open.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use glam::Vec3;
use serde_json::{Value, json};

use crate::agent::Agent;
use crate::building::{Site, assert_near};
use crate::in_repository;
use crate::programs::printed_by;
use crate::specimens::{self, put};

/// Has Khronos's validator find no error in it, and gives its JSON.
#[track_caller]
fn validated(path: &Path) -> Value {
    let report = printed_by(Command::new(in_repository("tests/validate-gltf")).arg(path));
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["issues"]["numErrors"], 0, "{report:#}");
    let bytes = fs::read(path).unwrap();
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&bytes[20..20 + length]).unwrap()
}

#[track_caller]
fn node<'a>(glb: &'a Value, name: &str) -> &'a Value {
    glb["nodes"].as_array().unwrap().iter().find(|it| it["name"] == name).expect(name)
}

fn children<'a>(glb: &'a Value, name: &str) -> Vec<&'a str> {
    let indices = node(glb, name)["children"].as_array().unwrap().iter();
    let mut names: Vec<_> = indices
        .map(|it| glb["nodes"][it.as_u64().unwrap() as usize]["name"].as_str().unwrap())
        .collect();
    names.sort();
    names
}

impl Agent {
    fn export(&mut self, folder: &Path, ids: Option<&[&str]>) -> PathBuf {
        let path = folder.join("out.glb");
        self.ask(json!({ "do": "export", "path": path, "ids": ids }));
        path
    }
}

#[test]
fn a_space_with_every_kind_of_thing_is_a_valid_glb_that_can_be_imported_again() {
    let (site, mut ann, mut ben) = Site::new();
    let folder = site.home.path();
    assert!(
        ann.refusal(json!({ "do": "export", "path": folder.join("none.glb") })).contains("nothing")
    );
    ann.ask(json!({ "do": "pace", "paused": true }));
    let [wall, door, _] = ann.doorway();
    let shapes = [
        ("box", "matte"),
        ("sphere", "glossy"),
        ("cylinder", "metal"),
        ("cone", "glass"),
        ("board", "glow"),
        ("screen", "matte"),
    ];
    let ids = shapes.map(|(kind, material)| ann.create(json!({ "kind": kind, "material": material, "at": [0, 1, 0], "rotation": [1, 2, 3, 4] })));
    let group = ann.make(json!({ "do": "group", "ids": ids }));
    ann.create(json!({ "kind": "note", "name": "“Läbel”", "text": "Push 🚪" }));
    ann.create(
        json!({ "kind": "stroke", "points": [[0, 1, 0], [0, 1, 0], [1, 2, 1], [-6, 1, 0]] }),
    );
    ann.create(json!({ "kind": "stroke", "points": [[0, 1, 0]] }));
    ann.create(
        json!({ "kind": "ink", "parent": door, "points": [[0, 1, 0.12], [0.3, 1.2, 0.12]] }),
    );
    ann.create(json!({ "kind": "tape", "points": [[0, 0, 0], [1, 0, 0]] }));
    ann.ask(json!({ "do": "comment", "on": door, "at": [0, 1, 0.12], "text": "Creaks" }));
    for kind in ["spring", "motor"] {
        ann.ask(json!({ "do": "join", "kind": kind, "id": group, "at": [0, 1, 0], "other": wall }));
    }
    let files = [
        specimens::textured_obj(folder, 3, [255, 0, 0]),
        put(folder, "photo.png", specimens::png([30, 20], [0, 0, 255])),
        put(folder, "plan.pdf", specimens::pdf(&["", "0 1 0 rg 0 0 600 600 re f"])),
        put(folder, "tick.wav", specimens::wav(1)),
    ];
    let [model, _, pdf, _] =
        files.map(|path| ann.import(&path, Vec3::new(0.0, 1.5, 1.0))["id"].take());
    ann.ask(json!({ "do": "adjust", "id": pdf, "page": 2 }));
    ann.ask(json!({ "do": "duplicate", "ids": [model], "offset": [9.6, 0, 0] }));
    ann.sync();

    ben.catch_up();
    let path = ben.export(folder, None);
    let glb = validated(&path);
    let objects =
        glb["nodes"].as_array().unwrap().iter().filter(|it| it["extras"]["id"].is_string());
    assert_eq!(objects.count(), ben.list().len());
    assert_eq!(children(&glb, "Door"), ["comment", "hinge", "ink"]);
    assert_eq!(
        children(&glb, "group"),
        ["board", "box", "cone", "cylinder", "motor", "screen", "sphere", "spring"]
    );
    assert_eq!(node(&glb, "“Läbel”")["extras"]["text"], "Push 🚪");
    assert_eq!(glb["images"].as_array().unwrap().len(), 3);
    assert!(glb["materials"].as_array().unwrap().iter().any(|it| it["alphaMode"] == "BLEND"));
    let again = ben.import(&path, Vec3::Y * 9.0);
    assert_eq!(again["warnings"], json!([]));
    assert!((again["extent"][0].as_f64().unwrap() - 16.0).abs() < 0.01, "{again}");

    // A part is written where it is in its space, and a part of what is chosen only once.
    let glb = validated(&ben.export(folder, Some(&[&ids[1]])));
    assert_near(&node(&glb, "sphere")["translation"], [0.0, 1.0, 0.0]);
    let glb = validated(&ben.export(folder, Some(&[&ids[1], &group])));
    assert_eq!(glb["nodes"].as_array().unwrap().len(), 9);

    ben.ask(json!({ "do": "step_inside", "id": model, "spot": [0, 0, 0] }));
    let inside = ben.export(folder, None);
    assert_near(&ben.import(&inside, Vec3::Y)["extent"], [3.0, 2.0, 0.0]);
}

#[test]
fn each_shape_is_exported_as_a_solid_of_its_own_size() {
    let (site, mut ann, _) = Site::new();
    let size = [0.4, 0.6, 0.8];
    let ring = json!({
        "kind": "sketch",
        "outline": [[0, 0], [0.4, 0], [0.4, 0.6], [0, 0.6]],
        "holes": [[[0.1, 0.1], [0.3, 0.1], [0.2, 0.5]]],
        "depth": 0.8,
    });
    let shapes =
        ["box", "sphere", "cylinder", "cone"].map(|it| json!({ "kind": it, "size": size }));
    let triangles = [ring].into_iter().chain(shapes).map(|fields| {
        let id = ann.create(fields);
        let path = ann.export(site.home.path(), Some(&[&id]));
        let again = ann.import(&path, Vec3::Y);
        assert_near(&again["extent"], size);
        again["triangles"].as_u64().unwrap()
    });
    let triangles: Vec<_> = triangles.collect();
    // Seven corners make seven triangles on each face, and two on each side.
    assert_eq!(triangles[..2], [28, 12]);
    assert!(triangles[2..].iter().all(|count| *count >= 60), "{triangles:?}");
}

#[test]
fn the_public_sample_models_are_valid_when_they_are_exported_again() {
    let Some(samples) = std::env::var_os("TULGEY_SAMPLES").map(PathBuf::from) else {
        return println!("Left out, as TULGEY_SAMPLES is not set.");
    };
    let (site, mut ann, _) = Site::new();
    let names = [
        "Box_Draco.glb",
        "Fox/Fox.gltf",
        "UnlitTest/UnlitTest.gltf",
        "VertexColorTest/VertexColorTest.gltf",
        "test_sphere.stl",
        "obj/mat_test.obj",
    ];
    let triangles = names.map(|name| {
        ann.import(&samples.join("models").join(name), Vec3::Y)["triangles"].as_u64().unwrap()
    });
    let path = ann.export(site.home.path(), None);
    validated(&path);
    assert_eq!(ann.import(&path, Vec3::Y)["triangles"], triangles.iter().sum::<u64>());
}

#[test]
fn comments_are_a_table_in_which_no_cell_is_a_formula() {
    let (site, mut ann, _) = Site::new();
    let on = ann.create(json!({ "name": "=1+1", "at": [-2, 1, 0] }));
    let text = "@SUM(A1), \"Zoë\"\nsays";
    let id = ann.make(json!({ "do": "comment", "on": on, "at": [-2, 1.25, 0], "seen_from": [0, 1.6, 2], "text": text }));
    ann.ask(json!({ "do": "resolve", "id": id }));
    let date =
        ann.ask(json!({ "do": "comments" }))["comments"][0]["date"].as_str().unwrap().to_owned();
    assert!(date.starts_with("20") && date.ends_with('Z') && date.len() == 20, "{date}");
    let path = site.home.path().join("comments.csv");
    ann.ask(json!({ "do": "export_comments", "path": path }));
    let columns = "on,page,author,date,text,resolved,x,y,z,seen_from_x,seen_from_y,seen_from_z";
    let row = format!(
        "'=1+1,,Ann,{date},\"'@SUM(A1), \"\"Zoë\"\"\nsays\",yes,-2.000,1.250,0.000,0.000,1.600,2.000"
    );
    assert_eq!(fs::read_to_string(path).unwrap(), format!("\u{feff}{columns}\n{row}\n"));
}
