//! The part of `fixtures/wire.txt` that is about moves, and reflectors that follow one another.

use tulgey_teatime::protocol::*;

use super::golden::Samples;
use super::*;

pub(super) fn samples(samples: &mut Samples) {
    let (order, kin) = (Box::new(moving::order()), Proof::new(&Person::FOUNDER.key(), &[1; 32]));
    samples.bytes("header-2", &HEADER);
    samples.bytes("invite-binding", &Proof::of_invite(order.island));
    samples.each(
        "Request",
        [
            Request::Offer { order: order.clone(), is_final: true },
            Request::Adopt(order.clone()),
            Request::Follow { island: order.island, kin: kin.clone() },
            Request::Pass { kin, binding: [2; 32], from: [192, 0, 2, 9].into(), is_inside: true },
        ],
    );
    samples.each(
        "Down",
        [Down::NotMoved(order.id, Hindrance::Busy), Down::Fleet(order.to.addresses.clone())],
    );
    samples.each("Farewell", [Farewell::Moved(order.to.clone()), Farewell::Occupied]);
    samples.each("Up", [Up::Move(order)]);
}
