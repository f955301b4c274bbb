//! Makes GLB files.

use serde_json::{Value, json};

use super::*;

pub(super) const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[derive(Clone)]
pub(super) struct Glb {
    pub(super) json: Value,
    pub(super) binary: Vec<u8>,
}

impl Glb {
    pub(super) fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}, "buffers": [{}]}), binary: Vec::new() }
    }

    /// One node with one mesh of one triangle, which faces +z.
    pub(super) fn triangle() -> Self {
        let mut glb = Self::new();
        glb.show(&TRIANGLE, &[], None);
        glb
    }

    pub(super) fn add(&mut self, list: &str, item: Value) -> usize {
        let lists = self.json.as_object_mut().unwrap();
        let list = lists.entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub(super) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.add("bufferViews", view)
    }

    pub(super) fn array<T: bytemuck::Pod>(&mut self, items: &[T], code: u32, shape: &str) -> usize {
        let view = self.view(bytemuck::cast_slice(items));
        let count = items.len();
        let json =
            json!({"bufferView": view, "componentType": code, "count": count, "type": shape});
        self.add("accessors", json)
    }

    pub(super) fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize
    where
        [f32; N]: bytemuck::Pod,
    {
        let shape = ["MAT4", "SCALAR", "VEC2", "VEC3", "VEC4"][N % 16];
        self.array(items, 5126, shape)
    }

    /// Adds a mesh and a node for it.
    pub(super) fn show(&mut self, points: &[[f32; 3]], indices: &[u32], material: Option<usize>) {
        let indices = (!indices.is_empty()).then(|| self.array(indices, 5125, "SCALAR"));
        let attributes = json!({"POSITION": self.floats(points)});
        let primitive = json!({"attributes": attributes, "indices": indices, "material": material});
        let mesh = self.add("meshes", json!({"primitives": [primitive]}));
        self.add("nodes", json!({"mesh": mesh}));
    }

    pub(super) fn texture(&mut self, image: &[u8]) -> Value {
        let view = self.view(image);
        let source = self.add("images", json!({"bufferView": view}));
        json!({"index": self.add("textures", json!({"source": source}))})
    }

    pub(super) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(super) fn with_material(mut self, material: Value) -> Self {
        self.primitive()["material"] = self.add("materials", material).into();
        self
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        let text = self.json.to_string().into_bytes();
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = word(28 + text.len() + self.binary.len());
        let head = [*b"glTF", word(2), length, word(text.len()), *b"JSON"];
        [head.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    #[track_caller]
    pub(super) fn decoded(&self) -> Decoded {
        file("model.glb", self.bytes())
    }

    #[track_caller]
    pub(super) fn model(&self) -> Model {
        self.decoded().model()
    }

    #[track_caller]
    pub(super) fn refusal(&self) -> String {
        refusal("model.glb", self.bytes()).to_string()
    }
}
