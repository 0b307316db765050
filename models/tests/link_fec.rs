//! The Reed–Solomon code under a link, and how its decoder finds the blocks.

use flitforge_models::link::{Decoder, Encoder, Word};
use flitforge_spec::packet::Flit;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// So many blocks of random data: the data, and the words on the cable.
fn encoded(blocks: usize) -> (Vec<Word>, Vec<Word>) {
    let (mut random, mut encoder) = (ChaCha8Rng::seed_from_u64(1), Encoder::default());
    let data: Vec<Flit> = (0..30 * blocks).map(|_| random.random()).collect();
    let mut source = data.iter();
    let cable = (0..32 * blocks).map(|_| Some(encoder.step(|| *source.next().unwrap()))).collect();
    (data.into_iter().map(Some).collect(), cable)
}

fn decode(decoder: &mut Decoder, cable: &[Word]) -> Vec<Word> {
    cable.iter().filter_map(|&word| decoder.step(word)).collect()
}

#[test]
fn each_byte_of_a_block_is_a_multiple_of_the_generator() {
    let times_alpha = |byte: u8| (byte << 1) ^ ((byte >> 7) * 0x1d);
    for block in encoded(3).1.chunks(32) {
        for lane in 0..16 {
            let bytes = block.iter().map(|word| word.unwrap().to_le_bytes()[lane]);
            let at_roots =
                bytes.fold((0, 0), |(one, alpha), byte| (one ^ byte, times_alpha(alpha) ^ byte));
            assert_eq!(at_roots, (0, 0));
        }
    }
}

#[test]
fn a_block_comes_out_from_the_cycle_after_its_end() {
    let (data, cable) = encoded(2);
    let mut decoder = Decoder::default();
    let seen: Vec<_> =
        cable.iter().map(|&word| (decoder.next_is_data(), decoder.step(word))).collect();
    let mut expected = vec![(None, Some(None)); 32];
    expected.extend(data[..30].iter().map(|&word| (Some(true), Some(word))));
    expected.extend([(Some(false), None); 2]);
    assert_eq!(seen, expected);
}

#[test]
fn any_one_word_is_corrected() {
    let (data, cable) = encoded(3);
    for place in 0..32 {
        let good = cable[32 + place].unwrap();
        let flips = (0..128).map(|bit| Some(good ^ 1 << bit));
        for bad in flips.chain([None, Some(!good)]) {
            let (mut cable, mut decoder) = (cable.clone(), Decoder::default());
            cable[32 + place] = bad;
            assert_eq!(decode(&mut decoder, &cable)[32..], data[..60], "{place}: {bad:x?}");
            assert_eq!(decoder.corrections(), u64::from(place < 30));
        }
    }
}

#[test]
fn each_codeword_is_corrected_or_passed_by_itself() {
    let (mut data, mut cable) = encoded(3);
    // Lane 0 has two errors that name no place. Each other lane has one, in a word of its own.
    for place in [0, 1] {
        data[30 + place] = data[30 + place].map(|word| word ^ 1);
        cable[32 + place] = data[30 + place];
    }
    for lane in 1..16 {
        cable[32 + lane] = cable[32 + lane].map(|word| word ^ 0xa5 << (8 * lane));
    }
    let mut decoder = Decoder::default();
    assert_eq!(decode(&mut decoder, &cable)[32..], data[..60]);
    assert_eq!(decoder.corrections(), 15);
}

#[test]
fn a_decoder_locks_from_every_phase() {
    let (data, cable) = encoded(40);
    for phase in 0..32 {
        let skips = (32 - phase) % 32;
        let first_block = (phase + 33 * skips) / 32;
        let mut expected = vec![None; 33 * skips + 32];
        expected.extend(&data[30 * first_block..30 * 39]);
        assert_eq!(decode(&mut Decoder::default(), &cable[phase..]), expected, "{phase}");
    }
}

#[test]
fn the_lock_ends_with_the_64th_block_in_a_row_that_is_not_clean() {
    let (clean, dead) = (encoded(1).1, [None; 32]);
    let mut decoder = Decoder::default();
    for _ in 0..2 {
        decode(&mut decoder, &clean);
        decode(&mut decoder, &dead.repeat(63));
        assert_eq!(decoder.next_is_data(), Some(true));
    }
    decode(&mut decoder, &dead);
    assert_eq!(decoder.next_is_data(), None);
}
