//! A link's words and its receiver, against values worked out from the manual.

use flitforge_models::Packet;
use flitforge_models::link::{
    Checkpoint, Control, Heard, Peer, Receiver, Settings, Word, can_carry, crc, sealed, sequence,
};
use flitforge_spec::link::header::VALUE;
use flitforge_spec::link::{POISONED, State, Topic};
use flitforge_spec::packet::header::{LENGTH, LINK, MASKED, TAG};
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

/// What the checkpoint covers that closes the first packet after a control word.
fn first(position: u16, body: &[Flit]) -> Vec<Flit> {
    [&[sequence(position, Topic::Acknowledged)], body].concat()
}

/// A write of `body` at `position`, with a control word on either side.
fn framed(position: u16, body: &[Flit]) -> Vec<Word> {
    let header = write(body.len() as u64);
    let mut words = vec![sealed(&[], control(position)), sealed(&[], header.0)];
    words.extend(body);
    words.push(sealed(&first(position, body), control(position + 1 + body.len() as u16)));
    words.into_iter().map(Some).collect()
}

fn accepted(heard: Vec<Heard>) -> Vec<Packet> {
    heard.into_iter().filter_map(|heard| heard.accepted).collect()
}

#[test]
fn the_crc_is_the_one_with_the_published_check_value() {
    // The check string is no whole word, so the manual's definition stands between the two.
    let by_bits = |bytes: &[u8]| {
        let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0x1edc_6f41_u32.reverse_bits());
        !bytes.iter().fold(!0, |crc: u32, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
    };
    assert_eq!(by_bits(b"123456789"), 0xe306_9283);

    let bytes: Vec<u8> = [0xbc, 0x3a, 0, 0].into_iter().chain(1..=48).collect();
    let word = |at: usize| Flit::from_le_bytes(bytes[4 + 16 * at..][..16].try_into().unwrap());
    let closed = [sequence(0xabc, Topic::ResponseLimit), word(0), word(1)];
    assert_eq!(crc(&closed, word(2)), by_bits(&bytes[..48]));
    assert_eq!(crc(&[], 0), by_bits(&[0; 16]));
}

#[test]
fn a_sender_gives_the_manuals_example() {
    let (buffer_flits, fec, cut_off) = (368, false, false);
    let settings =
        Settings { buffer_flits, replay_flits: 368, timeout: 50, tries: 9, fec, cut_off };
    let (mut near, mut far) = (Peer::new(settings.clone()), Peer::new(settings));
    near.send(Class::Request, Packet::new(write(4), vec![0; 4]));
    far.send(Class::Request, Packet::new(write(8), vec![0; 8]));
    let mut run = |near: &mut Peer| {
        let exchange = |_| {
            let (word, answer) = (near.transmit(), far.transmit());
            near.receive(Some(answer));
            far.receive(Some(word));
            word
        };
        Vec::from_iter((0..100).map(exchange))
    };
    run(&mut near);

    let body = [0, 16].map(|from| Flit::from_le_bytes(std::array::from_fn(|at| from + at as u8)));
    near.send(Class::Request, Packet::new(Header(0x0080_0000_e018_0a22), body.to_vec()));
    let line = |(name, word): (&str, Flit)| {
        format!("{name:<9}{}\n", word.to_le_bytes().map(|byte| format!("{byte:02x}")).join(" "))
    };
    let lines = ["header", "flit", "flit", "control"].into_iter().zip(run(&mut near)).map(line);
    let example = format!("```text\n{}```", String::from_iter(lines));
    assert!(include_str!("../../docs/link.md").contains(&example), "{example}");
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
    let second = sealed(&first(0, &[5]), write(0).with(POISONED, 1).0);
    let last = sealed(&[sequence(2, Topic::RequestLimit)], control(3));
    let heard = hear(&mut aligned(), &[sealed(&[], write(1).0), 5, second, last].map(Some));
    let packets = [Packet::new(write(1), vec![5]).with_poison(true), Packet::new(write(0), vec![])];
    assert_eq!(accepted(heard), packets);
}

/// Runs of 4, 1, 2 and 3 packets with a control word after each. A header's `value` is its topic,
/// and its `tag` its position, which shows whether a receiver has counted right.
fn runs_of_packets() -> Vec<Word> {
    let (mut words, mut closed, mut position) = (Vec::new(), Vec::new(), 0);
    for run in [4, 1, 2, 3] {
        for &topic in Topic::ALL.iter().cycle().take(run) {
            let body = vec![7; usize::from(position % 5 == 1)];
            let header =
                write(body.len() as u64).with(VALUE, topic.code()).with(TAG, position.into());
            words.push(sealed(&closed, header.0));
            words.extend(&body);
            closed = [&[sequence(position, topic)], &body[..]].concat();
            position += 1 + body.len() as u16;
        }
        words.push(sealed(&std::mem::take(&mut closed), control(position)));
    }
    words.into_iter().map(Some).collect()
}

#[test]
fn words_that_vanish_or_repeat_give_no_packet_a_wrong_place_and_no_value_a_wrong_topic() {
    let words = runs_of_packets();
    let sent = accepted(hear(&mut aligned(), &words));
    assert_eq!(sent.len(), 10);
    for (end, resume) in (0..words.len()).flat_map(|end| (0..words.len()).map(move |at| (end, at)))
    {
        let heard = hear(&mut aligned(), &[&words[..end], &words[resume..]].concat());
        for each in &heard {
            if let Some(Checkpoint::Header { feedback: (topic, value), .. }) = each.checkpoint {
                assert_eq!(u64::from(value), topic.code(), "{end} {resume}");
            }
        }
        assert!(sent.starts_with(&accepted(heard)), "{end} {resume}");
    }
}

/// A check that depended on the checkpoint's own fields would be another code for such errors.
#[test]
fn a_change_of_kind_or_length_meets_the_same_code_as_any_other() {
    for (position, checkpoint) in [(0, control(2)), (77, write(3).0), (4000, write(16).0)] {
        let mut receiver = aligned();
        hear(&mut receiver, &framed(position, &[5])[..3]);
        let sent = sealed(&first(position, &[5]), checkpoint);
        let is_error = |word| receiver.clone().step(Some(word), true).error;
        for flips in 1..1 << (LENGTH.offset + LENGTH.width) {
            assert!(is_error(sent ^ flips));
            let codeword = sealed(&[], flips) ^ sealed(&[], 0);
            let is_malformed = aligned().step(Some(sealed(&[], checkpoint ^ flips)), true).error;
            assert_eq!(is_error(sent ^ codeword), is_malformed);
        }
    }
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
        ("CRC", Some(sealed(&first(0, &[6]), control(2)))),
        ("length", Some(sealed(&first(0, &[5]), write(17).0))),
        ("state", Some(sealed(&first(0, &[5]), 0))),
        ("position", Some(sealed(&first(2048, &[5]), control(2)))),
        ("topic", Some(sealed(&[sequence(0, Topic::RequestLimit), 5], control(2)))),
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
