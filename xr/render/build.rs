//! Compiles the shaders to one SPIR-V module for each entry point.

use std::path::PathBuf;
use std::{env, fs};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// WGSL has no imports, so the files are joined in this order.
const SOURCES: [&str; 6] = ["common", "lit", "finish", "sea", "sky", "flat"];

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let read =
        |name| fs::read_to_string(format!("shaders/{name}.wgsl")).expect("a shader's source");
    let source = SOURCES.map(read).concat();

    let module = naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let capabilities = Capabilities::MULTIVIEW | Capabilities::CLIP_DISTANCES;
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));

    // The default flags would flip y, which the projection already does.
    let options = spv::Options { flags: spv::WriterFlags::empty(), ..Default::default() };
    for entry in &module.entry_points {
        let pipeline =
            spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let words = spv::write_vec(&module, &info, &options, Some(&pipeline))
            .unwrap_or_else(|error| panic!("{}: {error}", entry.name));
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        fs::write(out.join(format!("{}.spv", entry.name)), bytes).expect("OUT_DIR is writable");
    }
}
