//! Screens through a real reflector, all on loopback.

mod scripted;
#[cfg(target_os = "linux")]
mod tiger;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tulgey_client::{Client, Context, Device, Invite, Island, Model, Options, Origin, Role, found};
use tulgey_reflector::Reflector;

use crate::*;

const CHANNEL: u64 = 7;

#[derive(Serialize, Deserialize)]
struct Nothing;

impl Model for Nothing {
    const NAME: &'static str = "nothing";
    const VERSION: u32 = 1;
    type Message = ();
    type Future = ();
    type Signal = ();

    fn receive(&mut self, _: &Origin, (): (), _: &mut Context<Self>) -> Result<(), String> {
        Ok(())
    }
}

/// An island, with its founder inside.
struct Room {
    sharer: Client<Nothing>,
    founder: Device,
    invite: Invite,
    _reflector: Reflector,
    _folder: TempDir,
}

impl Room {
    fn new() -> Self {
        let (folder, founder) = (TempDir::new().unwrap(), Device::ephemeral());
        let reflector = Reflector::start(folder.path(), ([127, 0, 0, 1], 0).into()).unwrap();
        let invite = found(&reflector.link(), &founder, Island::new(0, |_| Nothing)).unwrap();
        let sharer = Client::join(&invite, &founder, Options::default(), |_, _| {}).unwrap();
        Self { sharer, founder, invite, _reflector: reflector, _folder: folder }
    }

    fn share(&self, port: u16, password: Option<&str>) -> Sharing {
        let address = format!("127.0.0.1::{port}");
        Sharing::start(self.sharer.casts(), CHANNEL, &address, password.map(str::to_owned))
    }

    /// Someone new, once they see the screen.
    #[track_caller]
    fn watch(&self, role: Role) -> (Watching, Client<Nothing>) {
        let (invite, device) = (self.founder.invite(&self.invite, role), Device::ephemeral());
        let client = Client::join(&invite, &device, Options::default(), |_, _| {}).unwrap();
        let watching = Watching::start(client.casts(), CHANNEL, self.sharer.sender());
        wait_until("a picture", || matches!(watching.state(), State::Live { .. }));
        (watching, client)
    }
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let until = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < until, "Waited in vain for {what}.");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
fn assert_ends(sharing: &Sharing, words: &str) {
    wait_until("the end", || matches!(sharing.state(), State::Ended(_)));
    let state = sharing.state();
    assert!(matches!(&state, State::Ended(why) if why.contains(words)), "{words}: {state:?}");
}

fn pixels(picture: Option<std::sync::Arc<Picture>>) -> Vec<[u8; 4]> {
    let tiles = picture.iter().flat_map(|picture| &picture.tiles);
    tiles.flat_map(|tile| tile.texture.data().bytes.as_chunks().0).copied().collect()
}
