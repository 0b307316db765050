use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{DataType, boot, header};

use super::line_offset::LineOffset;
use super::records::{
    Addressing, Boot, Cycle, Era, Line, MEMBER_COUNT_BITS, MemberCount, OpeningOut, Request,
    SLOT_BITS, StampSize,
};
use super::settings::{Limit, Neighbour};
use crate::common::{Population, count_width};
use crate::fields::{BootFields, F16, MAX, PortNumber, StampField, StampFields, Tag, XOR};
use crate::management::{Access, PortSetTable, Reply, number};

const TAG_BITS: usize = header::TAG.width;
const LAP_BITS: usize = boot::FIRST_LAP.width;
const LAP_SHIFT: u64 = SLOT_BITS as u64;

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Step {
    Idle,
    LookingUp,
    Counting,
    Waiting,
}

/// Gives each group request, in order, its members, a slot and lines for its answers. That takes
/// four cycles if there is room. A request that the chip cannot serve gets a slot and no members.
#[derive(Default, LogicBlock, Simulate)]
pub struct Opener {
    pub clock: Signal<In, ClockReset>,
    pub number: Signal<In, PortNumber>,
    pub neighbour: Signal<In, Neighbour>,
    pub limit: Signal<In, Limit>,
    pub era: Signal<In, Era>,
    pub boot: Signal<In, Boot>,
    pub cycle: Signal<In, Cycle>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// A request waits. It stays until `opening.valid`.
    pub valid: Signal<In, Bit>,
    pub request: Signal<In, Request>,
    pub addressing: Signal<In, Addressing>,
    pub may_open: Signal<In, Bit>,
    pub opening: OpeningOut,
    /// The oldest request gives back its slot, and these lines.
    pub released: Signal<In, Bit>,
    pub released_reduction: Signal<In, Bit>,
    pub released_lines: Signal<In, MemberCount>,
    pub held: Signal<Out, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    groups: PortSetTable,
    population: Population,
    line_after: LineOffset,
    step: Reg<Step>,
    members: Reg<Word>,
    for_switch: Reg<Bit>,
    lines: Reg<MemberCount>,
    sequence: Reg<Tag>,
    first_line: Reg<Line>,
    free_lines: Reg<Word>,
    slots_held: Reg<Word>,
    reductions: Reg<Word>,
    unsupported: Signal<Local, Bit>,
    home_and_era: Signal<Local, StampField>,
    _ports: usize,
    _slots: usize,
    _slots_width: usize,
    _last_sequence: u64,
    _isolates: bool,
    _last_type: u64,
    _free_width: usize,
}

impl Opener {
    pub fn new(config: &Config, size: StampSize) -> Self {
        let (ports, lines) = (config.ports(), config.reduction_lines());
        Self {
            opening: OpeningOut { members: word(ports), ..OpeningOut::default() },
            groups: PortSetTable::new(config, number::GROUP, config.groups(), header::GROUP.width),
            population: Population::new(ports),
            line_after: LineOffset::new(lines),
            members: Reg::data(ports),
            for_switch: Reg::without_reset(false),
            lines: Reg::without_reset(MemberCount::default()),
            free_lines: Reg::new(Word::new(lines as u128, count_width(lines))),
            slots_held: Reg::zeroed(count_width(size.slots)),
            reductions: Reg::zeroed(count_width(size.slots)),
            held: word(count_width(size.slots)),
            _ports: ports,
            _slots: size.slots,
            _slots_width: count_width(size.slots),
            _last_sequence: size.last_sequence,
            _isolates: config.has(Feature::Isolation),
            _last_type: if config.fp8() { DataType::E5m2 } else { DataType::F64 }.code(),
            _free_width: count_width(lines),
            ..Self::default()
        }
    }
}

