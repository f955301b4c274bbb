//! Keeps the listing of a folder up to date while somebody is choosing a file from it.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use tulgey_view::{Folder, Listed};

const READ_EVERY: Duration = Duration::from_secs(1);
const MOST_LISTED: usize = 500;
/// These only go with a model.
const LEFT_OUT: [&str; 2] = ["bin", "mtl"];

pub(super) struct Browser {
    /// Tulgey's own folder, which on a headset is the one that adb and USB can fill.
    own: PathBuf,
    path: PathBuf,
    reading: Option<Receiver<Folder>>,
    read_at: Option<Instant>,
}

impl Browser {
    pub(super) fn new(own: PathBuf) -> Self {
        let own = std::path::absolute(&own).unwrap_or(own);
        Self { path: own.clone(), own, reading: None, read_at: None }
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        (self.path, self.reading, self.read_at) = (path, None, None);
    }

    pub(super) fn fill(&mut self, shown: &mut Folder) {
        if let Some(folder) = self.reading.as_ref().and_then(|reading| reading.try_recv().ok()) {
            (*shown, self.reading, self.read_at) = (folder, None, Some(Instant::now()));
        }
        if self.reading.is_none() && self.read_at.is_none_or(|at| at.elapsed() > READ_EVERY) {
            let ((result, reading), path, own) =
                (mpsc::channel(), self.path.clone(), self.own.clone());
            std::thread::spawn(move || _ = result.send(read(path, own)));
            self.reading = Some(reading);
        }
    }
}

fn read(path: PathBuf, own: PathBuf) -> Folder {
    _ = std::fs::create_dir_all(&own);
    // A headset's app may read nothing outside its own folder.
    let is_confined = cfg!(target_os = "android");
    let ways = [
        ("Up", path.parent().filter(|_| !is_confined || path != own).map(Path::to_owned)),
        ("Tulgey", Some(own.clone())),
        ("Home", dirs::home_dir().filter(|_| !is_confined)),
        ("Downloads", dirs::download_dir().filter(|_| !is_confined)),
    ];
    let ways = ways.into_iter().filter_map(|(word, to)| Some((word, to.filter(|to| *to != path)?)));
    let (entries, fault) = match std::fs::read_dir(&path) {
        Ok(entries) => (list(entries), None),
        Err(why) => (Vec::new(), Some(format!("This folder can't be read ({why})."))),
    };
    Folder { ways: ways.collect(), path, entries, fault }
}

/// Files with the newest first, and then folders by name.
fn list(entries: std::fs::ReadDir) -> Vec<Listed> {
    let describe = |entry: std::fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let extension = path.extension().unwrap_or_default();
        let is_left_out =
            name.starts_with('.') || LEFT_OUT.iter().any(|it| extension.eq_ignore_ascii_case(it));
        let facts = std::fs::metadata(&path).ok().filter(|_| !is_left_out)?;
        let detail = match facts.len() {
            _ if facts.is_dir() => "Folder".into(),
            bytes @ ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
            bytes => format!("{:.1} MB", bytes as f64 / 1e6),
        };
        let changed =
            facts.modified().ok().filter(|_| !facts.is_dir()).unwrap_or(SystemTime::UNIX_EPOCH);
        Some((std::cmp::Reverse(changed), Listed { path, name, detail, is_folder: facts.is_dir() }))
    };
    let mut all: Vec<_> = entries.flatten().filter_map(describe).collect();
    all.sort_by_cached_key(|(changed, listed)| (*changed, listed.name.to_lowercase()));
    all.into_iter().take(MOST_LISTED).map(|(_, listed)| listed).collect()
}
