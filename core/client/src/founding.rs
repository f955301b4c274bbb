//! Creates an island on a reflector.

use tulgey_teatime::protocol::{self, Entropy, Farewell, Genesis, Proof, Request, frame};
use tulgey_teatime::{Failure, Invite, Island, Model, ReflectorLink, Role};

use crate::dial::{FIRST_CONTACT, dial};
use crate::driver::on_own_thread;
use crate::{Device, Error, random};

/// Creates an island that starts as `island` is now, and gives the owner's invite once it is on
/// the reflector's disk. [`Device::invite`] gives those for the other roles.
pub fn found<M: Model>(
    link: &ReflectorLink,
    founder: &Device,
    island: Island<M>,
) -> Result<Invite, Error> {
    let genesis = protocol::found(island, &founder.key, &mut Entropy::new(random()))
        .map_err(|error| Error::Unfit(error.to_string()))?;
    let farewell = on_own_thread(send(link, &genesis))?;
    if farewell != Some(Farewell::Founded) {
        let refusal = farewell.and_then(|farewell| Failure::of(&farewell, M::NAME, M::VERSION));
        return Err(refusal.map_or(Error::Busy(link.reach.addresses.join(" or ")), Error::Refused));
    }
    let secret = protocol::standing_invite(&founder.key, genesis.island, Role::Owner);
    Ok(Invite { reach: link.reach.clone(), island: genesis.island, secret })
}

async fn send(link: &ReflectorLink, genesis: &Genesis) -> Result<Option<Farewell>, Error> {
    let genesis = frame(genesis);
    if genesis.len() > protocol::MAX_BULK_BYTES {
        let limit = protocol::MAX_BULK_BYTES >> 20;
        return Err(Error::Unfit(format!("it is over the limit of {limit} MiB when packed")));
    }
    let mut line = dial(link.reach.clone(), FIRST_CONTACT).await?;
    let request = Request::Found(Proof::new(&link.secret.key_pair(), &line.binding));
    // A refusal cuts this short, and says why in its farewell.
    _ = line.send.write_all_chunks(&mut [frame(&request), genesis]).await;
    line.socket.connection.closed().await;
    Ok(line.socket.farewell())
}
