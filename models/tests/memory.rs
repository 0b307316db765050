//! An endpoint's memory, against values worked out from the protocol.

use flitforge_models::{Memory, Packet};
use flitforge_spec::packet::header::*;
use flitforge_spec::packet::{DataType, Flit, Header, Kind, Operation, Status};

fn at(kind: Kind, address: u64, length: u64) -> Header {
    Header::new(kind).with(ADDRESS, address).with(LENGTH, length)
}

fn read(memory: &mut Memory, address: u64, length: u64) -> Vec<Flit> {
    memory.serve(&Packet::new(at(Kind::Read, address, length), vec![])).body().to_vec()
}

fn atomic(operation: Operation, data_type: DataType) -> Header {
    at(Kind::Atomic, 0, 1).with(OPERATION, operation.code()).with(TYPE, data_type.code())
}

#[test]
fn the_manuals_write_gets_the_manuals_response() {
    let mut memory = Memory::default();
    let response = memory.serve(&Packet::new(Header(0x0080_0000_e018_0a22), vec![11, 22]));
    assert_eq!(response, Packet::new(Header(0xe028_0604), vec![]));
    assert_eq!(read(&mut memory, 0x100, 3), [11, 22, 0]);
    assert_eq!(read(&mut memory, 0x101, 1), [22]);
    assert_eq!(read(&mut memory, 0x110, 1), [0]);
}

#[test]
fn byte_enables_count_from_the_first_data_flit() {
    let mut memory = Memory::default();
    memory.serve(&Packet::new(at(Kind::Write, 3, 2), vec![0x11_1111, 0x22]));
    let enables = 1 << 31 | 0b010;
    memory.serve(&Packet::new(at(Kind::Write, 3, 2).with(MASKED, 1), vec![enables, !0, !0]));
    assert_eq!(read(&mut memory, 3, 2), [0x11_ff11, 0xff << 120 | 0x22]);
}

#[test]
fn atomics_work_on_each_element_and_return_what_they_replaced() {
    use {DataType::*, Operation::*};
    for (operation, data_type, old, operand, new) in [
        (Add, U8, 0x01ff, 0x0102, 0x0201),
        (Add, I16, 0x01ff, 0x0102, 0x0301),
        (Add, U64, Flit::MAX, 1 << 64 | 2, 1),
        (Min, I8, 0x7f80, 0x0101, 0x0180),
        (Min, U8, 0x7f80, 0x0101, 0x0101),
        (Max, I32, 0xffff_ffff, 0x5, 0x5),
        (Max, U32, 0xffff_ffff, 0x5, 0xffff_ffff),
        (Max, I64, 1 << 127, 7 << 64, 7 << 64),
        (And, I8, 0x8c, 0x8a, 0x88),
        (Or, U16, 0x8c, 0x8a, 0x8e),
        (Xor, I8, 0x8c, 0x8a, 0x06),
        (Add, F16, 0x7bff_3c00, 0x7bff_4000, 0x7c00_4200),
        (Min, F32, 0x7fc0_0000, 0xbf80_0000, 0xbf80_0000),
    ] {
        let mut memory = Memory::default();
        memory.serve(&Packet::new(at(Kind::Write, 0, 1), vec![old]));
        let response = memory.serve(&Packet::new(atomic(operation, data_type), vec![operand]));
        assert_eq!(response, Packet::new(Header(0x14), vec![old]));
        assert_eq!(read(&mut memory, 0, 1), [new], "{operation} {data_type}");
    }
}

#[test]
fn a_request_that_is_not_carried_out_changes_nothing() {
    let add = atomic(Operation::Add, DataType::U8);
    for (request, status) in [
        (Packet::new(at(Kind::Write, 0, 1), vec![1]).with_poison(true), Status::Poisoned),
        (Packet::new(atomic(Operation::Xor, DataType::F32), vec![1]), Status::Unsupported),
        (Packet::new(add.with(OPERATION, 6), vec![1]), Status::Unsupported),
        (Packet::new(at(Kind::Response, 0, 1), vec![1]), Status::TargetError),
        (Packet::new(at(Kind::Write, 0, 17), vec![1; 17]), Status::TargetError),
    ] {
        let mut memory = Memory::default();
        let refusal = Header::new(Kind::Response).with(STATUS, status.code());
        assert_eq!(memory.serve(&request), Packet::new(refusal, vec![]));
        assert_eq!(read(&mut memory, 0, 1), [0]);
    }
}
