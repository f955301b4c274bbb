//! The part of `fixtures/wire.txt` that is about invites that end, and removal.

use tulgey_teatime::Validity;
use tulgey_teatime::protocol::*;

use super::golden::Samples;
use super::*;

pub(super) fn samples(samples: &mut Samples) {
    let (Genesis { island, grants, .. }, founder) = (crate::sim::genesis(), Person::FOUNDER.key());
    let roster = Roster::new(island, &grants).unwrap();
    let Terms::Invite { invite, role, key, wrapped } = grants[1].terms.clone() else { panic!() };
    let validity = Validity { until_ms: Some(1_800_000_000_000), is_single_use: true };
    let pass = Terms::Pass { invite, role, key, wrapped, salt: [4; 16], validity };
    let revoke = Terms::Revoke { invite };
    samples.each("Terms", [pass, revoke.clone(), Terms::Use { device: founder.public() }]);
    let grant = Grant::sign(island, revoke, &founder);
    samples.each("Up", [Up::Grant { grant: grant.clone().into(), after: 300, consent: None }]);
    let lapses = [Lapse::Removed, Lapse::Revoked, Lapse::Spent, Lapse::Expired];
    samples.each("Farewell", lapses.map(Farewell::Ended));
    samples.each("Farewell", [Farewell::Limit("max-islands".into())]);

    // A maker works its invites' secrets out again, so how it does that is a format too.
    samples.bytes("pass-secret", &roster.pass_secret(&founder, [4; 16]).0);
    let later = Roster::new(island, &[grants, vec![grant]].concat()).unwrap();
    samples.bytes("later-invite-secret", &later.standing_secret(&founder, role).0);
}
