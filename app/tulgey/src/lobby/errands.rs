//! The slow things that the menu asks for. Each runs on a thread of its own.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use tulgey_client::{IslandId, ReflectorLink};
use tulgey_world::Template;

use crate::export::{self, Export, Seed};
use crate::files;
use crate::home::{Entered, HOME_WORLD, Home, checked_name};
use crate::worlds::{self, Known};

pub(super) enum Done {
    Nothing,
    Said(String),
    Entered(Box<Entered>),
    /// There are worlds at this address.
    Found(String),
    Renamed(IslandId, String),
    Quit,
}

pub(super) fn mine(home: &Home, id: IslandId) -> Result<Known> {
    home.mine.get(id)?.context("That world is no longer on this device.")
}

fn found_as(home: &Home, name: &str, seed: Seed) -> Result<Known> {
    home.found(&home.unused_name(name), seed, None)
}

fn require_unused(home: &Home, name: &str, except: Option<IslandId>) -> Result<()> {
    let is_taken =
        home.mine.survey().0.iter().any(|it| it.is_called(name) && Some(it.id()) != except);
    ensure!(!is_taken, "You already have a world called {name}, so choose another name.");
    Ok(())
}

pub(super) fn enter(home: &Home, known: Known, me: &str) -> Result<Done> {
    Ok(Done::Entered(Box::new(home.enter(known, me)?)))
}

pub(super) fn look_at(address: String) -> Result<Done> {
    let listed = tulgey_client::look_at(&address)?;
    ensure!(
        !listed.is_empty(),
        "The host at {address} lists no world, so ask them to list theirs."
    );
    Ok(Done::Found(address))
}

pub(super) fn create(
    home: &Home,
    (name, template): (&str, Template),
    on: Option<&ReflectorLink>,
    me: &str,
) -> Result<Done> {
    require_unused(home, name, None)?;
    enter(home, home.found(name, worlds::begin(template)?, on)?, me)
}

pub(super) fn rename(home: &Home, id: IslandId, name: &str) -> Result<Done> {
    let name = checked_name(name)?;
    require_unused(home, &name, Some(id))?;
    let known = mine(home, id)?;
    let has_home = home.mine.survey().0.iter().any(|it| it.home);
    let is_home = known.home || (!has_home && known.hosted && known.is_called(HOME_WORLD));
    home.mine.put(&Known { name: name.clone(), home: is_home, ..known })?;
    Ok(Done::Renamed(id, name))
}

pub(super) fn duplicate(home: &Home, id: IslandId) -> Result<Done> {
    let known = mine(home, id)?;
    let name = format!("{} copy", known.name);
    let copy = tempfile::NamedTempFile::new_in(&home.data)?.into_temp_path();
    let lack = Export::of(&home.watch(known)?)?.write(&copy)?;
    found_as(home, &name, export::open(&copy)?)?;
    Ok(lack.map_or(Done::Nothing, Done::Said))
}

pub(super) fn export(home: &Home, id: IslandId) -> Result<Done> {
    let known = mine(home, id)?;
    let (plain, client) = (files::plain_name(&known.name), home.watch(known)?);
    let export = Export::of(&client)?;
    let path = home.new_file(&plain, export.extension())?;
    let lack = export.write(&path)?.into_iter().chain(export.caution().map(String::from));
    let lack: String = lack.map(|it| it + " ").collect();
    Ok(Done::Said(format!("{lack}The world has been written to {}", path.display())))
}

/// `file` is in the folder of exports, unless it is a whole path.
pub(super) fn import(home: &Home, file: &str, me: &str) -> Result<Done> {
    let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    enter(home, found_as(home, &name, export::open(&home.files.join(file))?)?, me)
}

pub(super) fn delete(home: &Home, id: IslandId) -> Result<Done> {
    ensure!(
        mine(home, id)?.hosted,
        "That world is on another reflector, so it can only be deleted there."
    );
    home.with_reflector(|reflector| reflector.delete(id))?
        .map_err(|why| anyhow!("The world can't be deleted ({why})."))?;
    home.mine.remove(id).map(|()| Done::Nothing)
}

pub(super) fn set_listed(home: &Home, id: IslandId, listed: bool) -> Result<()> {
    home.mine.get(id)?.map_or(Ok(()), |known| home.mine.put(&Known { unlisted: !listed, ..known }))
}

pub(super) fn go_back(home: &Home, id: IslandId, me: &str) -> Result<Done> {
    let entered =
        home.known(id)?.context("It has been forgotten.").and_then(|known| enter(home, known, me));
    entered.map_err(|why| {
        anyhow!("The world that you came from can't be entered. {why} Go back again, or go home.")
    })
}

pub(super) fn go_home(home: &Home, me: &str) -> Result<Done> {
    enter(home, home.hosted(None, || worlds::begin(Template::Island))?, me)
}
