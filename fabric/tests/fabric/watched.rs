//! Lets a test look at the fabric after every register write.

use std::io;
use std::ops::Range;

use flitforge_fabric::{GoldenFabric, Hardware};
use flitforge_spec::registers::{BusError, RegisterBus};

pub struct Watched<'a, F>(pub &'a mut GoldenFabric, pub F);

struct WatchedBus<'w, 'a, F>(&'w mut Watched<'a, F>, usize);

impl<F: FnMut(&mut GoldenFabric) -> Result<(), BusError>> Hardware for Watched<'_, F> {
    fn bus(&mut self, switch: usize) -> impl RegisterBus {
        WatchedBus(self, switch)
    }

    fn store(&mut self, address: u64, entry: u64) {
        self.0.store(address, entry);
    }

    fn clear(&mut self, gpu: usize, memory: Range<u64>) -> io::Result<()> {
        self.0.clear(gpu, memory)
    }
}

impl<F: FnMut(&mut GoldenFabric) -> Result<(), BusError>> RegisterBus for WatchedBus<'_, '_, F> {
    fn read(&mut self, address: u32) -> Result<u32, BusError> {
        self.0.0.bus(self.1).read(address)
    }

    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError> {
        let Watched(fabric, watch) = &mut *self.0;
        fabric.bus(self.1).write(address, value)?;
        watch(fabric)
    }
}