/// Admits group requests. Slots and lines are both rings, since requests end in their order.
#[exportable]
impl Logic for Opener {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, members, for_switch, lines, sequence, first_line);
        dff_setup!(self, clock, free_lines, slots_held, reductions);
        clock!(self, clock, groups);
        self.groups.upset.next = self.upset.val();
        self.health.next = self.groups.health.val();
        self.groups.access.next = self.access.val();
        self.reply.next = self.groups.reply.val();
        self.groups.lookup.next = (self.step.q.val() == Step::Idle) & self.valid.val();
        self.groups.index.next = self.addressing.val().group.into();
        self.population.bits.next = self.members.q.val();
        self.unsupported.next = self.request.val().is_reduction
            & ((self.request.val().data_type > self._last_type)
                | (self.request.val().operation > XOR)
                | ((self.request.val().operation > MAX) & (self.request.val().data_type >= F16)));

        self.opening.valid.next = (self.step.q.val() == Step::Waiting)
            & self.may_open.val()
            & (self.slots_held.q.val() < self._slots)
            & (bit_cast_to(self.lines.q.val(), self._free_width) <= self.free_lines.q.val())
            & (!self.request.val().is_reduction
                | !self.limit.val().any()
                | (self.reductions.q.val() < bit_cast_to(self.limit.val(), self._slots_width)));
        match self.step.q.val() {
            Step::Idle => {
                if self.valid.val() {
                    self.step.d.next = Step::LookingUp;
                }
            }
            Step::LookingUp => {
                self.step.d.next = Step::Counting;
                self.for_switch.d.next =
                    self.neighbour.val().valid & self.neighbour.val().is_switch;
                self.members.d.next = self.groups.ports.val();
                if self.unsupported.val() {
                    self.members.d.next = bit_cast_to(0, self._ports);
                } else if self.for_switch.d.next {
                    self.members.d.next = self
                        .groups
                        .ports
                        .val()
                        .replace_bit(self.neighbour.val().member.index(), false);
                }
            }
            Step::Counting => {
                self.step.d.next = Step::Waiting;
                self.lines.d.next = 0.into();
                if self.request.val().is_reduction {
                    self.lines.d.next =
                        self.population.count.val().get_bits::<MEMBER_COUNT_BITS>(0);
                }
            }
            Step::Waiting => {
                if self.opening.valid.val() {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        self.home_and_era.next = 0.into();
        self.home_and_era.next.set_value_home(self.number.val());
        self.home_and_era
            .next
            .set_value_era(self.era.val() + self.boot.val().get_value_first_era());
        self.home_and_era.next.set_value_odd_boot(self.boot.val().get_value_odd());
        self.opening.stamp.next.high = self.home_and_era.val();
        self.opening.stamp.next.sequence = self.sequence.q.val()
            + (bit_cast::<TAG_BITS, LAP_BITS>(self.boot.val().get_value_first_lap()) << LAP_SHIFT);
        self.opening.request.next = self.request.val();
        self.opening.addressing.next = self.addressing.val();
        self.opening.members.next = self.members.q.val();
        self.opening.booking.next.first_line = self.first_line.q.val();
        self.opening.booking.next.lines = self.lines.q.val();
        self.opening.booking.next.era = self.era.val();
        self.opening.booking.next.cycle = self.cycle.val();
        self.opening.booking.next.tenant = 0.into();
        if self._isolates {
            self.opening.booking.next.tenant = self.addressing.val().tenant;
        }
        self.opening.booking.next.unsupported = self.unsupported.val();
        self.opening.booking.next.for_switch = self.for_switch.q.val();

        self.line_after.first.next = self.first_line.q.val();
        self.line_after.offset.next = self.lines.q.val();
        if self.opening.valid.val() {
            self.sequence.d.next = (self.sequence.q.val() + 1) & self._last_sequence;
            self.first_line.d.next = self.line_after.line.val();
            self.free_lines.d.next =
                self.free_lines.q.val() - bit_cast_to(self.lines.q.val(), self._free_width);
        }
        self.held.next = self.slots_held.q.val();
        self.slots_held.d.next = self.slots_held.q.val() + self.opening.valid.val();
        self.reductions.d.next =
            self.reductions.q.val() + (self.opening.valid.val() & self.request.val().is_reduction);
        if self.released.val() {
            self.free_lines.d.next =
                self.free_lines.d.next + bit_cast_to(self.released_lines.val(), self._free_width);
            self.slots_held.d.next = self.slots_held.d.next - 1;
            self.reductions.d.next = self.reductions.d.next - self.released_reduction.val();
        }
    }
}
