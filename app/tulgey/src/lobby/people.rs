//! Tells the menu who may enter this world, and changes that.

use anyhow::Result;
use tulgey_client::{Client, Error, Invitation, Invite, Role};
use tulgey_view::{Member, Pass};
use tulgey_world::World;

use super::Steward;
use super::bringing::News;

impl Steward {
    pub(super) fn list_people(&mut self) {
        let (client, me) = (&self.visit.client, self.home.device.public_key());
        let member = |it: tulgey_client::Member| Member {
            device: it.device,
            role: it.role,
            sponsor: it.sponsor,
        };
        self.lobby.members = client.members().into_iter().map(member).collect();
        let (all, is_owner) = (client.invitations(), client.standing().role == Some(Role::Owner));
        let reach = self.survey.own_link().filter(|_| self.here.hosted).map(|it| &it.reach);
        let addresses = reach.unwrap_or(&self.here.invite.reach).addresses.clone();
        // Working out a link takes too long to do it in every frame.
        if (&self.listed.0, self.listed.1, &self.listed.2) == (&all, is_owner, &addresses) {
            return;
        }
        self.here.shared.take_if(|shared| {
            let id = shared.id();
            all.iter().all(|it| it.id != id || it.validity.is_single_use)
        });
        let for_others =
            |link: Invite| Invite { reach: reach.unwrap_or(&link.reach).clone(), ..link };
        let pass = |it: &Invitation| Pass {
            id: it.id,
            role: it.role,
            maker: it.maker,
            validity: it.validity,
            uses: it.uses,
            link: (it.maker == me)
                .then(|| client.link_of(it.id))
                .flatten()
                .map(|it| for_others(it).to_string()),
        };
        self.lobby.passes = all.iter().filter(|it| is_owner || it.maker == me).map(pass).collect();
        self.listed = (all, is_owner, addresses);
    }

    /// Asks the reflector on another thread, and gives `done` once it has agreed.
    pub(super) fn manage(
        &mut self,
        done: News,
        change: impl FnOnce(&Client<World>) -> Result<(), Error> + Send + 'static,
    ) {
        let client = self.visit.client.clone();
        // It must not wait behind a large import.
        self.bringer.begin_beside(move || Ok(change(&client).map(|()| done)?));
    }
}
