//! A link's words and its receiver, against values worked out from the manual.

use flitforge_models::Packet;
use flitforge_models::link::{Checkpoint, Control, Heard, Receiver, Word, can_carry, crc, sealed};
use flitforge_spec::link::header::{SEQUENCE, TOPIC, VALUE};
use flitforge_spec::link::{CRC, POISONED, State, Topic};
use flitforge_spec::packet::header::{LENGTH, LINK, MASKED};
use flitforge_spec::packet::{Class, Flit, Header, Kind};

fn control(position: u16) -> Flit {
    Control { state: State::Up, requests: 0, position, acknowledged: 0, limits: [0, 0] }.word()
}

fn write(length: u64) -> Header {
    Header::new(Kind::Write).with(LENGTH, length)
}

fn aligned() -> Receiver {
    let mut receiver = Receiver::default();
    hear(&mut receiver, &[Some(sealed(&[], control(0))); 17]);
    assert!(receiver.is_aligned());
    receiver
}

fn hear(receiver: &mut Receiver, words: &[Word]) -> Vec<Heard> {
    words.iter().map(|&word| receiver.step(word, true)).collect()
}

/// A write of `body` at `position`, with a control word on either side.
fn framed(position: u16, body: &[Flit]) -> Vec<Word> {
    let header = write(body.len() as u64).with(SEQUENCE, position.into());
    let mut words = vec![sealed(&[], control(position)), sealed(&[], header.0)];
    words.extend(body);
    words.push(sealed(body, control(position + 1 + body.len() as u16)));
    words.into_iter().map(Some).collect()
}

fn accepted(heard: Vec<Heard>) -> Vec<Packet> {
    heard.into_iter().filter_map(|heard| heard.accepted).collect()
}

#[test]
fn the_crc_is_the_one_with_the_published_check_value() {
    // The check string is no whole word, so the manual's definition stands between the two.
    let by_bits = |bytes: &[u8]| {
        let shift = |crc: u32, _| (crc << 1 & 0xff_ffff) ^ ((crc >> 23) * 0x32_8b63);
        let take = |crc: u32, &byte: &u8| (0..8).fold(crc ^ u32::from(byte) << 16, shift);
        bytes.iter().fold(0xff_ffff, take) ^ 0xff_ffff
    };
    assert_eq!(by_bits(b"123456789"), 0xb4_f3e6);

    let bytes: Vec<u8> = (1..=45).chain([0; 3]).collect();
    let word = |index: usize| Flit::from_le_bytes(bytes[16 * index..][..16].try_into().unwrap());
    let (body, checkpoint) = ([word(0), word(1)], word(2) | CRC.mask());
    assert_eq!(crc(&body, checkpoint), by_bits(&bytes));
    assert_eq!(sealed(&body, checkpoint), word(2) | Flit::from(by_bits(&bytes)) << 104);
}

#[test]
fn a_control_word_has_the_manuals_layout() {
    let limits = [0x789, 0xabc];
    let control =
        Control { state: State::Ready, requests: 1, position: 0x123, acknowledged: 0x456, limits };
    assert_eq!(control.word(), 0x00ab_c789_4561_2360);
    let heard = aligned().step(Some(sealed(&[], control.word())), true);
    assert!(matches!(heard.checkpoint, Some(Checkpoint::Control(same)) if same == control));
}

#[test]
fn a_link_carries_what_it_can_frame() {
    let read = Header::new(Kind::Read).with(LENGTH, 31);
    for (header, flits, class, expected) in [
        (write(16), 16, Class::Request, true),
        (write(15).with(MASKED, 1), 16, Class::Request, true),
        (read, 0, Class::Request, true),
        (read.with(MASKED, 1), 0, Class::Request, true),
        (Header::new(Kind::LoadReduce).with(LENGTH, 2), 0, Class::Request, true),
        (Header::new(Kind::Response), 0, Class::Response, true),
        (write(16).with(MASKED, 1), 17, Class::Request, false),
        (write(2), 1, Class::Request, false),
        (write(0), 0, Class::Response, false),
        (write(0).with(LINK, 1), 0, Class::Request, false),
        (Header(0), 0, Class::Request, false),
    ] {
        assert_eq!(can_carry(class, &Packet::new(header, vec![0; flits])), expected, "{header}");
    }
}

#[test]
fn a_packet_is_accepted_with_the_mark_of_the_checkpoint_that_closes_it() {
    let first = sealed(&[], write(1).with(TOPIC, 3).with(VALUE, 77).0);
    let second = sealed(&[5], write(0).with(SEQUENCE, 2).with(POISONED, 1).0);
    let words = [first, 5, second, sealed(&[], control(3))].map(Some);
    let heard = hear(&mut aligned(), &words);
    assert!(matches!(
        heard[0].checkpoint,
        Some(Checkpoint::Header { position: 0, feedback: Some((Topic::ResponseLimit, 77)), .. })
    ));
    let packets = [Packet::new(write(1), vec![5]).with_poison(true), Packet::new(write(0), vec![])];
    assert_eq!(accepted(heard), packets);
}

#[test]
fn only_the_packet_that_is_needed_is_accepted_and_only_while_up() {
    let mut receiver = aligned();
    assert!(framed(0, &[9]).into_iter().all(|word| receiver.step(word, false).accepted.is_none()));
    let words = [framed(0, &[1]), framed(0, &[2]), framed(4, &[3]), framed(2, &[4])].concat();
    let packets = [1, 4].map(|flit| Packet::new(write(1), vec![flit]));
    assert_eq!(accepted(hear(&mut receiver, &words)), packets);
    assert_eq!(receiver.acknowledged(), 4);
    receiver.restart();
    assert_eq!((receiver.acknowledged(), receiver.is_aligned()), (0, true));
}

#[test]
fn each_error_drops_the_open_packet_and_ends_alignment() {
    for (name, word) in [
        ("lost", None),
        ("CRC", Some(sealed(&[6], control(2)))),
        ("length", Some(sealed(&[5], write(17).with(SEQUENCE, 2).0))),
        ("state", Some(sealed(&[5], 0))),
        ("sequence", Some(sealed(&[5], write(0).with(SEQUENCE, 66).0))),
    ] {
        let mut receiver = aligned();
        let heard = hear(&mut receiver, &[Some(sealed(&[], write(1).0)), Some(5), word, word]);
        let errors: Vec<bool> = heard.iter().map(|heard| heard.error).collect();
        assert_eq!(errors, [false, false, true, false], "{name}");
        assert_eq!((accepted(heard), receiver.is_aligned()), (vec![], false), "{name}");
    }
}

#[test]
fn a_body_of_control_words_aligns_no_receiver_that_lost_its_header() {
    let mut words = framed(0, &[sealed(&[], control(1000)); 16]);
    words[1] = None;
    let mut receiver = aligned();
    assert!(hear(&mut receiver, &words)[1..].iter().all(|heard| heard.checkpoint.is_none()));

    let run = hear(&mut receiver, &[Some(sealed(&[], control(0))); 17]);
    assert_eq!(run.iter().position(|heard| heard.checkpoint.is_some()), Some(16));
}
