//! How a document's JSON is set out: for diffs near the top, and for size below that.

use std::io::{Result, Write};

use serde_json::ser::{Formatter, PrettyFormatter};

/// Objects down to this depth have a field a line. Deeper ones would be mostly indentation.
const OPEN_DEPTH: usize = 5;
/// Down to this depth, each object in an array still begins a line.
const LISTED_DEPTH: usize = 7;

/// Arrays stay on one line, so that a diff shows a vector whole.
#[derive(Default)]
pub(crate) struct Layout {
    pretty: PrettyFormatter<'static>,
    depth: usize,
    is_in_array: bool,
}

impl Layout {
    fn is_open(&self) -> bool {
        self.depth <= OPEN_DEPTH
    }
}

impl Formatter for Layout {
    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.is_in_array = true;
        let comma: &[u8] = if self.is_open() { b", " } else { b"," };
        if first { Ok(()) } else { out.write_all(comma) }
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.depth += 1;
        match self.depth {
            ..=OPEN_DEPTH => self.pretty.begin_object(out),
            ..=LISTED_DEPTH if self.is_in_array => out.write_all(b"\n{"),
            _ => out.write_all(b"{"),
        }
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        let written =
            if self.is_open() { self.pretty.end_object(out) } else { out.write_all(b"}") };
        self.depth -= 1;
        written
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.is_in_array = false;
        match (self.is_open(), first) {
            (true, _) => self.pretty.begin_object_key(out, first),
            (false, true) => Ok(()),
            (false, false) => out.write_all(b","),
        }
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        if self.is_open() { self.pretty.begin_object_value(out) } else { out.write_all(b":") }
    }

    fn end_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> Result<()> {
        self.pretty.end_object_value(out)
    }
}
