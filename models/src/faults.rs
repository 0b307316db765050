//! What a requester and the fault log learn of a fault.

use flitforge_spec::packet::header::{self, ADDRESS, SOURCE};
use flitforge_spec::packet::{FLIT_BYTES, Header, Status};
use flitforge_spec::registers::{Cause, fields};

use crate::{answer_to, is_group_request, response_to};

/// The status with which a request is answered, if it is.
pub(crate) fn status_of(cause: Cause) -> Status {
    match cause {
        Cause::Unsupported => Status::Unsupported,
        Cause::NoRoute => Status::NoRoute,
        Cause::Unmapped | Cause::BadEntry | Cause::WalkError | Cause::WalkTimeout => {
            Status::Unmapped
        }
        Cause::CutOff | Cause::Stall => Status::CutOff,
        Cause::SilentMember => Status::Timeout,
        _ => Status::Denied,
    }
}

/// What a port answers in its neighbour's place, when `request` or a copy cannot leave by it. The
/// answer has still to be admitted there.
pub fn returned(request: Header, cause: Cause) -> Header {
    let status = status_of(cause);
    if is_group_request(request) {
        answer_to(request, status, Vec::new()).header().with(SOURCE, request.get(SOURCE))
    } else {
        response_to(request, status)
    }
}

/// `FAULT`, `FAULT_ADDRESS_LOW` and `FAULT_ADDRESS_HIGH`, once an empty log has taken this fault.
pub fn logged(cause: Cause, header: Header) -> [u32; 3] {
    let fault = fields::CAUSE.set(0, cause.code());
    let fault = fields::KIND.set(fault, header.get(header::KIND));
    let fault = fields::SOURCE.set(fault, header.get(SOURCE));
    let fault = fields::DESTINATION.set(fault, header.get(header::DESTINATION));
    let address = header.get(ADDRESS) * FLIT_BYTES as u64;
    [fault as u32, address as u32, (address >> 32) as u32]
}
