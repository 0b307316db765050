use super::stall_timer::StallTimer;
use crate::prelude::*;
use crate::registers::Setting;

// A port's streams, as the bits of a set.
pub const REQ_IN: usize = 0;
pub const RSP_IN: usize = 1;
pub const REQ_OUT: usize = 2;
pub const RSP_OUT: usize = 3;
const STREAMS: usize = 4;

/// What a port's neighbour does with each stream in this cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Conduct {
    pub stalls: Bits<STREAMS>,
    /// Those stalls for which the chip may be to blame.
    pub excuses: Bits<STREAMS>,
    pub moves: Bits<STREAMS>,
}

/// Whether a port is cut off, by software, by a stall, or for good by an error that halts a part of it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Connection {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub is_trunk: Signal<In, Bit>,
    pub conduct: Signal<In, Conduct>,
    pub halted: Signal<In, Bit>,
    pub cut_off: Signal<Out, Bit>,
    /// A stall cuts the port off at the next edge.
    pub timed_out: Signal<Out, Bit>,
    /// Software says that the neighbour of a port which is cut off has been reset.
    pub connects: Signal<Out, Bit>,
    setting: Setting,
    is_set: Reg<Bit>,
    timers: Vec<StallTimer>,
    is_cut_off: Reg<Bit>,
    /// No input of a link stalls.
    _first_timed: usize,
    _isolates: bool,
}

impl Connection {
    pub fn new(config: &Config) -> Self {
        let first_timed = if config.has(Feature::Links) { REQ_OUT } else { REQ_IN };
        Self {
            setting: Setting::new(config, number::STALL_TIMEOUT),
            timers: many(STREAMS - first_timed, StallTimer::new),
            _first_timed: first_timed,
            _isolates: config.has(Feature::Isolation),
            ..Self::default()
        }
    }
}

/// Cuts a port off. Each stream has a timer of its own, so that stalls in turn do not add up.
#[exportable]
impl Logic for Connection {
    fn update(&mut self) {
        share!(access => setting);
        let access = self.access.val();
        let conduct = self.conduct.val();
        self.cut_off.next = self.is_cut_off.q.val();
        self.is_set.d.next |= access.writes(number::STALL_TIMEOUT);
        let limit = self.setting.value.val().only_if(!self.is_trunk.val() | self.is_set.q.val());
        self.reply.next =
            (bit_cast::<33, 32>(limit) | DONE).only_if((self.setting.reply.val() & DONE).any());

        share!(cut_off, limit = limit => timers);
        for (at, timer) in self.timers.iter_mut().enumerate() {
            let stream = self._first_timed + at;
            timer.faces_endpoint.next = self._isolates && !self.is_trunk.val();
            timer.stalled.next = conduct.stalls.get_bit(stream);
            timer.excused.next = conduct.excuses.get_bit(stream);
            timer.relieved.next = stream == REQ_OUT && conduct.moves.get_bit(RSP_IN);
            timer.is_busy.next = conduct.moves.replace_bit(stream, false).any();
        }
        self.timed_out.next = gather!(timers.expired);

        let is_commanded = access.writes(number::CONTROL);
        self.connects.next = is_commanded & self.cut_off.val() & access.data.connect().any();
        if self.timed_out.val() | self.halted.val() {
            self.is_cut_off.d.next = true;
        } else if is_commanded {
            self.is_cut_off.d.next =
                access.data.cut_off().any() | (self.cut_off.val() & !self.connects.val());
        }
    }
}
