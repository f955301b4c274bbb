//! Whatever is mutated, the checks may fail but nothing may panic or hang.

use tulgey_teatime::Role::{Editor, Owner, Viewer, Visitor};
use tulgey_teatime::{Invite, Island, ReflectorLink};

use super::storage::{PREFIX_BYTES, record, stopped_world};
use super::*;
use crate::model::Notebook;
use crate::random::Random;

#[test]
fn no_mutated_frame_or_datagram_brings_down_the_sequencer_or_a_replica() -> Checked {
    let mut turned_away = 0;
    for seed in 0..150 {
        let mut sim = Sim::new(seed);
        let bystander = sim.join(Owner)?;
        for step in 0..40 {
            if sim.running().count() < 3 {
                let role = sim.net.random.one_of([Editor, Visitor, Viewer]);
                let author = sim.start(Person::new(9 + role as u8, role));
                sim.net.paths[author].mutated_percent = sim.net.random.one_of([2, 10, 25]);
            }
            let deed = if step % 8 == 0 { Deed::Toil } else { Deed::Grab };
            let author = sim.parties.len() - 1;
            _ = sim.send(author, deed);
            _ = sim.run_for(SECOND / 5);
        }
        assert_eq!(sim.parties[bystander].life, Life::Running, "seed {seed}");
        turned_away += sim.parties.len() - sim.running().count();
    }
    assert!(turned_away > 150);
    Ok(())
}

/// Mutates one record and mends its checksum, so that the damage gets past the store.
fn mutate_a_record(file: &mut Vec<u8>, random: &mut Random) {
    let (mut rest, mut bodies) = (&file[..], Vec::new());
    while let Some(length) = rest.first_chunk().map(|it| u32::from_le_bytes(*it) as usize) {
        bodies.push(rest[PREFIX_BYTES..][..length].to_vec());
        rest = &rest[PREFIX_BYTES + length..];
    }
    let chosen = 1 + random.below(bodies.len() - 1);
    random.mutate(&mut bodies[chosen]);
    *file = bodies.iter().flat_map(|body| record(body)).collect();
}

#[test]
fn no_mutated_file_brings_down_the_store_the_sequencer_or_a_replica() -> Checked {
    let (mut random, mut opened) = (Random(0), 0);
    for round in 0..600 {
        let (mut sim, disk) = stopped_world()?;
        disk.alter(&random.pick(&disk.in_use("")).unwrap(), |file| {
            if round % 4 == 0 { random.mutate(file) } else { mutate_a_record(file, &mut random) }
        });
        let owner = sim.start(Person::FOUNDER);
        _ = sim.run_for(2 * SECOND);
        opened += usize::from(sim.parties[owner].takes_part());
        _ = sim.send(owner, Deed::Toil);
        _ = sim.run_for(SECOND);
    }
    assert!((100..500).contains(&opened), "{opened} opened");
    Ok(())
}

#[test]
fn no_mutated_link_passes_for_another() {
    let mut random = Random(0);
    let invite: Invite = golden::INVITE.parse().unwrap();
    let link: ReflectorLink = golden::REFLECTOR_LINK.parse().unwrap();
    for _ in 0..20_000 {
        let mut bytes = random.one_of([golden::INVITE, golden::REFLECTOR_LINK]).as_bytes().to_vec();
        bytes.reverse();
        (0..=random.below(2)).for_each(|_| random.mutate(&mut bytes));
        bytes.reverse();
        let text = String::from_utf8_lossy(&bytes);
        assert!(text.parse::<Invite>().ok().is_none_or(|it| it.secret == invite.secret));
        assert!(text.parse::<ReflectorLink>().ok().is_none_or(|it| it.secret == link.secret));
    }
}

#[test]
fn a_mutated_snapshot_or_document_is_refused_or_gives_an_island_that_runs() -> Checked {
    let mut sim = gathered(&[Owner])?;
    sim.send(0, Deed::Spin(600))?;
    sim.write(0, 3)?;
    let mut snapshot = Vec::new();
    sim.parties[0].corrupt(|bytes| snapshot = bytes.to_vec());
    let document = Island::<Notebook<1>>::restore(&snapshot).unwrap().export().unwrap();

    let (mut random, mut ran) = (Random(0), 0);
    for _ in 0..3000 {
        let [snapshot, document] = [&snapshot[..], document.as_bytes()].map(|bytes| {
            let (before, mut after) = (&bytes[..random.below(bytes.len())], bytes.to_vec());
            after.drain(..before.len());
            random.mutate(&mut after);
            [before, &after].concat()
        });
        let imported = Island::<Notebook<1>>::import(&String::from_utf8_lossy(&document)).ok();
        for mut island in [Island::restore(&snapshot), imported].into_iter().flatten() {
            island.advance(island.now() + SECOND);
            ran += 1;
        }
    }
    assert!((1000..5000).contains(&ran), "{ran} ran");
    Ok(())
}
