//! Gathering, archives, formats and notes.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::maker::Glb;
use super::meshes::{OBJ, utf16};
use super::*;

fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn textured_gltf(reference: &str) -> String {
    let mut glb = Glb::triangle();
    let data = format!("data:;base64,{}", data_encoding::BASE64.encode(&glb.binary));
    let pbr = json!({"baseColorTexture": glb.texture(b"")});
    (glb.json["buffers"][0], glb.json["images"][0]) =
        (json!({"uri": data}), json!({"uri": reference}));
    glb.with_material(json!({"pbrMetallicRoughness": pbr})).json.to_string()
}

#[test]
fn references_are_found_however_they_are_spelt() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("Maps/cafe\u{301} 1.png"), png(1, [255; 4]));
    write(&folder.path().join("100%25.png"), png(1, [255; 4]));
    let spellings = [
        "Maps/caf%C3%A9%201.png",
        ".\\maps\\CAFÉ 1.PNG",
        "x/../Maps/cafe\u{301} 1.png",
        "100%25.png",
        "C:\\Users\\someone\\100%25.png",
    ];
    for (reference, name) in
        spellings.into_iter().zip(["Tête à.GLTF", "Tête à.json"].iter().cycle())
    {
        let path = folder.path().join(name);
        write(&path, textured_gltf(reference));
        let parcel = gather(&path).unwrap();
        assert_eq!((&*parcel.name, &parcel), ("Tête à.zip", &gather(&path).unwrap()));
        let model = decode(&parcel, PLENTY).unwrap().model();
        assert!(finest(&model)[0].finish.data().color_map.is_some(), "{reference}");
    }
}

#[test]
fn references_never_leave_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (secret, path) = (folder.path().join("secret.png"), folder.path().join("in/a.gltf"));
    write(&secret, png(1, [255; 4]));
    write(&path, "");
    #[cfg(unix)]
    for (target, link) in [(&*secret, "link.png"), (folder.path(), "up")] {
        std::os::unix::fs::symlink(target, path.with_file_name(link)).unwrap();
    }
    let (absolute, url) = (secret.to_str().unwrap(), format!("file://{}", secret.display()));
    let ways =
        ["../secret.png", "..\\secret.png", "%2e%2e%2fsecret.png", "link.png", "up/secret.png"];
    for reference in ways.into_iter().chain([absolute, &url]) {
        write(&path, textured_gltf(reference));
        let parcel = gather(&path).unwrap();
        assert_eq!(parcel.bytes, textured_gltf(reference), "{reference}");
        assert!(decode(&parcel, PLENTY).unwrap().warns_of("is missing"));
    }
}

#[test]
fn an_obj_brings_its_materials_and_their_textures() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.obj");
    write(&path, format!("mtllib m/a.mtl\nusemtl oak\n{OBJ}"));
    write(&folder.path().join("m/a.mtl"), "newmtl oak\nmap_Kd ../t/oak.png\nmap_Ke gone.png");
    write(&folder.path().join("t/oak.png"), png(1, [255; 4]));
    let decoded = decode(&gather(&path).unwrap(), PLENTY).unwrap();
    assert!(decoded.warns_of("gone.png") && decoded.warnings.len() == 1);
    assert!(finest(&decoded.model())[0].finish.data().color_map.is_some());
}

#[test]
fn only_files_within_the_limit_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.glb");
    assert!(matches!(gather(&path), Err(Error::Unreadable { .. })));
    assert!(matches!(gather(folder.path()), Err(Error::NotAFile(_))));
    fs::File::create(&path).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    assert!(gather(&path).unwrap_err().to_string().contains("256 MiB"));
    #[cfg(target_os = "linux")]
    {
        let fifo = folder.path().join("pipe.obj");
        assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
        assert!(matches!(gather(&fifo), Err(Error::NotAFile(_))));
    }
}

#[test]
fn a_zip_shows_its_outermost_model() {
    let glb = Glb::triangle().bytes();
    let files =
        [("__MACOSX/a.obj", &b"x"[..]), ("a/old/a.obj", b"x"), ("a\\b.GLB", &glb), ("c.txt", b"x")];
    let decoded = file("a.dat", zip(&files));
    assert!(decoded.warns_of("2 models, and only \"a/b.GLB\""));
    assert_eq!(decoded.model().triangles(), 1);
    assert_eq!(refusal("a.zip", zip(&files[3..])), Error::NoModelInArchive);
    assert_eq!(refusal("a.zip", zip(&[("a.obj", &zip(&files))])), Error::NoModelInArchive);
    assert!(refusal("a.zip", &zip(&files)[..200]).to_string().contains("truncated"));
}

#[test]
fn a_zip_bomb_is_refused_whatever_size_it_states() {
    let mut bomb = zip(&[("a.obj", &vec![b' '; 17 << 20])]);
    assert_eq!(refusal("a.zip", &bomb), Error::Bomb);
    let listing = memchr::memmem::rfind(&bomb, b"PK\x01\x02").unwrap();
    bomb[listing + 24..][..4].copy_from_slice(&100_u32.to_le_bytes());
    assert!(matches!(refusal("a.zip", &bomb), Error::Damaged(_)));
}

#[test]
fn other_formats_are_told_what_to_export() {
    let ifc = b"ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('IFC4'));";
    let cases: [(&str, &[u8], &str); 8] = [
        ("a.glb", b"Kaydara FBX Binary  \0", "FBX. Export it as GLB"),
        ("a", ifc, "IfcConvert"),
        ("a.STP", &ifc[..20], "STEP. Export a mesh"),
        ("a.skp", &zip(&[("model.dat", b"x")]), "SKP. Export it as GLB"),
        ("a.docx", &zip(&[("a.xml", b"x")]), "as PDF"),
        ("a.bin", &[0, 1, 2], "doesn't know"),
        ("a.png", &[0, 1, 2], "doesn't begin as a .png"),
        ("a.txt", b"", "empty"),
    ];
    for (name, bytes, words) in cases {
        let error = refusal(name, bytes).to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn text_becomes_a_note() {
    let note = |bytes: &[u8]| match file("a.txt", bytes).content {
        Content::Text(text) => text,
        other => panic!("{other:?}"),
    };
    let text = "v is for café\r\n\tsolid %PDF-1.4 ISO-10303-21;\r\n";
    for bytes in [text.into(), format!("\u{feff}{text}").into(), utf16(text)] {
        assert_eq!(note(&bytes), text.replace('\r', ""));
    }
    assert_eq!(note("\r\n".repeat(MAX_TEXT_BYTES).as_bytes()).len(), MAX_TEXT_BYTES);
    assert!(refusal("a.txt", "a".repeat(MAX_TEXT_BYTES + 1)).to_string().contains("64 KiB"));
    assert!(refusal("a.txt", b"caf\xe9").to_string().contains("UTF-8"));
}
