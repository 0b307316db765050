//! Every test, with what it needs.

use flitforge_testbench::Need::*;
use flitforge_testbench::Test;

use super::*;

/// Every test. No name is part of another, and the sized test comes last.
pub const TESTS: &[Test] = &[
    Test::fresh(
        "registers",
        "every register's value, fields and access rules, and every kind of refused access",
        registers::walk,
    )
    .needs(&[PlainCable]),
    Test::fresh(
        "fresh-chip",
        "a chip fresh from reset forwards nothing, and its tables read zero",
        reset::fresh_chip,
    ),
    Test::new(
        "handshake",
        "each kind of back-pressure on every stream, with and without gaps at the inputs",
        handshake::paces,
    ),
    Test::new(
        "poison",
        "the poison mark passes unchanged on packets of every length, and not to refusals",
        format::poison,
    ),
    Test::new(
        "malformed",
        "every kind of malformed packet is drained and counted, and good ones follow",
        format::malformed,
    ),
    Test::new(
        "identical-packets",
        "packets with the same bits, from one input or several, each leave once",
        format::identical_packets,
    ),
    Test::new(
        "unroutable",
        "each way to lack a route is refused and counted, and frees its room",
        refusals::unroutable,
    ),
    Test::new(
        "unsupported",
        "group packets are refused, in order, also while the port's responses are stalled",
        refusals::unsupported,
    )
    .needs(&[NoGroups]),
    Test::new(
        "spraying",
        "the hash picks from port sets of 1 to 255 entries, under several seeds",
        routing::spraying,
    ),
    Test::new(
        "rerouting",
        "routes and the seed change under traffic, and later packets see the change",
        routing::rerouting,
    ),
    Test::fresh(
        "every-entry",
        "each entry of each table holds its own value, for software and for both classes",
        entries::hold_their_own,
    ),
    Test::fresh(
        "changing-tables",
        "a route or a right comes or goes in mid-burst, and no packet is lost or misjudged",
        changes::tables::under_a_burst,
    )
    .at_each_port()
    .needs(&[PlainCable]),
    Test::new(
        "full-buffers",
        "every input fills with long and with short packets, and loses none",
        blocking::full_buffers,
    ),
    Test::new(
        "exact-room",
        "each input and each output holds as many flits as the configuration says",
        blocking::exact_room,
    )
    .at_each_port()
    .needs(&[PlainCable]),
    Test::new(
        "class-independence",
        "each class flows while the other is blocked everywhere",
        blocking::class_independence,
    ),
    Test::new(
        "stalled-output",
        "a stalled output holds up only its own packets",
        blocking::stalled_output,
    )
    .at_each_port(),
    Test::new(
        "turns",
        "inputs that all send to one output take turns, a packet each",
        fairness::turns,
    )
    .at_each_port(),
    Test::new(
        "starvation",
        "a packet leaves in bounded time, though long ones keep its input and output busy",
        fairness::starvation,
    )
    .at_each_port()
    .needs(&[PlainCable]),
    Test::campaign(
        "latencies",
        "each path through the idle chip takes no longer than its data sheet says",
        speed::latencies::of_every_path,
    )
    .needs(&[PlainCable]),
    Test::campaign(
        "rates",
        "each port moves packets, copies and reductions as fast as its data sheet says",
        speed::rates::of_every_port,
    )
    .needs(&[PlainCable]),
    Test::fresh(
        "near-packets",
        "IDs, tenants, groups, ports and frames that are one bit off are told apart",
        near_misses::admission::every_bit,
    )
    .at_each_port(),
    Test::fresh(
        "near-answers",
        "so are an answer's stamp, tag, member, length and tenant",
        near_misses::answers::every_bit,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::fresh(
        "near-pages",
        "and the tenant and the page of a lookup or an invalidation, and each bit of an entry",
        near_misses::pages::every_bit,
    )
    .at_each_port()
    .needs(&[Translation, PlainCable]),
    Test::new(
        "reset",
        "a reset in mid-traffic or in mid-access leaves no packet, route or count behind",
        reset::in_mid_traffic,
    ),
    Test::new(
        "multicast",
        "writes and atomics of every length, masked and poisoned, reach each member once",
        groups::multicast::every_shape,
    )
    .needs(&[Groups]),
    Test::new(
        "crossed-copies",
        "inputs that multicast long packets to the same two outputs all finish",
        groups::multicast::crossed,
    )
    .at_each_port()
    .needs(&[Groups]),
    Test::new(
        "shared-input",
        "unicast and multicast take turns, and a flood of one does not starve the other",
        groups::multicast::beside_unicast,
    )
    .at_each_port()
    .needs(&[Groups]),
    Test::new(
        "load-reduce",
        "every operation on every type at every length, with corner values",
        groups::reduction::every_operation,
    )
    .at_each_port()
    .needs(&[Groups]),
    Test::new(
        "cancellation",
        "floats that are nearly equal or opposite add up rightly, however many bits cancel",
        groups::reduction::cancellation,
    )
    .at_each_port()
    .needs(&[Groups]),
    Test::new("float-edges", "zeros, subnormals, the largest numbers, infinities and NaNs all meet, in every lane", groups::reduction::edges).at_each_port().needs(&[Groups]),
Test::new(
        "fold-order",
        "a sum has the same bits in every order of answers; all -0; a group of one",
        groups::reduction::fold_order,
    )
    .at_each_port()
    .needs(&[Groups]),
    Test::new(
        "all-groups",
        "every group is in use at once, with random members or all of them",
        groups::members::all_groups,
    )
    .needs(&[Groups]),
    Test::new(
        "member-links",
        "a member with several links gets one copy, and answers once by any of them",
        groups::members::several_links,
    )
    .needs(&[Groups]),
    Test::new(
        "switch-neighbour",
        "a switch as a member, and as a requester that gets no copy and a stamped response",
        groups::members::neighbouring_switch,
    )
    .at_each_port()
    .needs(&[Groups]),
    Test::new(
        "regrouping",
        "a group that changes in use gives the old members or the new, never a mix",
        groups::members::regrouping,
    )
    .needs(&[Groups]),
    Test::new(
        "group-room",
        "as many requests are under way as slots, lines and limit allow, and unicast passes",
        groups::room::slots_lines_and_limit,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new(
        "rationing",
        "a load-reduce with too few lines asks its lowest members first, and takes no early answer",
        groups::rationing::with_one_line,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new(
        "group-refusals",
        "each unsupported load-reduce, empty group and missing link is refused, in order",
        groups::faults::refusals,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new(
        "bad-answers",
        "answers with an error, poison or a wrong length, twice, or from outside the group",
        groups::faults::bad_answers,
    )
    .at_each_port()
    .needs(&[Groups]),
    Test::new(
        "silent-member",
        "time-outs come on time, are logged and free their room, and the era steps",
        groups::timeouts::silent_member,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new(
        "time-out-races",
        "answers race their time-outs, and each request still gets one right response",
        groups::timeouts::races,
    )
    .at_each_port()
    .needs(&[Groups]),
    Test::new(
        "failed-answers",
        "an answer that fails is still an answer: before a time-out, beside one and after it",
        groups::failed_answers::around_a_time_out,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new(
        "late-answers",
        "a member hangs until the stamps come round; no sum is wrong, and the group recovers",
        groups::suspects::late_answers,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new(
        "pardons",
        "a suspect is trusted once it has paid, was reset or was disconnected, and no sooner",
        groups::suspects::pardons,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new("deep-debts", "a member owes, pays and is pardoned for as many requests as can be under way", groups::suspects::deep_debts).at_each_port().needs(&[Groups, PlainCable]),
Test::new("timekeeping", "only the cycles that a member could use count toward a time-out, by each rule", groups::timekeeping::every_rule).at_each_port().needs(&[Groups, PlainCable]),
Test::new(
        "reboots",
        "an answer from before a reset joins no request after it",
        groups::suspects::reboots,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new(
        "busy-switch",
        "a request waits past its time-out for a switch that keeps answering, within limits",
        groups::patience::busy_switch,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new(
        "changing-settings",
        "a home's settings change under requests and a flood of responses, and every sum is right",
        changes::settings::under_requests,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::new(
        "group-restart",
        "a reset among group requests leaves no slot, line, member or held word behind",
        groups::restart::in_mid_traffic,
    )
    .at_each_port()
    .needs(&[Groups, PlainCable]),
    Test::fresh(
        "default-deny",
        "after a reset, each protection table that is not written again stops its packets",
        tenants::admission::denial_by_default,
    )
    .needs(&[Isolation]),
    Test::fresh(
        "admission",
        "packets of every kind meet random identities, partitions and the edges of ranges",
        tenants::admission::every_rule,
    )
    .needs(&[Isolation]),
    Test::fresh(
        "fault-log",
        "each cause is logged with its header, first come; logs clear, and interrupt by mask",
        tenants::admission::fault_log,
    )
    .needs(&[Isolation]),
    Test::new(
        "log-races",
        "a fault that meets the write which clears the log is in both of its registers, or in neither",
        tenants::admission::clearing_races,
    )
    .at_each_port()
    .needs(&[Supervision, PlainCable]),
    Test::fresh(
        "guard",
        "secure and other accesses to every register, unlocked, locked and after a reset",
        tenants::guard::every_access,
    )
    .at_each_port()
    .needs(&[Isolation, PlainCable]),
    Test::new(
        "stall-timeout",
        "each stream's stall cuts its port off in the very cycle, and frees what it held",
        tenants::cut_off::time_outs,
    )
    .at_each_port()
    .needs(&[Supervision, Streams]),
    Test::new(
        "crawling",
        "an endpoint's short stalls add up, and cut it off in the very cycle",
        tenants::cut_off::crawling,
    )
    .at_each_port()
    .needs(&[Isolation, Streams]),
    Test::new(
        "cut-off",
        "ports are cut off in mid-packet and connected again 100 times, and lose no room",
        tenants::cut_off::disconnections,
    )
    .needs(&[Supervision, PlainCable]),
    Test::new(
        "returns",
        "a port that is cut off answers requests promptly and in their order",
        tenants::returns::in_order,
    )
    .at_each_port()
    .needs(&[Supervision, PlainCable]),
    Test::new(
        "drain",
        "a drain lasts while its port holds a packet, a refusal or a group request",
        tenants::drain::waits,
    )
    .at_each_port()
    .needs(&[Supervision, PlainCable]),
    Test::fresh(
        "eviction",
        "a tenant's ports are reassigned beside another's, and no packet or mapping is left",
        tenants::eviction::reassignment,
    )
    .needs(&[TwoTenants, PlainCable]),
    Test::fresh(
        "foreign-answer",
        "at a trunk that two tenants share, one's answer never joins the other's request",
        tenants::shared_home::foreign_answers,
    )
    .at_each_port()
    .needs(&[Groups, TwoTenants]),
    Test::fresh(
        "tenant-debts",
        "a member that owes one tenant an answer still serves another",
        tenants::shared_home::debts_by_tenant,
    )
    .at_each_port()
    .needs(&[Groups, TwoTenants, PlainCable]),
    Test::campaign(
        "failing-member",
        "on two switches, a silent, slow or stalled member fails no request of another tenant",
        two_switches::shared_trunk::failing_member,
    )
    .needs(&[TwoGroups, TwoTenants, TwoSwitches, PlainCable]),
    Test::campaign(
        "slow-endpoint",
        "on two switches, an endpoint that crawls is cut off, and the shared trunk is not",
        two_switches::shared_trunk::slow_endpoint,
    )
    .needs(&[TwoTenants, TwoSwitches, PlainCable]),
    Test::campaign(
        "litmus",
        "on two switches, what is ordered never reads stale data, and what is not does",
        two_switches::litmus::every_rule,
    )
    .needs(&[TwoSwitches, PlainCable]),
    Test::campaign(
        "isolation",
        "one tenant sends arbitrary bits, and another gets the same packets in the same cycles",
        tenants::isolation::campaign,
    )
    .needs(&[TwoTenants]),
    Test::fresh(
        "translation",
        "requests and copies reach pages of both sizes, or are returned for each kind of fault",
        translation::requests::of_every_kind,
    )
    .at_each_port()
    .needs(&[Translation, PlainCable]),
    Test::fresh(
        "tlb-hits",
        "as many pages as a TLB has entries miss once each, and then always hit",
        translation::hits::full_tlb,
    )
    .at_each_port()
    .needs(&[Translation, PlainCable]),
    Test::fresh(
        "tlb-miss",
        "a miss holds up only its own output's requests, and the walker serves ports in turn",
        translation::misses::block_only_their_output,
    )
    .needs(&[Translation, PlainCable]),
    Test::fresh(
        "invalidation",
        "no old mapping outlasts an invalidation, in whichever cycle of a miss that comes",
        translation::invalidation::at_any_moment,
    )
    .at_each_port()
    .needs(&[Translation, PlainCable]),
    Test::fresh(
        "endless-walk",
        "invalidations that keep coming leave a request translated, or at worst timed out",
        translation::storms::never_starve,
    )
    .at_each_port()
    .needs(&[Translation, PlainCable]),
    Test::campaign(
        "link-errors",
        "random traffic on cables with bit errors, bursts and lost words, up to the longest",
        links::noise::errors,
    )
    .needs(&[Links, PlainCable]),
    Test::new(
        "crc-strength",
        "errors of up to 5 bits and bursts of up to 32, which a weaker CRC misses, are caught",
        links::strength::sly_errors,
    )
    .at_each_port()
    .needs(&[Links, PlainCable]),
    Test::new(
        "error-rate",
        "a noisy link logs a fault by default, once in a window, and a quiet one none",
        links::error_rate::threshold,
    )
    .at_each_port()
    .needs(&[Links, PlainCable]),
    Test::campaign(
        "fec",
        "the same with FEC, which corrects most words and leaves the rest to replay",
        links::noise::with_fec,
    )
    .needs(&[Fec, PlainCable]),
    Test::campaign(
        "long-cable",
        "a lossy cable that holds more than the chip's buffers costs only time",
        links::noise::long_cable,
    )
    .at_each_port()
    .needs(&[Links, PlainCable]),
    Test::new(
        "sequence-wrap",
        "positions wrap among stale acknowledgements, stale credits and corrupt flits",
        links::framing::wrap,
    )
    .at_each_port()
    .needs(&[Links, PlainCable]),
    Test::new(
        "false-control",
        "data that imitates control words misleads no receiver that has lost its header",
        links::framing::imitation,
    )
    .at_each_port()
    .needs(&[Links, PlainCable]),
    Test::new(
        "failing-link",
        "a packet that is corrupt on every try takes its link down, and no other",
        links::outages::hopeless_packet,
    )
    .at_each_port()
    .needs(&[Links, PlainCable]),
    Test::new(
        "pulled-cable",
        "a cable is pulled in mid-packet and mid-reduction, the others go on, and it recovers",
        links::outages::pulled_cable,
    )
    .at_each_port()
    .needs(&[Links, PlainCable]),
    Test::new(
        "owed-answers",
        "no answer outlasts an outage: an endpoint drops it, and a link to a switch waits for it",
        links::debts::across_an_outage,
    )
    .at_each_port()
    .needs(&[Links, Groups, PlainCable]),
    Test::new(
        "withheld-credit",
        "a neighbour that gives no credit is cut off on time, and counts as stalls",
        links::laggards::withheld_credit,
    )
    .at_each_port()
    .needs(&[Links, PlainCable]),
    Test::campaign(
        "unacknowledged",
        "a drain and an invalidation wait for acknowledgements, and so does a stall",
        links::laggards::unacknowledged,
    )
    .at_each_port()
    .needs(&[Links, PlainCable]),
    Test::campaign("skips", "cycles without a word, rare or in runs, change nothing, with FEC or errors too", links::noise::skips).needs(&[Skips, PlainCable]),
Test::campaign(
        "upsets",
        "single errors in every part of every memory are corrected and counted under traffic",
        ecc::upsets::single_errors,
    ).at_each_port()
    .needs(&[Ecc, PlainCable]),
    Test::new(
        "error-counts",
        "an error in a flit or any bit of a table counts once, and each class's queues count theirs",
        ecc::counts::exact_counts,
    )
    .at_each_port()
    .needs(&[Ecc, PlainCable]),
    Test::new("record-errors", "so does one in each bit that is kept of a group request or a refusal, and two count as a failure", ecc::records::every_bit).at_each_port().needs(&[Ecc, PlainCable]),
    Test::fresh("tlb-errors", "one in each bit of each way of a TLB changes no hit, address or right", ecc::mappings::every_bit).at_each_port().needs(&[Ecc, Translation, PlainCable]),
    Test::fresh(
        "double-errors",
        "they poison, drop or deny, with an interrupt, and never misroute or admit",
        ecc::damage::double_errors,
    )
    .at_each_port()
    .needs(&[Ecc, PlainCable]),
    Test::fresh("flip-flop-alarms", "an alarm in any partition halts its port, and no other", ecc::alarms::in_each_partition).at_each_port().needs(&[Ecc, PlainCable]),
Test::new("self-test", "it passes on time, with the ports silent, and leaves them as a reset does", self_test::passes_and_leaves_nothing).needs(&[SelfTest, PlainCable]),
Test::new(
        "snapshot",
        "counts are taken on one edge and hold still, and each latency finds its bin",
        telemetry::snapshots,
    )
    .at_each_port()
    .needs(&[Telemetry, PlainCable]),
    Test::new(
        "wide-limits",
        "no time-out runs out early for want of a high bit",
        limits::wide_limits::never_run_out,
    )
    .at_each_port()
    .needs(&[TimeOuts, PlainCable]),
    Test::new(
        "long-waits",
        "time-outs of 2^20 cycles run out on time, and a link's limits with every bit set",
        limits::long_waits::run_out,
    )
    .long()
    .needs(&[TimeOuts, PlainCable]),
    Test::campaign(
        "high-counts",
        "the counters pass 2^16, and are read meanwhile",
        limits::high_counts::pass_16_bits,
    )
    .long()
    .needs(&[PlainCable]),
    Test::fresh(
        "busy-tables",
        "software reads and rewrites every table while packets look it up",
        tables::under_traffic,
    ),
    Test::campaign(
        "power-up",
        "the same traffic takes the same cycles, whatever the chip held at power-up",
        power_up::same_cycles,
    ),
    Test::campaign(
        "shrinking",
        "short generated scenarios; one that fails is shrunk to a few packets",
        shrinking::search,
    ),
    Test::sized(
        "random-traffic",
        "endpoints with memory send all kinds of packet on all ports, and check their reads",
        random_traffic::run,
    ),
];
