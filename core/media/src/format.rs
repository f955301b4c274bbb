//! Tells a file's format from its content, and from its name only where that leaves doubt.

use bytes::Bytes;

use crate::model::Soup;
use crate::{Archive, Error, Parcel, Warnings, gltf, obj, raster, stl, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Model(ModelFormat),
    Zip,
    Picture,
    Pdf,
    Sound,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ModelFormat {
    Gltf,
    Obj,
    Stl,
}

/// Bytes, and how far into the file they are.
type Magic = (usize, &'static [u8]);

const KNOWN: &[(Magic, Format)] = &[
    ((0, b"glTF\x02\0"), Format::Model(ModelFormat::Gltf)),
    ((0, b"glTF\x01\0"), Format::Model(ModelFormat::Gltf)),
    ((0, b"PK\x03\x04"), Format::Zip),
    ((0, b"PK\x05\x06"), Format::Zip),
    ((0, b"\x89PNG"), Format::Picture),
    ((0, b"\xff\xd8\xff"), Format::Picture),
    ((0, b"GIF87a"), Format::Picture),
    ((0, b"GIF89a"), Format::Picture),
    ((8, b"WEBPVP8"), Format::Picture),
    ((0, raster::KTX2_MAGIC), Format::Picture),
    ((0, b"%PDF-"), Format::Pdf),
    ((0, b"OggS\0"), Format::Sound),
    ((0, b"fLaC"), Format::Sound),
    ((0, b"ID3\x02"), Format::Sound),
    ((0, b"ID3\x03"), Format::Sound),
    ((0, b"ID3\x04"), Format::Sound),
];

/// A format that people will try, and what to do instead.
struct Foreign {
    format: &'static str,
    extensions: &'static str,
    magic: &'static [&'static [u8]],
    cure: &'static str,
}

const fn foreign(
    format: &'static str,
    extensions: &'static str,
    magic: &'static [&'static [u8]],
    cure: &'static str,
) -> Foreign {
    Foreign { format, extensions, magic, cure }
}

const GLB: &str = "Export it as GLB (glTF 2.0) from the program that made it, or through Blender";
const CAD: &str = "Export a mesh as GLB, OBJ or STL from your CAD program, or through FreeCAD";
const BIM: &str = "Export it as GLB, with IfcOpenShell's IfcConvert or Blender's Bonsai add-on";
const PNG: &str = "Save it as PNG or JPEG";

/// The first match counts, so IFC comes before STEP, whose syntax it uses.
const FOREIGN: &[Foreign] = &[
    foreign("FBX", "fbx", &[b"Kaydara FBX", b"; FBX"], GLB),
    foreign("IFC", "ifc ifczip ifcxml", &[b"FILE_SCHEMA(('IFC", b"FILE_SCHEMA (('IFC"], BIM),
    foreign("STEP", "step stp", &[b"ISO-10303-21;"], CAD),
    foreign("SketchUp's SKP", "skp", &[b"S\0k\0e\0t\0c\0h\0U\0p\0 \0M\0"], GLB),
    foreign("Blender's own files", "blend", &[b"BLENDER-", b"BLENDER_"], GLB),
    foreign("USD", "usd usda usdc usdz", &[b"PXR-USDC", b"#usda "], GLB),
    foreign("COLLADA", "dae", &[b"<COLLADA"], GLB),
    foreign("PLY", "ply", &[b"ply\nformat ", b"ply\r\nformat "], GLB),
    foreign("this kind of model", "3ds 3mf max c4d ma mb abc vrml wrl x3d drc", &[], GLB),
    foreign("Revit or Navisworks files", "rvt rfa nwd nwc", &[], GLB),
    foreign("CAD files", "dwg dxf iges igs 3dm sldprt sldasm ipt iam f3d fcstd x_t", &[], CAD),
    foreign("point clouds", "e57 las laz", &[], "Make a mesh of it, and export that as GLB"),
    foreign("office files", "doc docx ppt pptx xls xlsx odt odp ods rtf", &[], "Export it as PDF"),
    foreign("HEIC or AVIF", "heic heif avif", &[b"ftypheic", b"ftypavif"], PNG),
    foreign("SVG", "svg", &[], "Export it as PDF or PNG"),
    foreign("this kind of picture", "tif tiff bmp psd tga exr hdr dds jxl", &[], PNG),
    foreign("this kind of sound", "m4a aac wma aif aiff", &[], "Convert it to MP3, Ogg or FLAC"),
    foreign("video", "mp4 mov mkv webm avi", &[], "Convert it to GIF, or its sound to MP3"),
    foreign("this kind of archive", "7z rar tar gz tgz", &[], "Unpack it, or make a zip instead"),
    foreign("an MTL file by itself", "mtl", &[], "Import the OBJ file that uses it"),
];

