//! A small model, a host for it, and waiting.

use std::io::{Read, Seek, SeekFrom, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tulgey_client::*;
use tulgey_reflector::{Limits, Reflector, Setup, Upstream};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Notes<const VERSION: u32 = 1>(pub(crate) Vec<Vec<u8>>);

/// A note that is an asset's hash names that asset, and an empty one tears up all before it.
impl<const VERSION: u32> Model for Notes<VERSION> {
    const NAME: &'static str = "notes";
    const VERSION: u32 = VERSION;
    type Message = Vec<u8>;
    type Future = ();
    type Signal = ();

    fn receive(&mut self, _: &Origin, note: Vec<u8>, _: &mut Context<Self>) -> Result<(), String> {
        if note.is_empty() {
            self.0.clear()
        } else {
            self.0.push(note)
        }
        Ok(())
    }

    fn assets(&self) -> Vec<AssetHash> {
        self.0.iter().filter_map(|note| str::from_utf8(note).ok()?.parse().ok()).collect()
    }
}

/// Bytes in which no stretch comes twice, and that differ with each `seed`.
pub(crate) fn content(seed: u8, length: usize) -> Bytes {
    let words = (0_u64..).flat_map(|index| (index << 8 | u64::from(seed)).to_le_bytes());
    words.take(length).collect()
}

pub(crate) fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

pub(crate) fn flip_a_bit(file: &Path, offset: u64) {
    let mut file = std::fs::File::options().read(true).write(true).open(file).unwrap();
    let mut byte = [0];
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut byte)).unwrap();
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(&[byte[0] ^ 1])).unwrap();
}

