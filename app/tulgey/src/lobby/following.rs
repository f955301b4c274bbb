//! Keeps scripts the same as files that are being edited in other programs.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::{Result, ensure};
use tulgey_world::{Action, Message, ObjectId, Property, Script};

use crate::files;
use crate::visit::Visit;

const READ_EVERY: Duration = Duration::from_millis(150);

pub(super) fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("rhai"))
}

/// It stops when it is dropped.
pub(super) struct Follower {
    pub(super) id: ObjectId,
    /// Sentences for the person. It closes when the follower has stopped by itself.
    pub(super) news: Receiver<String>,
    _running: Sender<()>,
}

impl Follower {
    /// `prepare` gives the file.
    pub(super) fn start(
        visit: Visit,
        id: ObjectId,
        prepare: impl FnOnce(&Visit) -> Result<PathBuf> + Send + 'static,
    ) -> Self {
        let ((tell, news), (running, stop)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let say = |text| _ = tell.send(text);
            let followed = prepare(&visit).and_then(|path| follow(&visit, id, &path, &stop, &say));
            followed.unwrap_or_else(|why| say(why.to_string()));
        });
        Self { id, news, _running: running }
    }
}

fn follow(
    visit: &Visit,
    id: ObjectId,
    path: &Path,
    stop: &Receiver<()>,
    say: &dyn Fn(String),
) -> Result<()> {
    let read = || files::read_text(path, 1).map_err(|why| why.to_string());
    let mut taken = read();
    let first = taken.as_deref().map_err(|why| anyhow::anyhow!("{why}"))?;
    let following = format!("The script follows {}. Edit that, and save.", path.display());
    say(apply(visit, id, first)?.unwrap_or(following));
    let mut seen = taken.clone();
    while stop.recv_timeout(READ_EVERY) == Err(RecvTimeoutError::Timeout) {
        // An editor may empty or remove a file on its way to saving it, so it has to stay the same.
        let before = std::mem::replace(&mut seen, read());
        if before == seen && seen != taken {
            taken.clone_from(&seen);
            say(match &seen {
                Ok(text) => apply(visit, id, text)?
                    .unwrap_or_else(|| "The script has followed its file.".into()),
                Err(why) => why.clone(),
            });
        }
    }
    Ok(())
}

/// Gives why it doesn't compile. Its window shows it either way, with the mistake at its line.
fn apply(visit: &Visit, id: ObjectId, text: &str) -> Result<Option<String>> {
    visit.client.settle()?;
    let (is_there, windows) = visit.client.read(move |island| {
        let windows = island.model().objects().filter(|(_, it)| it.traits().subject == Some(id));
        (island.model().object(id).is_some(), windows.map(|(id, _)| id).collect::<Vec<_>>())
    })?;
    ensure!(is_there, "The thing whose script followed a file has been deleted.");
    let script = Script::written(text);
    let (mistake, text) = (script.source.require_compiles().err(), script.source.text().to_owned());
    let set = |id, property| Action::Set { id, properties: vec![property] };
    let mut actions: Vec<_> =
        windows.into_iter().map(|it| set(it, Property::Text(text.clone()))).collect();
    actions.extend(mistake.is_none().then(|| set(id, Property::Script(Some(script)))));
    visit.client.send(&Message::Build { gesture: 0, actions })?;
    Ok(mistake)
}
