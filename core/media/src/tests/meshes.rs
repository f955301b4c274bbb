//! OBJ, MTL and STL.

use tulgey_scene::Opacity;

use super::maker::TRIANGLE;
use super::*;

pub(super) const OBJ: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const STL: &str = "solid a\n facet normal 0 0 0\n  outer loop\n   vertex 0 0 0\n   vertex 2e1 0 0\n   \
    vertex 0 10 0\n  endloop\n endfacet\nendsolid a\n";

pub(super) fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

#[test]
fn text_models_are_read_however_they_were_saved() {
    for (text, size) in [(OBJ, [1.0, 1.0, 0.0]), (STL, [20.0, 10.0, 0.0])] {
        let [crlf, cr] = ["\r\n", "\r"].map(|end| text.replace('\n', end).into_bytes());
        let marked = format!("\u{feff}{}", text.replace(' ', "\t").trim_end()).into_bytes();
        for bytes in [crlf, cr, marked, utf16(text)] {
            assert_eq!(extent(&file("WRONG.TXT", bytes).model()).to_array(), size);
        }
    }
}

#[test]
fn a_concave_face_covers_only_itself() {
    let obj =
        "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf -6 -5 -4 \\\n -3 -2 -1 # an L\n";
    let model = file("floor.obj", obj).model();
    let areas: Vec<_> = triangles(finest(&model)[0]).map(|it| facing(it).z).collect();
    assert_eq!((areas.len(), areas.iter().map(|it| it.abs()).sum::<f32>()), (4, 3.0));
    assert!(areas.iter().all(|&area| area >= 0.0));
}

#[test]
fn corners_keep_their_colours_coordinates_and_normals() {
    let obj = "mtllib a b.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.25\nvn 0 0 2\n\
        usemtl pale oak\nf 1/1/1 2//1 3/1\nusemtl glass\nf 2 3 1\n";
    let mtl = "newmtl pale oak\r\nKd 0 0 0\r\nmap_Kd -s 2 2 1 -clamp on maps\\1 Oak.PNG\r\n\
        newmtl glass\r\nKd 0 0.5 1\r\nd 0.5\r\n";
    let files = [
        ("m/a.obj", obj.as_bytes()),
        ("m/a b.mtl", mtl.as_bytes()),
        ("m/maps/1 oak.png", &png(2, [255; 4])),
    ];
    let decoded = file("a.zip", zip(&files));
    assert_eq!(decoded.warnings, [""; 0]);
    let model = decoded.model();
    let [oak, glass] = finest(&model)[..] else { panic!("there are two materials") };
    let [first, second, third] = triangles(oak).next().unwrap();
    assert_eq!((first.color, first.uv, second.color), ([255, 0, 0, 255], [0.25, 0.75], [255; 4]));
    assert_eq!((second.normal, third.normal), ([0.0, 0.0, 1.0], [0.0; 3]));
    let map = oak.finish.data().color_map.as_ref().unwrap();
    assert_eq!(map.texture_from_uv.transform_point2(first.uv.into()).to_array(), [0.5; 2]);
    assert_eq!(
        [oak, glass].map(|it| it.finish.data().opacity),
        [Opacity::Ignored, Opacity::Blended]
    );
    assert_eq!(triangles(glass).next().unwrap()[0].color, [0, 128, 255, 128]);
}

#[test]
fn a_missing_material_file_is_named_once() {
    let decoded = file("a.obj", format!("mtllib gone.mtl\nusemtl oak\n{OBJ}"));
    assert!(decoded.warns_of("gone.mtl") && decoded.warnings.len() == 1);
}

#[test]
fn a_bad_line_is_named() {
    for (line, words) in
        [("f 1 2 9", "line 5 uses 9"), ("v 1,5 2 3", "line 5 has 1,5"), ("f 1 2", "line 5")]
    {
        let error = refusal("a.obj", format!("{OBJ}{line}")).to_string();
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(refusal("a.stl", &STL[..STL.len() - 12]), Error::Truncated);
}

fn binary_stl(stated: u32, facets: usize) -> Vec<u8> {
    let facet = [&[0; 12], bytemuck::bytes_of(&TRIANGLE), &[0; 2]].concat();
    [format!("{:80}", "solid, but binary").as_bytes(), &stated.to_le_bytes(), &facet.repeat(facets)]
        .concat()
}

#[test]
fn binary_stl_is_welded_flat_and_in_millimetres() {
    let model = file("part", binary_stl(2, 2)).model();
    assert_eq!((model.triangles(), model.is_z_up(), model.metres_per_unit()), (2, true, 0.001));
    let vertices = &finest(&model)[0].mesh.data().vertices;
    assert_eq!(Vec::from_iter(vertices.iter().map(|vertex| vertex.normal)), [[0.0; 3]; 3]);
    assert_eq!(refusal("a.STL", binary_stl(3, 2)), Error::Truncated);
    assert!(refusal("a.stl", binary_stl(u32::MAX, 2)).to_string().contains("million triangles"));
}

#[test]
fn a_long_obj_is_taken_to_be_in_millimetres() {
    let unit = |length: &str| file("a.obj", OBJ.replacen('1', length, 1)).model().metres_per_unit();
    assert_eq!([unit("30"), unit("4000")], [1.0, 0.001]);
}