#[track_caller]
pub(crate) fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let until = Instant::now() + Duration::from_secs(40);
    loop {
        match found() {
            Some(found) => return found,
            None => assert!(Instant::now() < until, "Waited in vain for {what}."),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// A world, by its founder.
pub(crate) struct World {
    pub(crate) founder: Device,
    pub(crate) invite: Invite,
}

impl World {
    pub(crate) fn found(link: &ReflectorLink) -> Self {
        let founder = Device::ephemeral();
        let invite = found(link, &founder, Island::new(0, |_| Notes::<1>::default())).unwrap();
        Self { founder, invite }
    }

    pub(crate) fn enter(&self, role: Role) -> Person {
        let invite = self.founder.invite(&self.invite, role);
        Person::join(&invite, &Device::ephemeral(), Options::default())
    }

    pub(crate) fn owner(&self) -> Person {
        Person::join(&self.invite, &self.founder, Options::default())
    }

    pub(crate) fn invite_for(&self, role: Role) -> Invite {
        self.founder.invite(&self.invite, role)
    }

    /// Lists it, and gives it as a stranger sees it.
    pub(crate) fn list(&self, name: &str) -> NearbyWorld {
        let owner = Person::join(&self.invite, &self.founder, Options::watching());
        owner.client.list_as(Some(name)).unwrap();
        // Leaving waits for the listing.
        owner.client.leave(Duration::from_secs(30)).unwrap();
        let worlds = look_at(&self.invite.reach.addresses[0]).unwrap();
        worlds.into_iter().find(|world| world.is_opened_by(&self.invite)).unwrap()
    }
}

/// On another thread, as a reflector can't be started from inside an async test.
fn start(folder: &TempDir, address: SocketAddr, limits: Limits) -> Option<Reflector> {
    let start = || Reflector::start_with(folder.path(), address, limits, &[]).ok();
    std::thread::scope(|scope| scope.spawn(start).join().unwrap())
}

/// A reflector on loopback.
pub(crate) struct Host {
    reflector: Option<Reflector>,
    pub(crate) address: String,
    pub(crate) limits: Limits,
    folder: TempDir,
}

impl Host {
    pub(crate) fn new() -> Self {
        Self::with(Limits::default())
    }

    pub(crate) fn with(limits: Limits) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let reflector = start(&folder, ([127, 0, 0, 1], 0).into(), limits).unwrap();
        let address = reflector.link().reach.addresses[0].clone();
        Self { reflector: Some(reflector), address, limits, folder }
    }

    /// Another reflector, which serves this one's viewers.
    pub(crate) fn relay(&self) -> Self {
        let (folder, identity) = (tempfile::tempdir().unwrap(), "reflector/identity");
        std::fs::create_dir(folder.path().join("reflector")).unwrap();
        std::fs::copy(self.folder.path().join(identity), folder.path().join(identity)).unwrap();
        let setup = Setup { upstream: Upstream::Relay(self.address.clone()), ..Setup::default() };
        let reflector =
            Reflector::start_as(folder.path(), ([127, 0, 0, 1], 0).into(), setup).unwrap();
        let address = reflector.link().reach.addresses[0].clone();
        Self { reflector: Some(reflector), address, limits: self.limits, folder }
    }

    pub(crate) fn link(&self) -> ReflectorLink {
        self.reflector().link()
    }

    /// One of its metrics.
    pub(crate) fn gauge(&self, name: &str) -> i64 {
        self.reflector().stats().gauges().into_iter().find(|it| it.0 == name).unwrap().2
    }

    pub(crate) fn reflector(&self) -> &Reflector {
        self.reflector.as_ref().unwrap()
    }

    pub(crate) fn world(&self) -> World {
        World::found(&self.reflector().link())
    }

    pub(crate) fn folder_of(&self, world: &World) -> PathBuf {
        self.folder.path().join("reflector/islands").join(world.invite.island.to_string())
    }

    pub(crate) fn assets_of(&self, world: &World) -> Vec<PathBuf> {
        files_in(self.folder_of(world).join("assets"))
    }

    pub(crate) fn stop(&mut self) {
        self.reflector = None;
    }

    pub(crate) fn restart(&mut self) {
        self.stop();
        let address: SocketAddr = self.address.parse().unwrap();
        // Another test's client may have been given the port for a moment.
        self.reflector = Some(wait_for("the port", || start(&self.folder, address, self.limits)));
    }

    pub(crate) fn names(&self) -> Vec<String> {
        look_at(&self.address).unwrap().into_iter().map(|world| world.name).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Heard {
    Knock(Knocker),
    Over(KnockId, KnockEnd),
    Presence(usize),
    /// With the notes that there were.
    Forked(usize),
}

pub(crate) struct Person {
    pub(crate) client: Client<Notes>,
    heard: Arc<Mutex<Vec<Heard>>>,
}

impl Person {
    #[track_caller]
    pub(crate) fn join(invite: &Invite, device: &Device, options: Options) -> Self {
        let heard = Arc::<Mutex<Vec<Heard>>>::default();
        let noted = heard.clone();
        let client = Client::join(invite, device, options, move |island: &Island<Notes>, event| {
            noted.lock().unwrap().push(match event {
                Event::Knock(knocker) => Heard::Knock(knocker),
                Event::KnockOver(id, end) => Heard::Over(id, end),
                Event::Presence { bytes, .. } => Heard::Presence(bytes.len()),
                Event::Forked => Heard::Forked(island.model().0.len()),
                _ => return,
            });
        });
        Self { client: client.unwrap(), heard }
    }

    pub(crate) fn new(invite: &Invite) -> (Self, Device) {
        let device = Device::ephemeral();
        (Self::join(invite, &device, Options::default()), device)
    }

    pub(crate) fn key(&self) -> PublicKey {
        self.client.sender().device()
    }

    #[track_caller]
    pub(crate) fn wait_for_role(&self, role: Role) {
        wait_until("the new role", || self.client.standing().role == Some(role));
    }

    #[track_caller]
    pub(crate) fn wait_for_note(&self, note: &[u8]) {
        wait_until("the note", || self.notes().iter().any(|it| it == note));
    }

    pub(crate) fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }

    #[track_caller]
    pub(crate) fn wait_to_hear(&self, heard: Heard) {
        wait_until(&format!("{heard:?}"), || self.heard().contains(&heard));
    }

    #[track_caller]
    pub(crate) fn knocker_with(&self, code: &str) -> Knocker {
        let is_it = |knocker: &Knocker| knocker.code.as_deref() == Some(code);
        wait_for("the code inside", || self.client.knockers().into_iter().find(is_it))
    }

    pub(crate) fn write(&self, note: &[u8]) {
        self.client.send(&note.to_vec()).unwrap();
        self.client.sync().unwrap();
    }

    /// Adds an asset and names it, and waits until both are saved.
    pub(crate) fn import(&self, content: &Bytes) -> AssetHash {
        let hash = self.client.assets().add(content.clone()).unwrap();
        self.write(hash.to_string().as_bytes());
        hash
    }

    /// Gives up, and doesn't hang, if the asset never comes.
    pub(crate) fn get(&self, hash: AssetHash) -> Result<Bytes, Error> {
        let until = Instant::now() + Duration::from_secs(90);
        self.client.assets().get(hash, || Instant::now() < until)
    }

    /// Whether the asset can be had with the reflector stopped.
    pub(crate) fn has_cached(&self, hash: AssetHash) -> bool {
        self.client.assets().get(hash, || false).is_ok()
    }

    pub(crate) fn notes(&self) -> Vec<Vec<u8>> {
        self.client.read(|island| island.model().0.clone()).unwrap()
    }
}

/// Why this device is not let in.
#[track_caller]
pub(crate) fn refusal(invite: &Invite, device: &Device) -> String {
    let joined = Client::<Notes>::join(invite, device, Options::default(), |_, _| {});
    joined.err().expect("it is refused").to_string()
}

#[track_caller]
pub(crate) fn code_of(knock: &Knock) -> String {
    match wait_for("a code", || Some(knock.state()).filter(|it| *it != KnockState::Ringing)) {
        KnockState::Code(code) => code,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
pub(crate) fn end_of(knock: &Knock) -> KnockState {
    let ended = |state: &KnockState| !matches!(state, KnockState::Ringing | KnockState::Code(_));
    wait_for("the knock's end", || Some(knock.state()).filter(ended))
}

/// Knocks, and is admitted by `editor`.
#[track_caller]
pub(crate) fn let_in(world: &NearbyWorld, device: &Device, editor: &Person, role: Role) -> Invite {
    let knock = Knock::start(world, device, "Ann");
    editor.client.admit(editor.knocker_with(&code_of(&knock)).id, role).unwrap();
    match end_of(&knock) {
        KnockState::Admitted(invite) => invite,
        other => panic!("{other:?}"),
    }
}
