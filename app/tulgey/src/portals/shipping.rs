//! Takes a thing to another world. It leaves the old one only when it is saved in the new, so
//! whatever fails, it is in one of them or in both.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tulgey_client::{Client, Device, Event, Invite, Options, Role};
use tulgey_world::{Action, Luggage, Message, ObjectId, Placement, SpaceId, World};

use crate::stock;
use crate::visit::Visit;

const PATIENCE: Duration = Duration::from_secs(30);
const UNSURE: &str = "The other world went out of reach. If it has arrived there too, carry it through again to finish.";
const ARRIVED_BEFORE: &str = "It had arrived before, so the one that you carried is in its old world's bin, with any changes since. To take that across too, bring it back and carry a duplicate.";

pub(crate) struct Shipped {
    pub(crate) id: ObjectId,
    pub(crate) remark: Option<&'static str>,
}

fn require_editor(client: &Client<World>, world: &str) -> Result<()> {
    let role = client.standing().role.unwrap_or(Role::Viewer);
    ensure!(
        role >= Role::Editor,
        "Carrying a thing across takes an editor's right in both worlds, and you are a {role} in the one that it {world}."
    );
    Ok(())
}

impl Visit {
    /// `place` says where it goes in the far world.
    pub(crate) fn ship(
        &self,
        id: ObjectId,
        (to, device): (&Invite, &Device),
        place: impl FnOnce(&World) -> (SpaceId, Placement) + Send + 'static,
    ) -> Result<Shipped> {
        let _busy = self.keep_open();
        // It must see the hand let go.
        self.client.settle()?;
        let title = self.client.read(move |it| it.model().object(id).map(|it| it.title()))?;
        let title =
            title.with_context(|| format!("There is no object {id}. It may have been deleted."))?;
        let shipped = self
            .deliver(id, (to, device), place)
            .map_err(|why| anyhow!("“{title:.60}” stays behind. {why}"))?;
        self.client.send(&Message::SeeOff { id })?;
        Ok(shipped)
    }

    fn deliver(
        &self,
        id: ObjectId,
        (to, device): (&Invite, &Device),
        place: impl FnOnce(&World) -> (SpaceId, Placement) + Send + 'static,
    ) -> Result<Shipped> {
        let from = self.island();
        ensure!(to.island != from, "That portal leads to this same world.");
        require_editor(&self.client, "is in")?;
        let me = self.me();
        let pack = || {
            let packed = self.client.read(move |it| {
                it.model()
                    .require_free(id, me)
                    .and_then(|()| Luggage::of(it.model(), id, from, it.now()))
            });
            packed?.map_err(|why| anyhow!(why))
        };
        let (mut luggage, (told, outcomes)) = (pack()?, mpsc::channel());
        let far = Client::<World>::join(to, device, Options::default(), move |_, event| {
            if let Event::Outcome(_, outcome) = event {
                _ = told.send(outcome);
            }
        })?;
        require_editor(&far, "would go to")?;

        let mut sent = BTreeSet::new();
        while !luggage.assets().is_subset(&sent) {
            for hash in luggage.assets().into_iter().filter(|it| sent.insert(*it)) {
                let bytes = stock::fetch(&self.client.assets(), hash, PATIENCE, |_| true);
                far.assets().add(bytes.ok().context("One of its files can't be fetched.")?)?;
                far.sync()?;
            }
            // Files may take minutes, and it goes as it is after them.
            luggage = pack()?;
        }

        let new = id.carried_from(from);
        let (is_there, (space, placement)) =
            far.read(move |it| (it.model().object(new).is_some(), place(it.model())))?;
        // What is seen there may not be on its disk yet, so even then something is sent and saved after it.
        let unpack = Message::Build {
            gesture: 0,
            actions: vec![Action::Unpack { luggage, space, placement }],
        };
        far.send(if is_there { &Message::StillHolding } else { &unpack })?;
        outcomes.recv_timeout(PATIENCE).ok().context(UNSURE)?.map_err(|why| anyhow!(why))?;
        far.leave(PATIENCE).ok().context(UNSURE)?;
        Ok(Shipped { id: new, remark: is_there.then_some(ARRIVED_BEFORE) })
    }
}
