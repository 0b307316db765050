use super::injector::Injector;
use super::pointer_code::PointerCode;
use super::store::Store;
use crate::prelude::*;

/// A [`Ram`] that may have ECC, whose word is corrected in time to be the address of the next read. One
/// that cannot be corrected is junk.
#[derive(Default, LogicBlock, Simulate)]
pub struct PointerRam {
    pub clock: Signal<In, ClockReset>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub write_data: Signal<In, Word>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    pub read_data: Signal<Out, Word>,
    /// `read_data` counts in this cycle. A word that was never written is junk, and not an error.
    pub in_use: Signal<In, Bit>,
    pub upset: Signal<In, Upset>,
    /// Reports each use in the cycle after it.
    pub health: Signal<Out, Health>,
    store: Store,
    code: Option<PointerCode>,
    injector: Option<Injector>,
    syndrome: Option<DataReg<Word>>,
    was_used: Reg<Bit>,
    _memory: u64,
    _part: u64,
}

impl PointerRam {
    pub fn new(depth: usize, width: usize, protection: Protection) -> Self {
        let code = protection.is_on().then(|| PointerCode::new(width));
        let stored = code.as_ref().map_or(width, |code| code.stored.width());
        Self {
            write_address: word(Word::index_width(depth)),
            write_data: word(width),
            read_address: word(Word::index_width(depth)),
            read_data: word(width),
            store: Store::new(depth, stored, protection),
            injector: code.is_some().then(|| Injector::new(stored)),
            syndrome: code.is_some().then(|| DataReg::data(stored - width)),
            code,
            _memory: protection.memory.map_or(0, Memory::code),
            _part: protection.part,
            ..Self::default()
        }
    }
}

#[exportable]
impl PointerRam {
    pub fn write_if(&mut self, condition: Bit, address: Word, data: Word) {
        self.write.next = condition;
        self.write_address.next = address;
        self.write_data.next = data;
    }
}

#[exportable(inline)]
impl Logic for PointerRam {
    fn update(&mut self) {
        share!(write, write_address, read, read_address => store);
        share!(write, upset, health => injector);
        if let (Some(code), Some(injector), Some(syndrome)) =
            (&mut self.code, &mut self.injector, &mut self.syndrome)
        {
            injector.memory.next = self._memory.into();
            injector.part.next = self._part.into();
            code.write_data.next = self.write_data.val();
            self.store.write_data.next = code.coded.val() ^ injector.errors.val();

            code.stored.next = self.store.read_data.val();
            self.read_data.next = code.read_data.val();
            syndrome.d.next = code.stored_syndrome.val();
            self.was_used.d.next = self.in_use.val();

            code.syndrome.next = syndrome.q.val();
            syndrome.matters_if(self.was_used.q.val());
            let outcome = bits::<HEALTH_BITS>(CORRECTED).only_if(code.corrected.val())
                | bits::<HEALTH_BITS>(FAILED).only_if(code.failed.val());
            self.health.next |= outcome.only_if(self.was_used.q.val());
        } else {
            self.store.write_data.next = self.write_data.val();
            self.read_data.next = self.store.read_data.val();
        }

        self.health.next |= self.store.health.val();
    }
}
