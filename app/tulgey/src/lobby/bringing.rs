//! Brings files in and saves them out, one after another, while the person carries on.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Result, anyhow};
use tulgey_media::Parcel;
use tulgey_view::View;
use tulgey_world::ObjectId;

use crate::home::Home;
use crate::home::unused;
use crate::import::{self, Destination, Imported};
use crate::portals::invite_in;
use crate::visit::Visit;
use crate::{background, export, files};

/// More would cover the view.
const MOST_WARNINGS_SHOWN: usize = 2;

pub(super) enum News {
    /// The menu shows that it is done.
    Nothing,
    Doing(String),
    Said(String),
    /// It is selected, and its warnings are shown.
    Made(ObjectId, Vec<String>),
    /// The file is a whole world.
    World(PathBuf),
}

type Tell<'a> = &'a dyn Fn(Result<News>);
type Job = Box<dyn FnOnce(Tell<'_>) + Send>;

pub(super) struct Bringer {
    jobs: Sender<Job>,
    tell: Sender<Result<News>>,
    news: Receiver<Result<News>>,
    /// A failure among several dropped files must not be hidden by the next one's news.
    faults: Vec<String>,
}

impl Bringer {
    pub(super) fn start() -> Self {
        let ((jobs, queue), (tell, news)) = (mpsc::channel::<Job>(), mpsc::channel());
        let told = tell.clone();
        background::spawn(move || queue.iter().for_each(|job| job(&|news| _ = told.send(news))));
        Self { jobs, tell, news, faults: Vec::new() }
    }

    pub(super) fn begin(&mut self, job: impl FnOnce(Tell<'_>) + Send + 'static) {
        self.faults.clear();
        _ = self.jobs.send(Box::new(job));
    }

    /// It doesn't wait its turn.
    pub(super) fn begin_beside(&mut self, job: impl FnOnce() -> Result<News> + Send + 'static) {
        self.faults.clear();
        let tell = self.tell.clone();
        std::thread::spawn(move || _ = tell.send(job()));
    }

    /// Gives a world that has been dropped.
    pub(super) fn attend(&mut self, view: &mut View) -> Option<PathBuf> {
        for news in self.news.try_iter() {
            match news {
                Ok(News::Doing(text)) if self.faults.is_empty() => view.mention(text),
                Ok(News::Doing(_) | News::Nothing) => {}
                Ok(News::Said(text)) => view.say(text),
                Ok(News::Made(id, warnings)) => {
                    view.reveal(id);
                    warnings.iter().for_each(|warning| log::warn!("{warning}"));
                    let more = warnings.len().saturating_sub(MOST_WARNINGS_SHOWN);
                    self.faults.extend(warnings.into_iter().take(MOST_WARNINGS_SHOWN));
                    self.faults.extend((more > 0).then(|| format!("The log has {more} more.")));
                    view.say(self.faults.join("\n"));
                }
                Ok(News::World(path)) => return Some(path),
                Err(why) => {
                    log::warn!("{why}");
                    self.faults.insert(0, why.to_string());
                    view.say(self.faults.join("\n"));
                }
            }
        }
        None
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// A model comes first, as the files that are dropped with it may be its own.
fn models_first(paths: &mut [PathBuf]) {
    let is_model = |name: String| [".gltf", ".glb", ".obj"].iter().any(|it| name.ends_with(it));
    paths.sort_by_key(|path| !is_model(name_of(path).to_lowercase()));
}

fn open(path: &Path, tell: Tell<'_>, make: impl FnOnce(Parcel) -> Result<Imported>) {
    let name = name_of(path);
    tell(Ok(News::Doing(format!("Opening {name}…"))));
    tell(import::read(path).and_then(make).map(|Imported { id, warnings, .. }| {
        News::Made(id, warnings.iter().map(|warning| format!("{name}: {warning}")).collect())
    }));
}

/// Bringing an invite in is agreeing to its reflector.
fn take_in((home, visit): (&Home, &Visit), parcel: Parcel, to: Destination) -> Result<Imported> {
    let Some(invite) = invite_in(&parcel)? else { return visit.import(parcel, to) };
    home.meet(&invite)?;
    visit.make_portal(home, &invite, None, to)
}

pub(super) fn bring(
    here: (&Home, &Visit),
    mut paths: Vec<PathBuf>,
    to: &Destination,
    tell: Tell<'_>,
) {
    models_first(&mut paths);
    let mut companions = Vec::new();
    for path in paths {
        if export::is_export(&path) {
            tell(Ok(News::World(path)));
        } else if !companions.contains(&name_of(&path).to_lowercase()) {
            open(&path, tell, |parcel| {
                companions.extend(import::companions(&path, &parcel));
                take_in(here, parcel, to.clone())
            });
        }
    }
}

pub(super) fn replace(visit: &Visit, id: ObjectId, mut paths: Vec<PathBuf>, tell: Tell<'_>) {
    models_first(&mut paths);
    paths.iter().take(1).for_each(|path| open(path, tell, |parcel| visit.replace(id, parcel)));
}

pub(super) fn save(visit: &Visit, id: ObjectId, folder: &Path) -> Result<News> {
    let Parcel { name, bytes } = visit.original(id)?;
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "bin"));
    write_out([stem, extension], &bytes, folder)
}

pub(super) fn save_component(
    visit: &Visit,
    id: ObjectId,
    extension: &str,
    folder: &Path,
) -> Result<News> {
    let (component, warnings) = visit.component(id)?;
    let text = component.write(&format!(".{extension}")).map_err(|why| anyhow!(why))?;
    let path = write_new(
        [component.name.as_deref().unwrap_or("Component"), extension],
        text.as_bytes(),
        folder,
    )?;
    Ok(News::Said([written(&path)].into_iter().chain(warnings).collect::<Vec<_>>().join("\n")))
}

fn written(path: &Path) -> String {
    format!("It has been written to {}", path.display())
}

pub(super) fn write_out(name: [&str; 2], bytes: &[u8], folder: &Path) -> Result<News> {
    write_new(name, bytes, folder).map(|path| News::Said(written(&path)))
}

/// A peer may have chosen the name, so only its plain letters are used. Nothing is written over.
pub(super) fn write_new(name: [&str; 2], bytes: &[u8], folder: &Path) -> Result<PathBuf> {
    let [stem, extension] = name.map(files::plain_name);
    let path = |stem: &str| folder.join(format!("{stem}.{extension}"));
    let path = path(&unused(&stem, |stem| path(stem).exists()));
    std::fs::create_dir_all(folder)
        .map_err(|why| anyhow!("The folder {folder:?} can't be made ({why})."))?;
    files::write(&path, bytes)?;
    Ok(path)
}

#[cfg(not(target_os = "android"))]
pub(super) fn paste(here: (&Home, &Visit), text: Option<String>, to: Destination, tell: Tell<'_>) {
    use crate::desktop::clipboard::{Pasted, read};
    match read(text) {
        Ok(Pasted::Files(paths)) => bring(here, paths, &to, tell),
        Ok(Pasted::Parcel(parcel)) => {
            tell(Ok(News::Doing("Pasting…".into())));
            tell(take_in(here, parcel, to).map(|it| News::Made(it.id, it.warnings)))
        }
        Err(why) => tell(Err(why)),
    }
}

#[cfg(target_os = "android")]
pub(super) fn paste(_: (&Home, &Visit), _: Option<String>, _: Destination, tell: Tell<'_>) {
    tell(Err(anyhow!("This headset has no clipboard to paste from.")));
}
