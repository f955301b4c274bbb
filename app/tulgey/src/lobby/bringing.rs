//! Brings files in and saves them out, one after another, while the person carries on.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Result, anyhow};
use tulgey_media::Parcel;
use tulgey_view::View;
use tulgey_world::ObjectId;

use super::errands::unused;
use super::report;
use crate::import::{self, Destination, Imported};
use crate::visit::Visit;
use crate::{background, export, files};

/// More would cover the view.
const MOST_WARNINGS_SHOWN: usize = 2;

pub(super) enum News {
    Said(String),
    /// It is selected, and its warnings are shown.
    Made(ObjectId, Vec<String>),
    /// The file is a whole world.
    World(PathBuf),
}

impl From<Imported> for News {
    fn from(imported: Imported) -> Self {
        Self::Made(imported.id, imported.warnings)
    }
}

type Tell<'a> = &'a dyn Fn(Result<News>);
type Job = Box<dyn FnOnce(Tell<'_>) + Send>;

pub(super) struct Bringer {
    jobs: Sender<Job>,
    news: Receiver<Result<News>>,
    /// A failure among several dropped files must not be hidden by the next one's news.
    faults: Vec<String>,
}

impl Bringer {
    pub(super) fn start() -> Self {
        let ((jobs, queue), (tell, news)) = (mpsc::channel::<Job>(), mpsc::channel());
        background::spawn(move || queue.iter().for_each(|job| job(&|news| _ = tell.send(news))));
        Self { jobs, news, faults: Vec::new() }
    }

    pub(super) fn begin(&mut self, job: impl FnOnce(Tell<'_>) + Send + 'static) {
        self.faults.clear();
        _ = self.jobs.send(Box::new(job));
    }

    /// Gives a world that has been dropped.
    pub(super) fn attend(&mut self, view: &mut View) -> Option<PathBuf> {
        for news in self.news.try_iter() {
            match news {
                Ok(News::Said(text)) if self.faults.is_empty() => view.say(text),
                Ok(News::Said(_)) => {}
                Ok(News::Made(id, warnings)) => {
                    view.select(Some(id));
                    warnings.iter().for_each(|warning| log::warn!("{warning}"));
                    let more = warnings.len().saturating_sub(MOST_WARNINGS_SHOWN);
                    self.faults.extend(warnings.into_iter().take(MOST_WARNINGS_SHOWN));
                    self.faults.extend((more > 0).then(|| format!("The log has {more} more.")));
                    view.say(self.faults.join(" "));
                }
                Ok(News::World(path)) => return Some(path),
                Err(why) => {
                    report(view, &why);
                    self.faults.insert(0, why.to_string());
                }
            }
        }
        None
    }
}

fn opening(path: &Path, tell: Tell<'_>) -> Result<Parcel> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    tell(Ok(News::Said(format!("Opening {name}…"))));
    import::read(path)
}

pub(super) fn bring(visit: &Visit, path: PathBuf, to: Destination, tell: Tell<'_>) {
    if export::is_export(&path) {
        return tell(Ok(News::World(path)));
    }
    tell(opening(&path, tell).and_then(|parcel| visit.import(parcel, to)).map(News::from));
}

pub(super) fn replace(visit: &Visit, id: ObjectId, path: &Path, tell: Tell<'_>) {
    tell(opening(path, tell).and_then(|parcel| visit.replace(id, parcel)).map(News::from));
}

/// A peer chose the name, so only its plain letters are used, and nothing is written over.
pub(super) fn save(visit: &Visit, id: ObjectId, folder: &Path) -> Result<News> {
    let Parcel { name, bytes } = visit.original(id)?;
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "bin"));
    let (stem, extension) = (files::plain_name(stem), files::plain_name(extension));
    let path = |stem: &str| folder.join(format!("{stem}.{extension}"));
    let path = path(&unused(&stem, |stem| path(stem).exists()));
    std::fs::create_dir_all(folder)
        .map_err(|why| anyhow!("The folder {folder:?} can't be made ({why})."))?;
    files::write(&path, &bytes)?;
    Ok(News::Said(format!("It has been written to {}", path.display())))
}

#[cfg(not(target_os = "android"))]
pub(super) fn paste(visit: &Visit, text: Option<String>, to: Destination, tell: Tell<'_>) {
    use crate::desktop::clipboard::{Pasted, read};
    match read(text) {
        Ok(Pasted::Files(paths)) => paths.into_iter().for_each(|path| bring(visit, path, to, tell)),
        Ok(Pasted::Parcel(parcel)) => tell(visit.import(parcel, to).map(News::from)),
        Err(why) => tell(Err(why)),
    }
}

#[cfg(target_os = "android")]
pub(super) fn paste(_: &Visit, _: Option<String>, _: Destination, tell: Tell<'_>) {
    tell(Err(anyhow!("This headset has no clipboard to paste from.")));
}
