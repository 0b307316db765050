//! What each RAM holds, for the manifest and the data sheet.

use flitforge_hdl::Design;

/// By a part of the instance's path. The first that fits counts.
const PURPOSES: &[(&str, &str)] = &[
    ("u_replay.", "the flits that a link may have to send again"),
    ("u_layer.u_buffers_", "the flits that a link has accepted, by class"),
    ("u_buffer.u_slots_store", "whole packets of one class, on their way to the link"),
    ("u_decoder.", "a block of FEC, while it is decoded"),
    ("u_returns.", "the answers to returned requests"),
    ("u_refusals.", "the answers to refused requests"),
    ("u_tlb.", "one way of a TLB, for one size of page"),
    ("u_router.u_sets.", "the table `ROUTE`"),
    ("u_picker.u_sets.", "the table `MEMBER`"),
    ("u_port_list.", "the table `PORT_LIST`"),
    ("u_sources.", "the table `TENANT`, for a packet's source"),
    ("u_destinations.", "the table `TENANT`, for its destination"),
    ("u_partitions.", "the table `PARTITION`"),
    ("u_bases.", "the table `RANGE_BASE` or `GROUP_BASE`"),
    ("u_limits.", "the table `RANGE_LIMIT` or `GROUP_LIMIT`"),
    ("u_groups.", "the table `GROUP`"),
    ("u_intake.u_requests.", "the group requests that wait for a slot"),
    ("u_intake.u_addressings.", "the group, hash and tenant of each waiting request"),
    ("u_picks.", "the members of a load-reduce that wait for a line, with their links"),
    ("u_outlet.", "the responses that a home has merged"),
    ("u_expectations", "what an answer must match, by slot"),
    ("u_asked", "the members that were asked, by slot"),
    ("u_for_answers", "the members that have answered, by slot"),
    ("u_for_oldest", "the members that have answered, read for the oldest slot"),
    ("u_closer.u_requests.", "what each slot's response repeats of its request"),
    ("u_bookings.", "each slot's lines, tenant and time"),
    ("u_closer.u_members.", "each slot's members"),
    ("u_verdicts.", "whether each slot's request was refused"),
    ("u_audit.", "the headers of group requests, for the fault log"),
    ("u_answers", "the answers to load-reduces, in lines of 256 B"),
    ("u_totals.", "the ALU's running totals"),
    ("u_buffer.u_flits", "the flits of an input's queues"),
    ("u_buffer.u_links", "the next flit or packet, by an input's slot"),
    ("u_ring", "an input's free slots"),
    ("u_tails", "the last slot of each list of a queue"),
    ("u_first_heads", "the packet that found each list empty"),
    ("u_later_heads", "the packet that has moved up in each list"),
    ("u_multicast_queue.u_heads.", "where an input's multicast packets are"),
    ("u_masks.", "the outputs of each multicast packet"),
    ("u_stamps.", "the stamp of each multicast packet"),
    ("u_outputs_", "the flits that wait to leave an output"),
];

pub fn describe_memories(mut design: Design) -> Design {
    for place in design.memories.iter_mut().flat_map(|memory| &mut memory.uses) {
        let purpose = PURPOSES.iter().find(|(part, _)| place.path.contains(part));
        place.holds = purpose.map(|&(_, holds)| holds.to_owned());
    }
    design
}
