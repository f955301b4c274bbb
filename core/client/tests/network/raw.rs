//! Speaks the protocol by hand, to do what the client wouldn't or to stop halfway.

use data_encoding::HEXLOWER;
use quinn::Connection;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tulgey_client::{AssetHash, Device, Options, Role};
use tulgey_teatime::protocol::*;

use crate::quic::{Errand, connect};
use crate::support::{Person, World};

/// A member whose side connection is worked by hand. It runs only during its calls.
pub(crate) struct Raw {
    pub(crate) person: Person,
    pub(crate) device: Device,
    pub(crate) keys: Keyring,
    connection: Connection,
    _first: Errand,
    runtime: Runtime,
    _folder: TempDir,
}

impl Raw {
    pub(crate) fn enter(world: &World, role: Role) -> Self {
        let (folder, invite) = (TempDir::new().unwrap(), world.founder.invite(&world.invite, role));
        let device = Device::open(&folder).unwrap();
        let person = Person::join(&invite, &device, Options::default());
        let text = std::fs::read_to_string(folder.path().join("device.key")).unwrap();
        let seed = HEXLOWER.decode(text.split_whitespace().last().unwrap().as_bytes()).unwrap();
        let (key, island) = (KeyPair::from_seed(seed.try_into().unwrap()), invite.island);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();

        let (keys, connection, first) = runtime.block_on(async {
            let (connection, binding) = connect(&invite.reach.addresses[0], false).await;
            let (simulation, proof) =
                (Simulation::of::<crate::support::Notes>(), Proof::new(&key, &binding));
            let hello = Hello {
                simulation,
                island,
                device: proof,
                run: [1; 16],
                invite: Proof::new(&invite.secret.key_pair(), &binding),
                watching: true,
            };
            let mut joining = Errand::request(&connection, &Request::Join(hello.into())).await;
            let Some(Down::Roster(grants)) = joining.hear().await else { panic!() };
            let keys =
                Keyring::unlock(&Roster::new(island, &grants).unwrap(), &invite.secret.key_pair())
                    .unwrap();

            let (connection, binding) = connect(&invite.reach.addresses[0], true).await;
            let hello = SideHello::new(island, &key, person.client.sender(), &binding);
            let mut first = Errand::request(&connection, &Request::Side(hello)).await;
            assert_eq!(first.hear().await, Some(SideDown::Ready));
            (keys, connection, first)
        });
        Self { person, device, keys, connection, _first: first, runtime, _folder: folder }
    }

    pub(crate) fn ask(&self, up: &SideUp) -> (Errand, SideDown) {
        let mut errand = self.runtime.block_on(Errand::begin(&self.connection, &frame(up)));
        let answer = self.hear(&mut errand).unwrap();
        (errand, answer)
    }

    pub(crate) fn say(&self, errand: &mut Errand, up: &SideUp) {
        self.runtime.block_on(errand.0.write_chunk(frame(up))).unwrap();
    }

    pub(crate) fn hear(&self, errand: &mut Errand) -> Option<SideDown> {
        self.runtime.block_on(errand.hear())
    }

    /// Lets what has been said go out.
    pub(crate) fn run_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        crate::support::wait_until(what, || {
            let pause = async { tokio::time::sleep(std::time::Duration::from_millis(5)).await };
            self.runtime.block_on(pause);
            holds()
        });
    }

    /// The request and the sealed chunks that would put `content` under the name of `hash`.
    pub(crate) fn upload_of(&self, hash: AssetHash, content: &[u8]) -> (SideUp, Vec<SideUp>) {
        let (name, size) = (self.keys.asset_name(hash), (content.len() as u64).try_into().unwrap());
        let seal = |index| {
            let place = ChunkPlace { name, size, index };
            SideUp::Chunk(self.keys.seal_chunk(
                place,
                [index as u8; 24],
                &content[size.span(index)],
            ))
        };
        (SideUp::Put { name, size }, (0..AssetSize::chunks(size)).map(seal).collect())
    }
}
