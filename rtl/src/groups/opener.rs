use flitforge_spec::packet::{DataType, boot};

use super::line_offset::LineOffset;
use super::records::{
    Addressing, Booking, Boot, Cycle, Era, Line, MEMBER_COUNT_BITS, MemberCount, Neighbour,
    OpeningOut, Request, SLOT_BITS, StampSize,
};
use super::settings::Limit;
use crate::common::Population;
use crate::prelude::*;
use crate::registers::ManagedTable;

const TAG_BITS: usize = header::TAG.width;
const LAP_BITS: usize = boot::FIRST_LAP.width;
const LAP_SHIFT: u64 = SLOT_BITS as u64;

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Step {
    Idle,
    Reading,
    LookingUp,
    Counting,
    Summing,
    Waiting,
    Rationing,
}

/// Gives each group request, in order, its members, a slot and lines for its answers. That takes
/// six cycles if there is room. A request that the chip cannot serve gets a slot and no members.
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
    /// A request waits. It stays until `opening.is_booked`.
    pub valid: Signal<In, Bit>,
    pub request: Signal<In, Request>,
    pub addressing: Signal<In, Addressing>,
    pub may_open: Signal<In, Bit>,
    pub opening: OpeningOut,
    /// While a request is rationed: there is a line; one of its members takes it; and that is the last.
    pub has_line: Signal<Out, Bit>,
    pub gives_line: Signal<In, Bit>,
    pub gives_last: Signal<Out, Bit>,
    /// The oldest request gives back its slot.
    pub released: Signal<In, Bit>,
    pub released_reduction: Signal<In, Bit>,
    pub freed_lines: Signal<In, MemberCount>,
    pub held: Signal<Out, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    groups: ManagedTable<Word>,
    population: Population,
    line_after: LineOffset,
    step: Reg<Step>,
    members: DataReg<Word>,
    for_switch: DataReg<Bit>,
    is_reduction: DataReg<Bit>,
    unsupported: DataReg<Bit>,
    lines: DataReg<MemberCount>,
    /// Of a request that is rationed: the lines that it lacks, and its stamp's era.
    lacking: DataReg<MemberCount>,
    stamped_era: DataReg<Era>,
    sequence: Reg<Tag>,
    first_line: Reg<Line>,
    free_lines: Reg<Word>,
    slots_held: Reg<Word>,
    reductions: Reg<Word>,
    _slots: usize,
    _last_sequence: u64,
    _isolates: bool,
    _last_type: u64,
}

impl Opener {
    pub fn new(config: &Config, size: StampSize) -> Self {
        let (ports, lines) = (config.ports(), config.reduction_lines());
        Self {
            opening: OpeningOut::new(ports),
            groups: ManagedTable::of_sets(
                config,
                number::GROUP,
                config.groups(),
                header::GROUP.width,
            ),
            population: Population::new(ports),
            line_after: LineOffset::new(lines),
            members: DataReg::data(ports),
            free_lines: Reg::new(Word::new(lines as u128, count_width(lines))),
            slots_held: Reg::zeroed(count_width(size.slots)),
            reductions: Reg::zeroed(count_width(size.slots)),
            held: word(count_width(size.slots)),
            _slots: size.slots,
            _last_sequence: size.last_sequence,
            _isolates: config.has(Feature::Isolation),
            _last_type: if config.fp8() { DataType::E5m2 } else { DataType::F64 }.code(),
            ..Self::default()
        }
    }
}

