use tulgey_teatime::Role::{self, Editor, Owner, Viewer, Visitor};

use super::*;
use crate::logbook;
use crate::model::Field;
use crate::party::either;

const GROUPS: [&[Role]; 3] =
    [&[Owner, Visitor], &[Owner, Editor, Visitor], &[Owner, Editor, Viewer]];

/// Runs `check` on each group with each of its members corrupted in turn.
fn with_each_corrupted(field: Field, check: impl Fn(&mut Sim, Author) -> Checked) -> Checked {
    for roles in GROUPS {
        for victim in 0..roles.len() {
            let mut sim = gathered(roles)?;
            sim.write(0, 3)?;
            assert!(sim.parties[victim].corrupt(|snapshot| field.flip(snapshot, 13)));
            check(&mut sim, victim)?;
            let only_the_victim: Vec<_> =
                (0..roles.len()).map(|it| u32::from(it == victim)).collect();
            assert_eq!(sim.repairs(), only_the_victim, "{roles:?}");
            assert!(sim.agree(), "party {victim} of {roles:?}");
        }
    }
    Ok(())
}

#[test]
fn a_difference_in_the_digest_is_mended_within_five_seconds_and_named() -> Checked {
    with_each_corrupted(Field::Score, |sim, victim| {
        sim.until("the repair", 5 * SECOND, |sim| sim.repairs()[victim] > 0)?;
        assert_eq!(logbook::count("is repaired: state.score["), 1);
        Ok(())
    })
}

#[test]
fn any_other_difference_is_mended_by_the_next_checkpoint() -> Checked {
    with_each_corrupted(Field::Margin, |sim, victim| {
        sim.run_for(10 * SECOND)?;
        assert_eq!(sim.repairs()[victim], 0);
        sim.checkpoint(0)?;
        assert_eq!(logbook::count("is repaired: state.margin["), 1);
        Ok(())
    })
}

#[test]
fn a_flipped_bit_in_any_byte_of_the_island_is_mended() -> Checked {
    let mut sim = gathered(&[Owner, Editor])?;
    sim.send(1, Deed::Grab)?;
    sim.send(0, Deed::Grab)?;
    sim.checkpoint(0)?;
    let mut size = 0;
    sim.parties[0].corrupt(|snapshot| size = snapshot.len());
    let mut corrupted = 0;
    sim.parties.iter_mut().for_each(|party| party.heard.unreliable = true);
    for at in 0..size {
        let flip = |snapshot: &mut [u8]| snapshot[at % snapshot.len()] ^= 1 << (at % 7);
        corrupted += usize::from(sim.parties[at % 2].corrupt(flip));
        sim.run_for(2 * SECOND)?;
        sim.checkpoint(0)?;
        assert!(sim.agree(), "byte {at}");
    }
    assert!(corrupted > size * 3 / 4, "only {corrupted} of {size} flips made an island");
    checks::nothing_sent_is_lost(&sim, &sim.parties[0])
}

#[test]
fn a_model_that_is_not_deterministic_ends_in_the_editors_vote() -> Checked {
    let mut sim = gathered(&[Visitor, Visitor, Editor])?;
    sim.send(0, Deed::Gamble)?;
    sim.settle()?;
    let score = |sim: &Sim, author: Author| sim.parties[author].pages().unwrap().score;
    let stored = |sim: &Sim| sim.tally().of(crate::tally::Seen::Checkpoint);
    // The state that each has when the vote is called comes from its last replay.
    sim.until("two replays each", 5 * SECOND, |_| logbook::count("is repaired") == 6)?;
    let editors = score(&sim, 2);
    assert!(editors != score(&sim, 0) && stored(&sim) == 0);

    sim.until("the vote", 5 * SECOND, |sim| stored(sim) == 1)?;
    sim.run_for(SECOND)?;
    assert_eq!([0, 1, 2].map(|author| score(&sim, author)), [editors; 3]);
    assert!(sim.agree());
    Ok(())
}

#[test]
fn the_self_check_catches_state_that_is_kept_outside_the_snapshot() -> Checked {
    let mut sim = gathered(&[Owner])?;
    either!(&mut sim.parties[0].program, replica => replica.check_self());
    sim.send(0, Deed::Spin(30))?;
    sim.send(0, Deed::Hoard)?;
    sim.run_for(SECOND)?;
    assert_eq!(sim.parties[0].life, Life::Running);
    sim.send(0, Deed::Hoard)?;
    sim.run_for(SECOND)?;
    assert!(sim.failure(0).contains("self-check failed") && sim.failure(0).contains("score"));
    Ok(())
}
