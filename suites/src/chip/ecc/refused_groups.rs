//! Errors in the headers that a home keeps of its group requests. Only the fault log ever shows those.

use flitforge_spec::config::Feature;
use flitforge_spec::registers::{FAULT_CAUSES, Memory, Window};
use flitforge_testbench::stimulus::{Addressing, group_packets, open_group, packets};
use flitforge_testbench::{Bench, Checked, Random, Stream};

use super::{EMPTY_GROUP, Upset, word_bits};
use crate::chip::access::set;
use crate::chip::tenants::admission::read_log;

/// With an error in each bit in turn, the log is that of the model.
pub fn are_logged_intact(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
) -> Checked {
    if !bench.config.has(Feature::Groups) {
        return Ok(());
    }
    let (memory, port) = (Memory::Records, bench.focus());
    let part = memory.part("headers").expect("it is listed");

    open_group(bench, EMPTY_GROUP)?;
    for bit in 0..word_bits(memory)[1] {
        set(bench, port, FAULT_CAUSES, u32::MAX)?;
        Upset::single(memory, part, bit).inject(bench, Window::Port(port as u8))?;
        let request = group_packets::any(random, EMPTY_GROUP);
        bench.send(Stream::request(port), packets::sent_by(addressing.id(port), request));
        bench.drain()?;
        read_log(bench, port)?;
    }
    set(bench, port, FAULT_CAUSES, u32::MAX)
}