/// Admits group requests. Slots and lines are both rings, since requests end in their order.
#[exportable]
impl Logic for Opener {
    fn update(&mut self) {
        share!(access, reply, upset, health => groups);
        let step = self.step.q.val();
        let request = self.request.val();
        let lines = bit_cast_to(self.lines.q.val(), self.free_lines.width());
        self.groups.look_up_if(
            (step == Step::Idle) & self.valid.val(),
            self.addressing.val().group.into(),
        );
        self.population.bits.next = self.members.q.val();
        self.population.in_use.next = step == Step::Summing;
        let is_reduction = self.is_reduction.q.val();
        let free_lines = self.free_lines.q.val();
        let limit = bit_cast_to(self.limit.val(), self.held.width());
        let is_within_limit =
            !is_reduction | !self.limit.val().any() | (self.reductions.q.val() < limit);
        let has_slot = self.slots_held.q.val() < self._slots;
        let opens = (step == Step::Waiting) & self.may_open.val() & has_slot & is_within_limit;
        let fits = lines <= free_lines;
        self.has_line.next = free_lines.any();
        self.gives_last.next = self.gives_line.val() & (self.lacking.q.val() == 1);
        let is_booked = (opens & fits) | self.gives_last.val();

        match step {
            Step::Idle => {
                if self.valid.val() {
                    self.step.d.next = Step::Reading;
                }
            }
            Step::Reading => {
                self.step.d.next = Step::LookingUp;
                self.is_reduction.d.next = request.is_reduction;
                self.unsupported.d.next = request.is_reduction
                    & ((request.data_type > self._last_type)
                        | (request.operation > XOR)
                        | ((request.operation > MAX) & (request.data_type >= F16)));
            }
            Step::LookingUp => {
                let neighbour = self.neighbour.val();
                let group = self.groups.entry.val();
                let others = group.replace_bit(neighbour.member.index(), false);
                self.step.d.next = Step::Counting;
                self.for_switch.d.next = neighbour.valid & neighbour.is_switch;
                self.members.d.next = (if self.for_switch.d.next { others } else { group })
                    .only_if(!self.unsupported.q.val());
            }
            Step::Counting => self.step.d.next = Step::Summing,
            Step::Summing => {
                self.step.d.next = Step::Waiting;
                let members = self.population.count.val().get_bits::<MEMBER_COUNT_BITS>(0);
                self.lines.d.next = members.only_if(is_reduction);
            }
            Step::Waiting => {
                self.lacking.d.next = self.lines.q.val();
                self.stamped_era.d.next = self.era.val();
                if opens {
                    self.step.d.next = if fits { Step::Idle } else { Step::Rationing };
                }
            }
            _ => {
                if self.gives_line.val() {
                    self.lacking.d.next -= 1;
                }
                if self.gives_last.val() {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        let boot = self.boot.val();
        let mut high = StampField::default();
        high.set_home(self.number.val());
        high.set_era(self.era.val() + boot.first_era());
        high.set_odd_boot(boot.odd());
        let first_sequence = bit_cast::<TAG_BITS, LAP_BITS>(boot.first_lap()) << LAP_SHIFT;
        self.opening.valid.next = opens;
        self.opening.is_rationed.next = !fits;
        self.opening.is_booked.next = is_booked;
        self.opening.stamp.next = Stamp { sequence: self.sequence.q.val() + first_sequence, high };
        self.opening.request.next = request;
        self.opening.addressing.next = self.addressing.val();
        self.opening.members.next = self.members.q.val();
        self.opening.booking.next = Booking {
            first_line: self.first_line.q.val(),
            lines: self.lines.q.val(),
            era: self.stamped_era.d.next,
            cycle: self.cycle.val(),
            tenant: self.addressing.val().tenant.only_if(self._isolates),
            unsupported: self.unsupported.q.val(),
            for_switch: self.for_switch.q.val(),
        };

        self.line_after.first.next = self.first_line.q.val();
        self.line_after.offset.next = self.lines.q.val();
        if opens {
            self.sequence.d.next = (self.sequence.q.val() + 1) & self._last_sequence;
        }
        let with_freed = free_lines + bit_cast_to(self.freed_lines.val(), self.free_lines.width());
        self.free_lines.d.next = with_freed;
        if self.gives_line.val() {
            self.free_lines.d.next = with_freed - 1;
        } else if is_booked {
            self.free_lines.d.next = with_freed - lines;
        }
        if is_booked {
            self.first_line.d.next = self.line_after.line.val();
        }

        let released = self.released.val();
        self.held.next = self.slots_held.q.val();
        if opens & !released {
            self.slots_held.d.next += 1;
        } else if released & !opens {
            self.slots_held.d.next -= 1;
        }
        let begins_reduction = opens & is_reduction;
        let ends_reduction = released & self.released_reduction.val();
        if begins_reduction & !ends_reduction {
            self.reductions.d.next += 1;
        } else if ends_reduction & !begins_reduction {
            self.reductions.d.next -= 1;
        }

        let has_kind = (step != Step::Idle) & (step != Step::Reading);
        self.is_reduction.matters_if(has_kind);
        self.unsupported.matters_if(has_kind);
        self.members.matters_if(has_kind & (step != Step::LookingUp));
        self.for_switch.matters_if(has_kind & (step != Step::LookingUp));
        self.lines.matters_if((step == Step::Waiting) | (step == Step::Rationing));
        self.lacking.matters_if(step == Step::Rationing);
        self.stamped_era.matters_if(step == Step::Rationing);
    }
}
