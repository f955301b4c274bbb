//! Measures what a PDF's streams unpack to, because the parser sets no limit of its own.

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::bufread::{DeflateDecoder, ZlibDecoder};
use hayro::hayro_syntax::object::{Object, Stream};
use hayro::hayro_syntax::{Filter, Pdf};

use crate::Error;

/// An A3 scan in colour at 400 dots an inch is 93 MB.
const MAX_STREAM_BYTES: u64 = 128 << 20;
/// What a stream may unpack to on the way through a chain of filters, which has to be kept.
const MAX_BETWEEN_BYTES: u64 = 32 << 20;
/// All streams together may come to this, and [`MAX_RATIO`] times the file's size.
const SPARE_BYTES: u64 = 1 << 30;
const MAX_RATIO: u64 = 20;
/// Making a decoder takes about as long as unpacking this much.
const SETTING_UP_BYTES: u64 = 4096;
const MAX_FILTERS: usize = 4;
const MAX_IMAGE_PIXELS: f64 = 1.5e8;

/// Takes bytes until there are too many.
struct Meter {
    left: u64,
    is_over: bool,
    kept: Option<Vec<u8>>,
}

impl Write for Meter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_over |= bytes.len() as u64 > self.left;
        self.left = self.left.checked_sub(bytes.len() as u64).ok_or(io::ErrorKind::StorageFull)?;
        self.kept.iter_mut().for_each(|kept| kept.extend(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Total(u64);

impl Total {
    fn for_file(bytes: usize) -> Self {
        Self(SPARE_BYTES + MAX_RATIO * bytes as u64)
    }

    /// A damaged stream is no concern here, so `unpack` may fail.
    fn measure(
        &mut self,
        keep: bool,
        unpack: impl FnOnce(&mut Meter) -> io::Result<()>,
    ) -> Result<Vec<u8>, Error> {
        let limit = self.0.min(if keep { MAX_BETWEEN_BYTES } else { MAX_STREAM_BYTES });
        let mut meter = Meter { left: limit, is_over: false, kept: keep.then(Vec::new) };
        unpack(&mut meter).ok();
        self.0 = self.0.checked_sub(limit - meter.left + SETTING_UP_BYTES).ok_or(Error::Bomb)?;
        if meter.is_over { Err(Error::Bomb) } else { Ok(meter.kept.unwrap_or_default()) }
    }
}

fn is_zlib(bytes: &[u8]) -> bool {
    matches!(*bytes, [a, b, ..] if a & 0x0f == 8 && u16::from_be_bytes([a, b]) % 31 == 0)
}

/// Merely opening a document unpacks the streams that hold its objects, so those can't wait for
/// [`check_parsed`]. They are found by their keyword, and unpacked while they look like zlib.
pub(super) fn check_unparsed(bytes: &[u8]) -> Result<(), Error> {
    let mut total = Total::for_file(bytes.len());
    for at in memchr::memmem::find_iter(bytes, b"stream") {
        let data = bytes[at + b"stream".len()..].trim_ascii_start();
        if is_zlib(data) {
            total.measure(false, |meter| {
                let mut reader: Box<dyn BufRead> = Box::new(data);
                for _ in 0..MAX_FILTERS {
                    if is_zlib(reader.fill_buf()?) {
                        reader =
                            Box::new(BufReader::with_capacity(1 << 16, ZlibDecoder::new(reader)));
                    }
                }
                io::copy(&mut reader, meter).map(drop)
            })?;
        }
    }
    Ok(())
}

/// Every stream, decrypted and taken through the filters that it names.
pub(super) fn check_parsed(pdf: &Pdf) -> Result<(), Error> {
    let mut total = Total::for_file(pdf.data().as_ref().len());
    for object in pdf.objects() {
        if let Object::Stream(stream) = object {
            check(&stream, &mut total)?;
        }
    }
    Ok(())
}

fn check(stream: &Stream, total: &mut Total) -> Result<(), Error> {
    let side = |key: &[u8]| stream.dict().get::<f64>(key).unwrap_or(0.0).abs();
    let filters = stream.filters();
    if side(b"Width") * side(b"Height") > MAX_IMAGE_PIXELS || filters.len() > MAX_FILTERS {
        return Err(Error::Bomb);
    }
    let expands = |filter: &Filter| {
        matches!(filter, Filter::FlateDecode | Filter::LzwDecode | Filter::RunLengthDecode)
    };
    let Some(last) = filters.iter().rposition(expands) else { return Ok(()) };
    let mut data = stream.raw_data();
    for (at, filter) in filters[..=last].iter().enumerate() {
        data = total.measure(at < last, |meter| unpack(*filter, &data, meter))?.into();
    }
    Ok(())
}

fn unpack(filter: Filter, mut data: &[u8], out: &mut Meter) -> io::Result<()> {
    match filter {
        Filter::FlateDecode => {
            // The parser tries it both with and without a header.
            io::copy(&mut ZlibDecoder::new(data), out)
                .or_else(|_| io::copy(&mut DeflateDecoder::new(data), out))
                .or_else(|_| {
                    io::copy(&mut DeflateDecoder::new(data.get(2..).unwrap_or(data)), out)
                })?;
        }
        Filter::LzwDecode => {
            let order = weezl::BitOrder::Msb;
            let mut early = weezl::decode::Decoder::with_tiff_size_switch(order, 8);
            if early.into_stream(&mut *out).decode(data).status.is_err() {
                weezl::decode::Decoder::new(order, 8).into_stream(out).decode(data).status?;
            }
        }
        Filter::RunLengthDecode => {
            while let [count @ (..=127 | 129..), next, ..] = *data {
                data = &data[1..];
                if count < 128 {
                    io::copy(&mut (&mut data).take(u64::from(count) + 1), out)?;
                } else {
                    out.write_all(&[next; 128][..257 - usize::from(count)])?;
                    data = &data[1..];
                }
            }
        }
        Filter::AsciiHexDecode => {
            let digits: Vec<_> = data.iter().copied().filter(u8::is_ascii_hexdigit).collect();
            let bytes = data_encoding::HEXLOWER_PERMISSIVE.decode(&digits[..digits.len() & !1]);
            out.write_all(&bytes.unwrap_or_default())?;
        }
        Filter::Ascii85Decode => {
            let (mut word, mut count) = (0_u32, 0);
            // The padding completes the last group.
            for &letter in data.iter().take_while(|&&it| it != b'~').chain(b"uuuu") {
                if let b'!'..=b'u' = letter {
                    word = word.wrapping_mul(85).wrapping_add(u32::from(letter - b'!'));
                    count += 1;
                }
                if count == 5 || letter == b'z' {
                    out.write_all(&word.to_be_bytes())?;
                    (word, count) = (0, 0);
                }
            }
        }
        _ => out.write_all(data)?,
    }
    Ok(())
}
