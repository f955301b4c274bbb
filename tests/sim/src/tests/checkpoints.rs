use tulgey_teatime::Role::{Editor, Owner, Visitor};

use super::*;
use crate::model::Field;
use crate::party::either;
use crate::tally::Seen;

#[test]
fn a_visitors_checkpoint_serves_visitors_until_an_editor_has_replayed_past_it() -> Checked {
    let mut sim = gathered(&[Visitor])?;
    sim.parties[0].corrupt(|snapshot| Field::Score.flip(snapshot, 0));
    sim.checkpoint(0)?;
    sim.checkpoint(0)?;
    let second = sim.join(Visitor)?;
    assert!(sim.agree(), "the second visitor has taken the forgery");
    assert_eq!(sim.host.disk.in_use("checkpoint")[0], "checkpoint-000000000000");

    let editor = sim.join(Editor)?;
    sim.run_for(10 * SECOND)?;
    assert!(sim.agree());
    assert_eq!((sim.repairs()[second], sim.repairs()[editor]), (1, 0));
    Ok(())
}

#[test]
fn a_replica_that_is_far_behind_jumps_and_delays_nobody() -> Checked {
    let mut sim = gathered(&[Owner, Editor])?;
    sim.parties[1].slow = (Duration::MAX, u32::MAX);
    sim.send(1, Deed::PutDown)?;
    sim.send(0, Deed::Spin(600))?;
    for note in 2..40 {
        sim.send(0, Deed::Write(String::new()))?;
        sim.run_for(SECOND / 25)?;
        assert!(sim.parties[0].is_settled(), "note {note} took over 40 ms");
        sim.run_for(SECOND / 4)?;
    }
    assert!(sim.tally().of(Seen::Checkpoint) >= 2 && sim.tally().of(Seen::Jump) == 1);

    sim.heal();
    sim.settle()?;
    assert!(sim.parties[1].heard.outcomes.0[0].is_err(), "it jumped past its own refusal");
    assert!(sim.agree() && sim.repairs() == [0, 0]);
    Ok(())
}

#[test]
fn a_replica_too_slow_to_vote_checks_itself_against_the_checkpoint() -> Checked {
    let mut sim = gathered(&[Owner, Editor])?;
    sim.parties[1].corrupt(|snapshot| Field::Margin.flip(snapshot, 0));
    sim.parties[1].slow = (sim.net.now + 3 * SECOND, u32::MAX);
    sim.checkpoint(0)?;
    sim.run_for(2 * SECOND)?;
    assert!(sim.agree() && sim.repairs() == [0, 1]);
    Ok(())
}

#[test]
fn everyone_asking_at_once_brings_one_checkpoint() -> Checked {
    let mut sim = gathered(&[Owner, Editor, Editor])?;
    sim.net.paths[2].latency = SECOND / 10;
    sim.send(0, Deed::Toil)?;
    sim.run_for(10 * SECOND)?;
    assert_eq!(sim.tally().of(Seen::Checkpoint), 1);
    Ok(())
}

#[test]
fn the_last_one_out_leaves_a_checkpoint() -> Checked {
    let mut sim = gathered(&[Owner, Editor])?;
    sim.write(0, 1)?;
    let ask =
        |sim: &mut Sim| either!(&mut sim.parties[0].program, it => it.ask_for_last_checkpoint());
    assert_eq!(ask(&mut sim), None);
    sim.leave(1)?;
    let after = ask(&mut sim).unwrap();
    sim.until(
        "the checkpoint",
        SECOND,
        |sim| either!(&sim.parties[0].program, it => it.checkpoint() > after),
    )
}

#[test]
fn ten_times_the_messages_take_at_most_twice_the_store() -> Checked {
    let mut sim = gathered(&[Owner])?;
    let mut largest_over = |messages: usize| -> Result<usize, Violation> {
        let mut largest = 0;
        for _ in 0..messages / 50 {
            sim.write(0, 50)?;
            largest = largest.max(sim.host.disk.bytes_in_use(""));
        }
        Ok(largest)
    };
    let (early, late) = (largest_over(1000)?, largest_over(9000)?);
    assert!(late <= 2 * early, "{early} bytes grew to {late}");
    Ok(())
}

#[test]
fn an_island_where_nothing_happens_stays_small() -> Checked {
    let mut sim = gathered(&[Owner])?;
    sim.run_for(12 * 3600 * SECOND)?;
    assert!(sim.host.disk.bytes_in_use("") < 160 << 10);
    Ok(())
}
