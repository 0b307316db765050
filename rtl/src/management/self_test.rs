use flitforge_spec::self_test::{BACKGROUNDS, ELEMENTS, SETTLING, words};

use crate::memory::March;
use crate::prelude::*;

/// The elements that go from the last address down.
const DESCENDING: u64 = 0b01_1000;

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Phase {
    Idle,
    /// The reset is on its way to all partitions.
    Entering,
    Marching,
    /// Their findings are on their way here.
    Leaving,
}

/// Runs March C− on all RAMs at once, with each background in turn, while it holds their partitions in reset.
#[derive(Default, LogicBlock, Simulate)]
pub struct SelfTest {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub has_defect: Signal<In, Bit>,
    pub is_running: Signal<Out, Bit>,
    /// From a register. The partitions are to be in reset while it is `active`.
    pub march: Signal<Out, March>,

    phase: Reg<Phase>,
    has_ended: Reg<Bit>,
    waited: Reg<Bits<{ clog2(SETTLING) }>>,
    background: Reg<Bits<{ BACKGROUNDS - 1 }>>,
    element: Reg<Bits<{ clog2(ELEMENTS) }>>,
    visited: Reg<Word>,
    /// The word has been read, and is written next.
    has_read: Reg<Bit>,
    bus: Reg<March>,
    _last_word: usize,
}

impl SelfTest {
    pub fn new(config: &Config) -> Self {
        let words = words(config);
        Self {
            visited: Reg::zeroed(Word::index_width(words)),
            _last_word: words - 1,
            ..Self::default()
        }
    }
}

/// Each element reads a word and writes its inverse: the background in the even ones, of which the first
/// checks nothing.
#[exportable]
impl Logic for SelfTest {
    fn update(&mut self) {
        let access = self.access.val();
        let phase = self.phase.q.val();
        let background = self.background.q.val();
        let element = self.element.q.val();
        let visited = self.visited.q.val();
        let marches = phase == Phase::Marching;
        let writes = marches & self.has_read.q.val();
        let ends_element = writes & (visited == self._last_word);
        let ends_background = ends_element & (element.index() == ELEMENTS - 1);
        let ends = ends_background & background.get_bit(BACKGROUNDS - 2);

        self.has_read.d.next = marches & !writes;
        self.visited.d.next = (visited + writes).only_if(!ends_element);
        self.element.d.next = (element + ends_element).only_if(!ends_background);
        if ends_background {
            self.background.d.next = (background << 1).replace_bit(0, !background.any());
        }
        self.waited.d.next += (phase == Phase::Entering) | (phase == Phase::Leaving);
        if (phase == Phase::Idle)
            & access.writes(number::SELF_TEST)
            & access.data.test_start().any()
        {
            self.phase.d.next = Phase::Entering;
            self.has_ended.d.next = false;
        } else if ends {
            self.phase.d.next = Phase::Leaving;
            self.has_ended.d.next = true;
        } else if self.waited.q.val().all() {
            self.phase.d.next =
                if phase == Phase::Entering { Phase::Marching } else { Phase::Idle };
        }

        let descends =
            bits::<{ ELEMENTS.next_power_of_two() }>(DESCENDING).get_bit(element.index());
        let address = if descends {
            bit_cast_to(self._last_word, self.visited.width()) - visited
        } else {
            visited
        };
        self.bus.d.next = March {
            address: address.get_bits::<16>(0),
            background,
            inverted: element.get_bit(0),
            read: marches & !writes,
            write: writes,
            checks: writes & element.any(),
            active: marches | (phase == Phase::Entering),
            clears: phase == Phase::Entering,
            reports: self.has_ended.q.val(),
        };
        self.march.next = self.bus.q.val();

        self.is_running.next = phase != Phase::Idle;
        let has_verdict = self.has_ended.q.val() & !self.is_running.val();
        let mut status = bits::<32>(0);
        status.set_test_running(self.is_running.val().into());
        status.set_test_passed((has_verdict & !self.has_defect.val()).into());
        status.set_test_failed((has_verdict & self.has_defect.val()).into());
        self.reply.next = access.reply(number::SELF_TEST_STATUS, status.into());
    }
}
