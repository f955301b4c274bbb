//! The agent's commands for scripts, and the signals that it watches.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};

use anyhow::{Result, anyhow, bail};
use glam::Vec3;
use serde::Deserialize;
use serde_json::json;
use tulgey_world::{Message, Notice, ObjectId, Rule, Script, Sense, Value};

use super::fields::{Nullable, given};

/// A reader that is further behind loses signals, as the replica can't wait for it.
const MAX_UNREAD_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scripting {
    pub(super) id: ObjectId,
    /// `null` removes the script.
    #[serde(default, deserialize_with = "given")]
    source: Nullable<String>,
    path: Option<PathBuf>,
    rules: Option<Vec<Rule>>,
}

impl Scripting {
    pub(super) fn script(self) -> Result<Option<Arc<Script>>> {
        let script = match (self.source, self.path, self.rules) {
            (Some(source), None, None) => source.as_deref().map(Script::written),
            (None, Some(path), None) => Some(Script::written(&crate::files::read_text(&path, 1)?)),
            (None, None, Some(rules)) => Script::of_rules(rules).map_err(|why| anyhow!(why))?,
            _ => bail!("\"script\" needs one of source, path and rules."),
        };
        script
            .iter()
            .try_for_each(|it| it.source.require_compiles())
            .map_err(|why| anyhow!(why))?;
        Ok(script)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sending {
    id: ObjectId,
    message: String,
    args: Option<Vec<Value>>,
}

impl From<Sending> for Message {
    fn from(Sending { id, message, args }: Sending) -> Self {
        Self::Send { id, message, args: args.unwrap_or_default() }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sensing {
    id: ObjectId,
    sense: Sense,
    on: Option<bool>,
    at: Option<Vec3>,
    toward: Option<Vec3>,
}

impl Sensing {
    /// Without `on`, it begins and ends.
    pub(super) fn messages(self) -> Vec<Message> {
        let (Self { id, sense, .. }, ray) =
            (&self, self.at.map(|at| [at, self.toward.unwrap_or(Vec3::NEG_Z)]));
        let edges = [true, false].into_iter().filter(|it| self.on.is_none_or(|on| on == *it));
        edges.map(|is_on| Message::Sense { id: *id, sense: sense.clone(), is_on, ray }).collect()
    }
}

/// Prints signals from a thread of its own, once it has been turned on.
#[derive(Clone)]
pub(super) struct Watch {
    pub(super) is_on: Arc<AtomicBool>,
    unread: Arc<AtomicUsize>,
    lines: Sender<String>,
    /// Nothing is printed before word comes here that `watch` has been answered.
    pub(super) answered: Sender<()>,
}

impl Watch {
    pub(super) fn new() -> Self {
        let ((lines, queue), unread) = (mpsc::channel::<String>(), Arc::<AtomicUsize>::default());
        let (its_unread, (answered, answer)) = (unread.clone(), mpsc::channel());
        std::thread::spawn(move || {
            _ = answer.recv();
            for line in queue {
                _ = crate::desktop::print_line(&line);
                its_unread.fetch_sub(line.len(), Ordering::Relaxed);
            }
        });
        Self { is_on: Arc::default(), unread, lines, answered }
    }

    pub(super) fn hear(&self, Notice { from, name, args }: &Notice) {
        if !self.is_on.load(Ordering::Relaxed) {
            return;
        }
        let line = format!(r#"{{"event":{},"id":"{from}","args":{}}}"#, json!(name), json!(args));
        if self.unread.load(Ordering::Relaxed) > MAX_UNREAD_BYTES {
            return log::warn!(
                "The signal {name:.40?} is lost, as standard output is not being read."
            );
        }
        self.unread.fetch_add(line.len(), Ordering::Relaxed);
        _ = self.lines.send(line);
    }

    /// Waits until all that has been heard is printed.
    pub(super) fn end(&self) {
        self.is_on.store(false, Ordering::Relaxed);
        while self.unread.load(Ordering::Relaxed) > 0 {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}
