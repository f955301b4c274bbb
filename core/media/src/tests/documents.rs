//! PDF.

use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::*;

fn stream(entries: &str, data: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("<< {entries} /Length {} >>\nstream\n", data.as_ref().len());
    [head.as_bytes(), data.as_ref(), b"\nendstream"].concat()
}

/// Two pages, the second turned. `objects` count from 5, and the first is what both pages show.
fn pdf(objects: &[Vec<u8>], trailer: &str) -> Vec<u8> {
    let font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>";
    let resources = format!("/Resources << /Font << /F {font} >> /XObject << /X 6 0 R >> >>");
    let page =
        format!("/Type /Page /Parent 2 0 R /MediaBox [0 0 200 100] /Contents 5 0 R {resources}");
    let first = [
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        "<< /Type /Pages /Kids [3 0 R 4 0 R] /Count 2 >>".into(),
        format!("<< {page} >>").into_bytes(),
        format!("<< {page} /Rotate 90 >>").into_bytes(),
    ];
    let (mut bytes, size) = (b"%PDF-1.4\n".to_vec(), 5 + objects.len());
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(first.iter().chain(objects)) {
        table += &format!("{:010} 00000 n \n", bytes.len());
        bytes.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let at = bytes.len();
    let end =
        format!("trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{at}\n%%EOF\n");
    [bytes, table.into(), end.into()].concat()
}

/// Red in the top left quarter, and a word at the bottom right.
fn drawing() -> Vec<u8> {
    stream("", "1 0 0 rg 0 50 100 50 re f 0 g BT /F 30 Tf 110 10 Td (Hello) Tj ET")
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn pages_are_drawn_whole_turned_or_in_part() {
    let content = file("plan.dat", pdf(&[drawing()], "")).content;
    let thumbnail = thumbnail_texture(&content.thumbnail().unwrap()).unwrap();
    assert_eq!(thumbnail.data().size, [128, 64]);
    let Content::Pages(pages) = content else { panic!() };
    assert_eq!((pages.count(), pages.size(0), pages.size(1)), (2, [200.0, 100.0], [100.0, 200.0]));
    let (red, white) = ([255, 0, 0, 255], [255; 4]);
    let top = |page| {
        let texture = pages.render(page, [0.0, 0.0, 1.0, 1.0], [40, 40]).unwrap();
        [texel(&texture, [1, 1]), texel(&texture, [38, 1])]
    };
    assert_eq!([top(0), top(1)], [[red, white], [white, red]]);

    let corner = pages.render(0, [0.49, 0.48, 0.02, 0.04], [64, 64]).unwrap();
    assert_eq!([[30, 30], [33, 30], [30, 33]].map(|at| texel(&corner, at)), [red, white, white]);
    let word = pages.render(0, [0.5, 0.5, 0.5, 0.5], [100, 50]).unwrap();
    let ink = word.data().bytes.as_chunks::<4>().0.iter().filter(|it| it[0] < 128).count();
    assert!((250..700).contains(&ink), "{ink}");
    assert_eq!(pages.render(2, [0.0, 0.0, 1.0, 1.0], [1, 1]).err(), Some(Error::NoSuchPage(3)));
    assert_eq!(pages.render(0, [f32::NAN; 4], [0, 9999]).unwrap().data().size, [1, 4096]);
}

#[test]
fn locked_and_truncated_documents_say_so() {
    let key = "ab".repeat(32);
    let lock = format!("<< /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>");
    let locked = pdf(&[drawing(), lock.into()], "/Encrypt 6 0 R /ID [<00> <00>]");
    assert_eq!(refusal("a.pdf", locked), Error::Locked("PDF"));
    assert_eq!(refusal("a.pdf", &pdf(&[drawing()], "")[..500]), Error::Truncated);
}

#[test]
fn streams_that_unpack_too_far_are_refused() {
    // Each pair stands for 128 spaces.
    let runs = zlib(&[129, b' '].repeat(1_100_000));
    let hex = data_encoding::HEXUPPER.encode(&runs);
    let bombs = [
        stream("/Filter [/FlateDecode /RunLengthDecode]", &runs),
        stream("/Filter [/ASCIIHexDecode /FlateDecode /RunLengthDecode]", hex),
        stream("/Filter [/FlateDecode /FlateDecode]", zlib(&zlib(&vec![0; 129 << 20]))),
        stream("/Subtype /Image /Width 60000 /Height 60000 /Filter /JPXDecode", ""),
    ];
    for bomb in bombs {
        assert_eq!(refusal("a.pdf", pdf(&[drawing(), bomb], "")), Error::Bomb);
    }
}

#[test]
fn forms_that_multiply_are_refused() {
    let form = |next: usize| {
        let resources = format!("/Resources << /XObject << /X {next} 0 R >> >>");
        stream(&format!("/Subtype /Form /BBox [0 0 9 9] {resources}"), "/X Do /X Do")
    };
    let objects: Vec<_> = [stream("", "/X Do")].into_iter().chain((7..47).map(form)).collect();
    let error = refusal("a.pdf", pdf(&objects, "")).to_string();
    assert!(error.contains("strokes on a page"), "{error}");
}

#[test]
fn an_inline_image_that_unpacks_without_end_is_stopped() {
    // Blocks that end on a byte can be repeated: this is 4 GiB of zeros.
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    let mut block = || {
        encoder.write_all(&[0; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
        std::mem::take(encoder.get_mut())
    };
    let data = zlib(&[block(), block().repeat(4095)].concat());
    let head = b"BI /W 1 /H 1 /CS /G /BPC 8 /F [/Fl /Fl] ID ".as_slice();
    let page = stream("", [head, &data, b"\nEI"].concat());
    let Content::Pages(pages) = file("a.pdf", pdf(&[page], "")).content else { panic!() };
    for page in [0, 1] {
        assert_eq!(pages.render(page, [0.0, 0.0, 1.0, 1.0], [9, 9]).unwrap_err(), Error::Bomb);
    }
}
