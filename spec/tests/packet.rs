//! Pins the header layout. A failure here is a change to the protocol.

use flitforge_spec::packet::header::*;
use flitforge_spec::packet::{DataType, Header, Kind, Operation, Status};
use proptest::prelude::*;

fn check(header: Header, bytes: &str, text: &str) {
    let actual = header.0.to_le_bytes().map(|byte| format!("{byte:02x}")).join(" ");
    assert_eq!(actual, bytes);
    assert_eq!(header.to_string(), text);
}

#[test]
fn the_manuals_example_has_these_bytes() {
    let write = "22 0a 18 e0 00 00 80 00 00 00 00 00 00 00 00 00";
    let response = "04 06 28 e0 00 00 00 00 00 00 00 00 00 00 00 00";
    let manual = include_str!("../../docs/protocol.md");
    assert!(manual.contains(write) && manual.contains(response));
    check(
        Header::new(Kind::Write)
            .with(SOURCE, 3)
            .with(DESTINATION, 5)
            .with(TAG, 7)
            .with(LENGTH, 2)
            .with(ADDRESS, 0x100),
        write,
        "write source=3 destination=5 address=0x1000 tag=7 length=2",
    );
    check(
        Header::new(Kind::Response).with(SOURCE, 5).with(DESTINATION, 3).with(TAG, 7),
        response,
        "response source=5 destination=3 status=ok tag=7 length=0",
    );
}

#[test]
fn a_masked_atomic_fills_every_unicast_field() {
    let header = Header::new(Kind::Atomic)
        .with(MASKED, 1)
        .with(LENGTH, 8)
        .with(DESTINATION, 1023)
        .with(SOURCE, 0x155)
        .with(TAG, 0x2aa)
        .with(OPERATION, Operation::Xor.code())
        .with(TYPE, DataType::U64.code())
        .with(ADDRESS, 0x7_ffff_fff8);
    check(
        header,
        "8b fe af 4a d5 3a fc ff ff ff 03 00 00 00 00 00",
        "atomic source=341 destination=1023 address=0x7fffffff80 operation=xor type=u64 tag=682 length=8 masked=1",
    );
    assert_eq!((header.get(LINE), header.get(LINE_OFFSET)), (0x7fff_ffff, 8));
}

#[test]
fn a_stamp_fits_in_a_group_request_and_in_its_answer() {
    check(
        Header::new(Kind::LoadReduce)
            .with(LENGTH, 16)
            .with(REQUEST_STAMP, 0x201)
            .with(SOURCE, 9)
            .with(TAG, 0x3ff)
            .with(OPERATION, Operation::Max.code())
            .with(TYPE, DataType::Bf16.code())
            .with(ADDRESS, 0x10)
            .with(GROUP, 0x2c3),
        "05 03 4c e0 7f 49 08 00 00 c3 02 00 00 00 00 00",
        "load-reduce source=9 stamp=513 address=0x5860000100 operation=max type=bf16 tag=1023 length=16",
    );
    check(
        Header::new(Kind::Response)
            .with(DESTINATION, 9)
            .with(SOURCE, 71)
            .with(TAG, 0x3ff)
            .with(STATUS, Status::TargetError.code())
            .with(STAMPED, 1)
            .with(RESPONSE_STAMP, 0x201),
        "04 12 38 e2 7f 8a 00 01 00 00 00 00 00 00 00 00",
        "response source=71 destination=9 status=target-error stamped=1 stamp=513 tag=1023 length=0",
    );
}

#[test]
fn request_fields_tile_the_flit() {
    let fields = [KIND, MASKED, LENGTH, DESTINATION, SOURCE, TAG, OPERATION, TYPE, ADDRESS, LINK];
    let end =
        fields.iter().try_fold(0, |at, field| (field.offset == at).then_some(at + field.width));
    assert_eq!(end, Some(128));
}

#[test]
fn codes_are_in_the_manuals_order() {
    fn names<T: ToString>(from_code: fn(u64) -> Option<T>) -> String {
        let name = |code| from_code(code).map_or("-".to_owned(), |value| value.to_string());
        (0..16).map(name).collect::<Vec<_>>().join(" ").trim_end_matches(" -").to_owned()
    }
    assert_eq!(
        names(Kind::from_code),
        "- read write atomic response load-reduce multicast-write multicast-atomic"
    );
    assert_eq!(
        names(Status::from_code),
        "ok no-route unsupported poisoned target-error timeout denied unmapped cut-off"
    );
    assert_eq!(names(Operation::from_code), "add min max and or xor");
    assert_eq!(
        names(DataType::from_code),
        "i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64 e4m3 e5m2"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_flipped_bit_always_shows_in_the_text(flit: u128) {
        for bit in 0..128 {
            prop_assert_ne!(Header(flit).to_string(), Header(flit ^ 1 << bit).to_string());
        }
    }
}
