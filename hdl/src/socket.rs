//! A top block's pins, as the packed ports that its Verilog has.

use bitvec::view::BitView;
use rust_hdl::core::prelude::{Atom, AtomKind, Block, Probe};

use crate::lower::{SignalInfo, SignalType};
use crate::netlist::{Path, pack};
use crate::{ClockReset, Pin, Pins, Port, PortDirection, Unsettled, Word};

/// Holds a top block, and shows its pins as the ports of its exported module.
pub struct Socket<B> {
    block: B,
    ports: Vec<Port>,
    /// Each pin's signal ID and place, in the order of the fields. The clock has no place.
    pins: Vec<(usize, Option<Place>)>,
    has_run: bool,
}

#[derive(Clone, Copy)]
struct Place {
    port: usize,
    offset: usize,
    width: usize,
}

impl<B: Block + Pins> Socket<B> {
    /// Plugs the block in.
    ///
    /// # Panics
    ///
    /// If one of the block's ports is a private field, which [`Pins`] cannot reach.
    pub fn new(block: B) -> Self {
        let mut top = TopPorts::default();
        block.accept("", &mut top);
        let mut pins: Vec<_> = top.signals.iter().map(|&(id, _)| (id, None)).collect();
        let signals = top.signals.iter().map(|(_, signal)| signal).enumerate();
        let signals = signals.filter(|(_, signal)| signal.of_type != SignalType::Clock);

        let mut ports = Vec::new();
        for (name, elements) in pack(signals.map(|(pin, signal)| (&signal.path, (pin, signal)))) {
            let mut offset = 0;
            for &(pin, &SignalInfo { width, .. }) in &elements {
                pins[pin].1 = Some(Place { port: ports.len(), offset, width });
                offset += width;
            }
            let direction =
                if elements[0].1.is_input() { PortDirection::Input } else { PortDirection::Output };
            ports.push(Port { name, direction, width: offset });
        }
        let mut socket = Self { block, ports, pins, has_run: false };
        let mut reached = 0;
        socket.visit(|_, _| reached += 1);
        assert_eq!(reached, socket.pins.len(), "every port of a top block must be a visible field");
        socket
    }

    /// The ports, without `clk` and `rst`.
    pub fn ports(&self) -> &[Port] {
        &self.ports
    }

    /// The block, to simulate or to probe.
    pub fn block(&mut self) -> &mut B {
        &mut self.block
    }

    /// Sets the clock, and each input from its entry of `values`: 32-bit words, lowest first.
    pub fn drive(&mut self, clock: ClockReset, values: &[Vec<u32>]) {
        self.visit(|pin, place| match place {
            None => pin.drive(clock.to_bits()),
            Some(Place { port, offset, width }) if pin.kind() == AtomKind::InputParameter => {
                pin.drive(Word::load(&values[port].view_bits()[offset..][..width]));
            }
            Some(_) => {}
        });
    }

    /// Runs the block until its signals have followed what was driven.
    pub fn settle(&mut self) -> Result<(), Unsettled> {
        self.block.settle(!std::mem::replace(&mut self.has_run, true)).map(drop)
    }

    /// Copies each output to its entry of `values`.
    pub fn sample(&mut self, values: &mut [Vec<u32>]) {
        self.visit(|pin, place| {
            if let (Some(Place { port, offset, width }), AtomKind::OutputParameter) =
                (place, pin.kind())
            {
                pin.sample().store(&mut values[port].view_bits_mut()[offset..][..width]);
            }
        });
    }

    fn visit(&mut self, mut visit: impl FnMut(&mut dyn Pin, Option<Place>)) {
        let mut expected = self.pins.iter().peekable();
        self.block.visit_pins(&mut |pin| {
            if let Some(&(_, place)) = expected.next_if(|(id, _)| *id == pin.id()) {
                visit(pin, place);
            }
        });
    }
}

/// Collects the port signals of the outermost block, with their IDs.
#[derive(Default)]
struct TopPorts {
    depth: usize,
    bundles: Vec<Path>,
    signals: Vec<(usize, SignalInfo)>,
}

impl TopPorts {
    fn path_of(&self, field: &str) -> Path {
        self.bundles.last().cloned().unwrap_or_default().join(field)
    }
}

impl Probe for TopPorts {
    fn visit_start_scope(&mut self, _: &str, _: &dyn Block) {
        self.depth += 1;
    }

    fn visit_start_namespace(&mut self, name: &str, _: &dyn Block) {
        self.bundles.push(self.path_of(name));
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        if self.depth == 1 && atom.kind().is_parameter() {
            self.signals.push((atom.id(), SignalInfo::new(self.path_of(name), atom)));
        }
    }

    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        self.bundles.pop();
    }

    fn visit_end_scope(&mut self, _: &str, _: &dyn Block) {
        self.depth -= 1;
    }
}
