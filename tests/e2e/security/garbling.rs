//! The fuzz targets' checks, on seeded damage to valid input.

use tulgey_teatime::protocol::Entropy;

use super::checks::TARGETS;

const ROUNDS: usize = 1500;
const ODD: [&[u8]; 10] = [
    b"\0",
    b"\xff\xff\xff\xff\x0f",
    b"\0\0\xc0\x7f",
    b"1e999",
    b"-0",
    b"9999999999",
    b"[[[[",
    b"null",
    b"\r\n",
    "\u{feff}é".as_bytes(),
];

fn garble(bytes: &mut Vec<u8>, random: &mut Entropy) {
    let mut below = |limit: usize| u32::from_le_bytes(random.bytes()) as usize % limit;
    let at = below(bytes.len() + 1);
    let (span, odd) = (at..bytes.len().min(at + 1 + below(8)), ODD[below(ODD.len())]);
    match below(6) {
        0 => bytes.truncate(at),
        1 => _ = bytes.drain(span),
        2 => _ = bytes.splice(at..at, bytes[span].to_vec()),
        3 => _ = bytes.splice(at..bytes.len().min(at + odd.len()), odd.iter().copied()),
        _ => bytes.get_mut(at).into_iter().for_each(|byte| *byte ^= 1 << below(8)),
    }
}

#[test]
fn no_parser_fails_on_damaged_input() {
    for target in TARGETS {
        let (seeds, mut random) = ((target.seeds)(), Entropy::new([1; 32]));
        let valid = seeds.iter().filter(|seed| (target.check)(seed)).count();
        assert!(valid * 2 > seeds.len(), "{}: {valid} of {}", target.name, seeds.len());
        let damaged = seeds.iter().cycle().take(ROUNDS).enumerate().map(|(round, seed)| {
            let mut bytes = seed.clone();
            (0..=round % 3).for_each(|_| garble(&mut bytes, &mut random));
            let checked = std::panic::catch_unwind(|| (target.check)(&bytes));
            checked.unwrap_or_else(|_| panic!("{}: {}", target.name, bytes.escape_ascii()))
        });
        let taken = damaged.filter(|is_taken| *is_taken).count();
        assert!((1..ROUNDS).contains(&taken), "{}: {taken} were taken", target.name);
    }
}
