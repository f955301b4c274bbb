//! Moves worlds, keeps every history that a move would replace, and keeps the records true.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use tulgey_client::{Client, Error, IfThere, Invite, IslandId, Options, ReflectorLink};
use tulgey_reflector::Reflector;
use tulgey_world::World;

use crate::export::{Contents, Export};
use crate::files;
use crate::home::Home;
use crate::visit::Visit;
use crate::worlds::Known;

/// What is left after this long is sent when the app next runs.
const LAST_FILES_WITHIN: Duration = Duration::from_secs(60);

pub(crate) struct Moved {
    pub(crate) invite: Invite,
    /// The export of another history, which the new reflector had.
    pub(crate) other_history: Option<PathBuf>,
    /// The files that this device lacked when it took over, by name.
    pub(crate) missing: Vec<String>,
}

impl Moved {
    /// What a person has to know, with a space before each sentence.
    pub(crate) fn caveats(&self) -> String {
        let other = self.other_history.as_ref().map(|path| {
            format!(" It had another history there, which is kept in {}. Open that with My worlds, Import.", path.display())
        });
        let missing = (!self.missing.is_empty()).then(|| {
            format!(" This device lacks {:.300}. Bring those in again.", self.missing.join(", "))
        });
        other.into_iter().chain(missing).collect()
    }
}

impl Home {
    /// Does `work`, if need be after exporting the history that is in its way.
    fn displacing<T>(
        &self,
        (client, link): (&Client<World>, &ReflectorLink),
        work: impl Fn(IfThere) -> Result<T, Error>,
    ) -> Result<(T, Option<PathBuf>)> {
        match work(IfThere::Stop) {
            Err(Error::Occupied) => {}
            done => return Ok((done?, None)),
        }
        let there = Invite { reach: link.reach.clone(), ..client.invite() };
        let keep = || {
            let other = Client::join(&there, &self.device, Options::watching(), |_, _| {})?;
            self.keep_history(there.island, &Export::of(&other)?)
        };
        let path = keep().map_err(|why| {
            anyhow!("Nothing was moved, as that reflector has another history of this world, which can't be exported. {why}")
        })?;
        Ok((work(IfThere::SetAside)?, Some(path)))
    }

    fn keep_history(&self, id: IslandId, export: &Export<'_>) -> Result<PathBuf> {
        let name = self.known(id).ok().flatten().map_or("World".into(), |it| it.name);
        let path = self.new_file(
            &format!("{} - other history", files::plain_name(&name)),
            export.extension(),
        )?;
        export.write(&path)?.inspect(|lack| log::warn!("{lack}"));
        Ok(path)
    }

    /// Gives what to tell the person.
    pub(crate) fn keep_fork(&self, visit: &Visit, contents: Contents) -> Result<String> {
        let path = self.keep_history(visit.island(), &Export::from(&visit.client, contents))?;
        Ok(format!(
            "This world now has another history, which lacks some of your work. The one that you knew is kept in {}. Open it with My worlds, Import.",
            path.display()
        ))
    }

    /// For a program that has no display.
    pub(crate) fn log_forks(&self, visit: &Visit) {
        if let Some(contents) = visit.tidings.take_fork() {
            log::warn!("{}", self.keep_fork(visit, contents).unwrap_or_else(|why| why.to_string()));
        }
    }

    pub(crate) fn move_world(&self, client: &Client<World>, link: &ReflectorLink) -> Result<Moved> {
        let (invite, other_history) =
            self.displacing((client, link), |if_there| client.move_to(link, if_there))?;
        Ok(Moved { invite, other_history, missing: Vec::new() })
    }

    pub(crate) fn take_over(&self, client: &Client<World>, link: &ReflectorLink) -> Result<Moved> {
        let (salvaged, other_history) =
            self.displacing((client, link), |if_there| client.take_over(link, if_there))?;
        let contents = client.read(Contents::of)??;
        let missing = salvaged.missing.iter().map(|hash| contents.name_of(hash)).collect();
        Ok(Moved { invite: salvaged.invite, other_history, missing })
    }

    pub(crate) fn own_link(&self) -> Result<ReflectorLink> {
        self.with_reflector(|_| ())?;
        self.link().context("This device has stopped hosting.")
    }

    /// Files that were added during a move follow it.
    pub(crate) fn await_last_files(&self, id: IslandId) -> Result<()> {
        let began = Instant::now();
        while !self.with_reflector(|it| it.has_handed_over(id))?
            && began.elapsed() < LAST_FILES_WITHIN
        {
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    /// Whether it has moved away from this device.
    pub(crate) fn has_copy(&self, known: &Known) -> bool {
        !known.hosted && self.folder_of(known.id()).exists()
    }

    /// Records where `client`, which has entered by `known`, has been led since.
    pub(crate) fn relocate(&self, client: &Client<World>, known: Known) -> Result<Known> {
        let (reach, was) = (client.invite().reach, known.invite.reach.fingerprint);
        if reach.fingerprint == was {
            return Ok(known);
        }
        let hosted = self.link().is_some_and(|it| it.reach.fingerprint == reach.fingerprint);
        let unlisted = client.standing().listing.is_none();
        let led = |it: Known| Known {
            home: it.home || it.is_home(),
            hosted,
            unlisted,
            invite: Invite { reach: reach.clone(), ..it.invite },
            shared: it.shared.map(|shared| Invite { reach: reach.clone(), ..shared }),
            ..it
        };
        match self.mine.get(known.id())? {
            Some(mine) if hosted || mine.invite.reach.fingerprint == was => {
                let mine = led(mine);
                self.mine.put(&mine).map(|()| mine)
            }
            // This device has a history of its own, which its record is about.
            Some(_) => Ok(led(known)),
            None if hosted => {
                let known = Known { name: self.unused_name(&known.name), ..led(known) };
                self.mine.put(&known)?;
                _ = self.visited.remove(known.id());
                Ok(known)
            }
            None => {
                let known = led(known);
                self.visited.put(&known).map(|()| known)
            }
        }
    }

    /// Moves a world that has left this device back to it. Gives what has to be said too.
    pub(crate) fn take_back(&self, known: Known) -> Result<(Known, String)> {
        let link = self.own_link()?;
        let client = Client::join(&known.invite, &self.device, Options::default(), |_, _| {})?;
        let caveats = self.move_world(&client, &link)?.caveats();
        Ok((self.relocate(&client, known)?, caveats))
    }

    /// Serves the copy that a world has left, whatever has become of it elsewhere.
    pub(crate) fn reclaim(&self, known: Known) -> Result<Known> {
        self.with_reflector(|it| it.reclaim(known.id()))?
            .map_err(|why| anyhow!("The copy of {:?} can't be opened ({why}).", known.name))?;
        let reach = self.with_reflector(Reflector::local_link)?.reach;
        let known = Known { hosted: true, invite: Invite { reach, ..known.invite }, ..known };
        self.mine.put(&known).map(|()| known)
    }
}
