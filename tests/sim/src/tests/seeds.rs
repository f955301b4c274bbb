use crate::{Sabotage, Tally, run_seed};

#[test]
fn a_fixed_set_of_seeds_passes_and_meets_every_fault() {
    let mut tally = Tally::default();
    for seed in 0..300 {
        tally.merge(&run_seed(seed, None).unwrap_or_else(|violation| {
            panic!("{violation}\nTo see it again: tests/run --soak --replay {seed}")
        }));
    }
    println!("{tally}");
    assert_eq!(tally.never_seen(), [""; 0]);
}

#[test]
fn a_seed_replays_exactly() {
    assert_eq!(run_seed(7, None), run_seed(7, None));
    assert_ne!(run_seed(7, None), run_seed(8, None));
}

fn is_caught(sabotage: Sabotage, by: &str) -> bool {
    (0..40).any(|seed| run_seed(seed, Some(sabotage)).is_err_and(|it| it.check == by))
}

#[test]
fn a_run_without_deduplication_is_caught() {
    assert!(is_caught(Sabotage::NoDeduplication, "once"));
}

#[test]
fn a_run_without_repair_is_caught() {
    assert!(is_caught(Sabotage::NoRepair, "agreement"));
}

#[test]
fn a_run_without_syncing_is_caught() {
    assert!(is_caught(Sabotage::NoSync, "order") || is_caught(Sabotage::NoSync, "saved"));
}
