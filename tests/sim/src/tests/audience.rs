//! An audience that is large enough to be sent batches.

use tulgey_teatime::Role::{Editor, Viewer};

use super::*;
use crate::model::Field;
use crate::network::Way;

const VIEWERS: usize = 40;

/// Party 0 is the editor.
fn show() -> Result<Sim, Violation> {
    let mut sim = gathered(&[Editor])?;
    for device in 0..VIEWERS {
        sim.start(Person::new(100 + device as u8, Viewer));
    }
    sim.settle()?;
    sim.run_for(SECOND)?;
    Ok(sim)
}

impl Sim {
    /// The editor writes and moves every 7 ms, so that a batch is never empty for long.
    fn perform(&mut self, times: usize) -> Checked {
        (0..times).try_for_each(|_| {
            self.parties[0].present();
            self.send(0, Deed::Write("a line".into()))?;
            self.run_for(Duration::from_millis(7))
        })
    }

    /// On the connections that they had, with no repair but those named.
    fn assert_all_followed(&mut self, repaired: &[Author]) -> Checked {
        let lines = |sim: &Sim| sim.parties.iter().map(|it| it.connection()).collect::<Vec<_>>();
        let before = lines(self);
        self.run_for(SECOND / 5)?;
        for (viewer, repairs) in self.repairs().into_iter().enumerate() {
            assert_eq!(self.holds(viewer, 0), self.parties[0].sent.len() as u64, "party {viewer}");
            assert_eq!(repairs, u32::from(repaired.contains(&viewer)), "party {viewer}");
        }
        assert!(self.agree() && lines(self) == before);
        Ok(())
    }
}

#[test]
fn those_who_come_during_a_show_miss_nothing_and_cost_the_others_no_packet() -> Checked {
    let mut sim = show()?;
    let line = sim.parties[1].connection().unwrap();
    let (began, before) = (sim.net.now, sim.net.writes(line, Way::Down));
    for device in 0..VIEWERS {
        sim.start(Person::new(200 + device as u8, Viewer));
        sim.perform(10)?;
    }
    let batches = (sim.net.now - began).as_millis() as u32 / 50;
    let writes = sim.net.writes(line, Way::Down) - before;
    assert!((batches - 2..=batches + 1).contains(&writes), "{writes} in {batches}");
    sim.assert_all_followed(&[])?;
    assert_eq!(sim.parties[1].heard.presences, 10 * VIEWERS as u32);
    Ok(())
}

#[test]
fn a_viewer_that_differs_is_mended_during_a_show() -> Checked {
    let mut sim = show()?;
    assert!(sim.parties[1].corrupt(|snapshot| Field::Score.flip(snapshot, 13)));
    sim.perform(400)?;
    sim.assert_all_followed(&[1])
}

#[test]
fn a_viewer_who_is_let_in_during_a_show_misses_nothing() -> Checked {
    let mut sim = show()?;
    let line = sim.parties[1].connection();
    sim.perform(9)?;
    sim.start(Person::new(100, Editor));
    sim.perform(30)?;
    assert_eq!((sim.parties[1].standing().role, sim.parties[1].connection()), (Some(Editor), line));
    sim.assert_all_followed(&[])
}