/// In lower case, and empty if there is none.
pub(crate) fn extension(name: &str) -> String {
    name.rsplit_once('.').map_or_else(String::new, |(_, it)| it.trim().to_ascii_lowercase())
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(bytes, part).is_some()
}

impl Format {
    pub(crate) fn of(parcel: &Parcel) -> Result<Self, Error> {
        let (bytes, extension) = (&parcel.bytes[..], extension(&parcel.name));
        if bytes.is_empty() {
            return Err(Error::Empty);
        }
        let has = |(at, magic): Magic| bytes.get(at..).is_some_and(|it| it.starts_with(magic));
        let is_named = |it: &&Foreign| it.extensions.split(' ').any(|known| known == extension);
        let refusal = |it: &Foreign| Error::Unsupported { format: it.format, cure: it.cure };
        let named = FOREIGN.iter().find(is_named);
        match KNOWN.iter().find(|(magic, _)| has(*magic)) {
            // Many formats are zips underneath.
            Some((_, Self::Zip)) => return named.map_or(Ok(Self::Zip), |it| Err(refusal(it))),
            Some(&(_, format)) => return Ok(format),
            None if has((0, b"RIFF")) && has((8, b"WAVE")) => return Ok(Self::Sound),
            None if stl::is_whole_binary(bytes) => return Ok(Self::Model(ModelFormat::Stl)),
            None => {}
        }

        let head = text::head(bytes);
        let is_text = text::is_text(&head);
        if is_text && let Some(format) = ModelFormat::of_text(&head, bytes) {
            return Ok(Self::Model(format));
        }
        let start = &bytes[..bytes.len().min(1024)];
        // A note may well quote a signature.
        let is_note = is_text && matches!(&*extension, "txt" | "md");
        let is_marked = |it: &&Foreign| !is_note && it.magic.iter().any(|it| contains(start, it));
        if let Some(foreign) = named.or(FOREIGN.iter().find(is_marked)) {
            return Err(refusal(foreign));
        }
        let is_mpeg_frame = matches!(bytes, [0xff, second, ..] if second & 0xe6 == 0xe2);
        match &*extension {
            _ if !is_note && contains(start, b"%PDF-1.") => Ok(Self::Pdf),
            _ if is_mpeg_frame => Ok(Self::Sound),
            "gltf" | "glb" => Ok(Self::Model(ModelFormat::Gltf)),
            "obj" if is_text => Ok(Self::Model(ModelFormat::Obj)),
            "stl" => Ok(Self::Model(ModelFormat::Stl)),
            "mp3" if !is_text => Ok(Self::Sound),
            "png" | "jpg" | "jpeg" | "webp" | "gif" | "pdf" | "zip" | "wav" | "flac" | "ogg"
                if !is_text =>
            {
                Err(Error::damaged(format!("it doesn't begin as a .{extension} file does")))
            }
            _ if is_text => Ok(Self::Text),
            _ => Err(Error::Unknown),
        }
    }
}

impl ModelFormat {
    pub(crate) fn named(name: &str) -> Option<Self> {
        match &*extension(name) {
            "gltf" | "glb" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            _ => None,
        }
    }

    fn of_text(head: &str, bytes: &[u8]) -> Option<Self> {
        // JSON's keys come in any order, so these may lie beyond the head.
        let has = |key: &str| head.contains(key) || contains(bytes, key.as_bytes());
        if head.trim_start().starts_with('{') && has("\"asset\"") && has("\"accessors\"") {
            Some(Self::Gltf)
        } else if stl::is_ascii(head) {
            Some(Self::Stl)
        } else {
            obj::is_obj(head).then_some(Self::Obj)
        }
    }

    pub(crate) fn read(
        self,
        bytes: &Bytes,
        archive: &mut Archive,
        warnings: &mut Warnings,
    ) -> Result<Soup, Error> {
        match self {
            Self::Gltf => gltf::read(bytes, archive, warnings),
            Self::Obj => obj::read(bytes, archive, warnings),
            Self::Stl => stl::read(bytes),
        }
    }
}
