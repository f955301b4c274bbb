//! A script's text, with what it compiles to. Objects that have the same text share both.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::language::Program;
use super::{Mistake, Parameter, Rule, Value};
use crate::Object;

/// Part of messages and documents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub source: Source,
    /// The tiles that it was written from, if it was.
    #[serde(default)]
    pub rules: Vec<Rule>,
}

impl Script {
    pub fn written(text: &str) -> Arc<Self> {
        Arc::new(Self { source: Source::new(text), rules: Vec::new() })
    }
}

struct Compiled {
    text: String,
    hash: [u8; 32],
    program: Result<Program, Mistake>,
}

/// It is compiled as it is made or read, and so never in the middle of another script's call.
#[derive(Clone)]
pub struct Source(Arc<Compiled>);

impl Source {
    pub fn new(text: &str) -> Self {
        static KNOWN: Mutex<BTreeMap<[u8; 32], Weak<Compiled>>> = Mutex::new(BTreeMap::new());
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let hash = blake3::hash(text.as_bytes()).into();
        if let Some(compiled) = known().get(&hash).and_then(Weak::upgrade) {
            return Self(compiled);
        }
        let compiled = Arc::new(Compiled { program: Program::compile(&text), text, hash });
        let mut known = known();
        if known.len().is_multiple_of(256) {
            known.retain(|_, it| it.strong_count() > 0);
        }
        known.insert(hash, Arc::downgrade(&compiled));
        Self(compiled)
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Why it doesn't compile.
    pub fn mistake(&self) -> Option<&Mistake> {
        self.program().err()
    }

    pub fn require_compiles(&self) -> Result<(), String> {
        self.mistake().map_or(Ok(()), |it| Err(format!("The script doesn't compile{}", it.tail())))
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.program().map_or(&[], |program| &program.parameters)
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.program().is_ok_and(|program| program.functions.contains_key(name))
    }

    pub(super) fn program(&self) -> Result<&Program, &Mistake> {
        self.0.program.as_ref()
    }

    pub(super) fn start(&self) -> u32 {
        self.program().map_or(0, |program| program.start)
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|index| self.0.hash[index]))
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.0.hash == other.0.hash
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text().fmt(f)
    }
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.text().serialize(to)
    }
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from).map(|text| Self::new(&text))
    }
}

impl Object {
    pub fn source(&self) -> Option<&Source> {
        Some(&self.traits.as_ref()?.script.as_ref()?.source)
    }

    /// Whether its script has this function.
    pub fn has_function(&self, name: &str) -> bool {
        self.source().is_some_and(|source| source.has_function(name))
    }

    /// Its script's, each with the value that it has here.
    pub fn parameters(&self) -> impl Iterator<Item = (&Parameter, Value)> {
        let all = self.source().map_or(&[][..], Source::parameters);
        all.iter().map(|it| (it, it.given(&self.traits().parameters)))
    }

    pub(crate) fn require_parameter(&self, name: &str, value: &Value) -> Result<(), String> {
        let all = self.source().map_or(&[][..], Source::parameters);
        let names = || all.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
        match all.iter().find(|it| it.name == name) {
            Some(parameter) => parameter.require_fit(value),
            None if all.is_empty() => Err(format!("That has no parameters, so not {name:.40?}.")),
            None => Err(format!("That has no parameter {name:.40?}. It has {}.", names())),
        }
    }
}
