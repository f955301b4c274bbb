//! The document: an island as versioned JSON, for keeping, upgrading, exporting and comparing.

use crate::layout::Layout;
use crate::{Context, Island, Model, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: &str = "tulgey-document";
/// The version of the fields round `state`. The model versions what is inside.
const VERSION: u32 = 1;
/// Times beyond this (285 years) would lose digits in other programs' JSON readers.
const LATEST: Time = Time(1 << 53);

/// Why a document can't be written or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DocumentError {
    /// The text is not JSON, or not this format's.
    #[error("it is not a valid Tulgey document: {0}")]
    Invalid(String),
    /// Another model wrote it.
    #[error("it holds an island of the program \"{0}\"")]
    OtherModel(String),
    /// A later version wrote it.
    #[error("it was written by a newer version, so update this program to open it")]
    Newer,
    /// It is too large for a checkpoint.
    #[error("it is over the limit of 128 MiB packed, or 512 MiB unpacked")]
    TooLarge,
}

impl From<serde_json::Error> for DocumentError {
    fn from(error: serde_json::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// The fields that every version has.
#[derive(Deserialize)]
struct Heading {
    format: String,
    version: u32,
    model: String,
    simulation: u32,
}

#[derive(Serialize, Deserialize)]
struct Document<F, S> {
    format: String,
    version: u32,
    model: String,
    simulation: u32,
    time_us: Time,
    /// Hexadecimal, since JSON readers round large numbers.
    random: String,
    futures: Vec<Due<F>>,
    state: S,
}

#[derive(Serialize, Deserialize)]
struct Due<F> {
    at_us: Time,
    future: F,
}

#[derive(Serialize)]
#[serde(bound = "", transparent)]
struct Writing<'a, M: Model>(#[serde(serialize_with = "M::write_document")] &'a M);

#[derive(Deserialize)]
#[serde(bound = "", transparent)]
struct Reading<M: Model>(#[serde(deserialize_with = "M::read_document")] M);

impl<M: Model> Island<M> {
    /// The island as it is, with everyone who is there.
    pub(crate) fn document(&self) -> Result<String, DocumentError> {
        let futures = self.context.futures.iter();
        let document = Document {
            format: FORMAT.to_owned(),
            version: VERSION,
            model: M::NAME.to_owned(),
            simulation: M::VERSION,
            time_us: self.now(),
            random: format!("{:016x}", self.context.random),
            futures: futures.map(|((at_us, _), future)| Due { at_us: *at_us, future }).collect(),
            state: Writing(&self.model),
        };
        let mut text = Vec::new();
        let layout = Layout::default();
        document.serialize(&mut serde_json::Serializer::with_formatter(&mut text, layout))?;
        text.push(b'\n');
        String::from_utf8(text).map_err(|error| DocumentError::Invalid(error.to_string()))
    }

    /// Restores a snapshot that this program has just taken, which only a faulty model can't.
    pub(crate) fn restore_own(snapshot: &[u8]) -> Result<Self, DocumentError> {
        Self::restore(snapshot)
            .ok_or_else(|| DocumentError::Invalid("the model can't read its own bytes".into()))
    }

    /// The island as JSON, as it would be if everyone left now. It holds no key or invite.
    pub fn export(&self) -> Result<String, DocumentError> {
        let mut copy = Self::restore_own(&self.snapshot())?;
        for sender in self.ledger.seats.values() {
            copy.depart(sender);
        }
        copy.document()
    }

    /// The island that [`Island::export`] wrote, in this version or an earlier one.
    pub fn import(text: &str) -> Result<Self, DocumentError> {
        let heading: Heading = serde_json::from_str(text)?;
        if heading.format != FORMAT {
            return Err(DocumentError::Invalid(format!("its \"format\" is not \"{FORMAT}\"")));
        } else if heading.model != M::NAME {
            return Err(DocumentError::OtherModel(heading.model));
        } else if heading.version > VERSION || heading.simulation > M::VERSION {
            return Err(DocumentError::Newer);
        }
        let document: Document<M::Future, Reading<M>> = serde_json::from_str(text)?;
        let random = u64::from_str_radix(&document.random, 16)
            .map_err(|_| DocumentError::Invalid("\"random\" is not hexadecimal".into()))?;
        if document.time_us > LATEST {
            return Err(DocumentError::Invalid("\"time_us\" is too large".into()));
        }
        let mut context = Context::new(document.time_us, random);
        for Due { at_us, future } in document.futures {
            context.schedule(at_us.max(document.time_us), future);
        }
        Ok(Self::from_parts(context, document.state.0))
    }

    /// Says where this island differs from `right`, or nothing if their bytes are equal.
    pub(crate) fn difference(&self, right: &Self) -> Option<String> {
        if self.snapshot() == right.snapshot() {
            return None;
        }
        let tree = |island: &Self| serde_json::from_str::<Value>(&island.document().ok()?).ok();
        let mut found = Vec::new();
        if let (Some(wrong), Some(right)) = (tree(self), tree(right)) {
            compare(&wrong, &right, "", &mut found);
        }
        Some(if found.is_empty() { "state outside the document".into() } else { found.join("; ") })
    }
}

/// One wrong body soon moves many, and a log line has room for few.
const DIFFERENCES_NAMED: usize = 5;

fn compare(wrong: &Value, right: &Value, path: &str, found: &mut Vec<String>) {
    if wrong == right || found.len() >= DIFFERENCES_NAMED {
        return;
    }
    match (wrong, right) {
        (Value::Object(ours), Value::Object(theirs)) => {
            let name = theirs.get("name").map(|name| format!("({name})")).unwrap_or_default();
            let dot = if path.is_empty() { "" } else { "." };
            for key in theirs.keys().chain(ours.keys().filter(|key| !theirs.contains_key(*key))) {
                compare(&wrong[key], &right[key], &format!("{path}{name}{dot}{key}"), found);
            }
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len().max(theirs.len()) > 4 => {
            for index in 0..ours.len().max(theirs.len()) {
                compare(&wrong[index], &right[index], &format!("{path}[{index}]"), found);
            }
        }
        _ => found.push(format!(
            "{path} was {:.80}, not {:.80}",
            wrong.to_string(),
            right.to_string()
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::island::tests::{Diary, diary};

    #[test]
    fn an_imported_island_carries_on_with_its_futures_in_order() {
        let mut island = diary(&[30, 10, 30]);
        island.advance(Time(20_000));
        let mut copy = Island::<Diary>::import(&island.export().unwrap()).unwrap();
        copy.advance(Time(40_000));
        assert_eq!(copy.model().lines, [(10, 2), (30, 1), (30, 3)]);
    }

    #[test]
    fn a_document_that_is_not_ours_is_refused_with_the_reason() {
        let text = diary(&[]).export().unwrap();
        let refusal = |text: &str| Island::<Diary>::import(text).err().unwrap().to_string();
        assert!(refusal(&text.replace("\"version\": 1", "\"version\": 2")).contains("newer"));
        assert!(refusal(&text.replace("\"simulation\": 1", "\"simulation\": 2")).contains("newer"));
        assert!(refusal(&text.replace("diary", "chess")).contains("chess"));
        assert!(refusal(&text[..60]).contains("line 4"));
    }

    #[test]
    fn a_difference_is_named_by_its_path() {
        let (mut wrong, mut right) = (diary(&[10]), diary(&[10]));
        wrong.advance(Time(10_000));
        right.advance(Time(10_000));
        assert_eq!(wrong.difference(&right), None);
        wrong.model.lines[0].1 = 9;
        assert_eq!(wrong.difference(&right).unwrap(), "state.lines was [[10,9]], not [[10,1]]");
    }
}
