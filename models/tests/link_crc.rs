//! Which errors a link's CRC lets through, and how often.
//!
//! A CRC is linear: an error passes if the syndromes of its bits add up to zero. A shorter span has
//! the last syndromes of the longest, so it lets through no more.

use flitforge_models::link::sealed;
use flitforge_spec::link::{CRC, CRC_POLYNOMIAL};
use flitforge_spec::packet::{FLIT_BITS, MAX_PACKET_FLITS};

const SPAN_BITS: usize = MAX_PACKET_FLITS * FLIT_BITS;
const MANUAL: &str = include_str!("../../docs/link.md");

/// For each bit of a longest span in the wire's order: the bits of the check that it alone spoils.
fn syndromes() -> Vec<u32> {
    let check = |flipped: Option<usize>| {
        // The sequence comes first, and is not on the wire.
        let mut words = [0; 1 + MAX_PACKET_FLITS];
        flipped.into_iter().for_each(|bit| words[1 + bit / FLIT_BITS] = 1 << (bit % FLIT_BITS));
        let [closed @ .., checkpoint] = words;
        CRC.get(sealed(&closed, checkpoint) ^ checkpoint) as u32
    };
    (0..SPAN_BITS).map(|bit| check(Some(bit)) ^ check(None)).collect()
}

#[test]
fn no_error_of_up_to_five_bits_or_of_an_odd_number_passes() {
    let syndromes = syndromes();
    // An error of 4 bits is two pairs with one sum, and one of 2 bits is a pair whose sum is zero.
    let mut sums = vec![0];
    for (at, first) in syndromes.iter().enumerate() {
        sums.extend(syndromes[..at].iter().map(|second| first ^ second));
    }
    sums.sort_unstable();
    assert_eq!(sums.windows(2).filter(|pair| pair[0] == pair[1]).count(), 0);
    // An odd number of these has an odd number of ones in its sum.
    assert!(syndromes.iter().all(|syndrome| syndrome.count_ones() % 2 == 1));
}

#[test]
fn no_burst_of_up_to_32_bits_passes() {
    let syndromes = syndromes();
    let passes = |burst: &[u32]| {
        let mut basis = Vec::new();
        burst.iter().any(|&syndrome| {
            let rest = basis.iter().fold(syndrome, |rest: u32, each| rest.min(rest ^ each));
            basis.push(rest);
            rest == 0
        })
    };
    let shortest = (1..).find(|&bits| syndromes.windows(bits).any(passes));
    assert_eq!(shortest, Some(33));
}

/// How many words of the dual code have each weight.
///
/// The polynomial is x + 1 times a primitive one of degree 31. So those words are zero, each window
/// on one sequence of period 2³¹ − 1, and their complements.
fn dual_weights() -> Vec<i128> {
    const WINDOW: usize = SPAN_BITS / 64;
    let pack = |bits: &[u32]| bits.iter().rev().fold(0, |all, bit| all << 1 | u64::from(bit & 1));
    let mut sequence = Vec::from_iter(syndromes().chunks(64).map(pack));
    let first = sequence.iter().map(|chunk| chunk.count_ones() as usize).sum::<usize>();
    // In GF(2) the polynomial's 64th power has its taps 64 bits apart, so it gives whole chunks.
    let taps = Vec::from_iter((1..=32).filter(|&tap| tap == 32 || CRC_POLYNOMIAL >> tap & 1 == 1));
    let next = |past: &[u64]| taps.iter().fold(0, |sum, tap| sum ^ past[past.len() - tap]);
    assert_eq!(next(&sequence[..WINDOW - 1]), sequence[WINDOW - 1]);

    // The window slides by 4 bits at a time. By its weight, and the bits that then enter and leave:
    let mut slides = vec![[0u32; 256]; SPAN_BITS + 1];
    let gains: [isize; 256] = std::array::from_fn(|bits| {
        (bits >> 4).count_ones() as isize - (bits & 15).count_ones() as isize
    });
    let mut weight = first;
    for _ in 0..(1u32 << 31) / 64 {
        let (mut entering, mut leaving) = (next(&sequence), sequence[sequence.len() - WINDOW]);
        sequence.push(entering);
        for _ in 0..16 {
            let bits = ((entering & 15) << 4 | leaving & 15) as usize;
            slides[weight][bits] += 1;
            weight = weight.wrapping_add_signed(gains[bits]);
            (entering, leaving) = (entering >> 4, leaving >> 4);
        }
        if sequence.len() == 4096 {
            sequence.drain(..4096 - WINDOW);
        }
    }

    let mut windows = vec![0; SPAN_BITS + 1];
    for (weight, slides) in slides.iter().enumerate() {
        for (bits, &count) in slides.iter().enumerate().filter(|&(_, &count)| count > 0) {
            for steps_so_far in [0x00, 0x11, 0x33, 0x77] {
                windows[weight.wrapping_add_signed(gains[bits & steps_so_far])] +=
                    i128::from(count);
            }
        }
    }
    // The first window has come twice, and the word zero not at all.
    windows[first] -= 1;
    windows[0] += 1;
    windows.iter().zip(windows.iter().rev()).map(|(plain, inverted)| plain + inverted).collect()
}

/// How many errors of each weight up to 12 pass, by the MacWilliams identities.
fn undetected_errors() -> [i128; 13] {
    let (mut sums, length) = ([0; 13], SPAN_BITS as i128);
    for (dual_weight, words) in (0..).zip(dual_weights()) {
        let (mut before, mut krawtchouk) = (0, 1);
        for (weight, sum) in (0..).zip(&mut sums) {
            *sum += words * krawtchouk;
            let next = (length - 2 * dual_weight) * krawtchouk - (length - weight + 1) * before;
            (before, krawtchouk) = (krawtchouk, next / (weight + 1));
        }
    }
    assert_eq!(sums.map(|sum| sum % (1 << CRC.width)), [0; 13], "a dual word is miscounted");
    sums.map(|sum| sum >> CRC.width)
}

#[test]
fn the_manual_has_the_rates_of_undetected_errors() {
    const SPANS_A_YEAR: f64 = 3.125e9 * 365.25 * 86_400.0 / MAX_PACKET_FLITS as f64;
    let errors = undetected_errors();
    assert_eq!(errors[..6], [1, 0, 0, 0, 0, 0]);
    let row = |rate: f64| {
        let chance = |bits: usize| {
            let spared = (SPAN_BITS - bits) as i32;
            errors[bits] as f64 * rate.powi(bits as i32) * (1.0 - rate).powi(spared)
        };
        let undetected = (1..errors.len()).map(chance).sum::<f64>();
        assert!(chance(errors.len() - 1) < undetected / 1000.0, "heavier errors would show");
        format!("| {rate:e} | {undetected:.1e} | {:.1e} |\n", 1.0 / (undetected * SPANS_A_YEAR))
    };
    let table = String::from_iter([1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-10, 1e-12].map(row));
    assert!(MANUAL.contains(&format!("| --- |\n{table}\n")), "{table}{errors:?}");
    assert!(MANUAL.replace(',', "").contains(&format!("{} have 6 bits", errors[6])), "{errors:?}");
}
