//! An endless buffer behind the outputs of one class, which edits whole packets.

use std::collections::VecDeque;

use flitforge_spec::packet::Class;
use flitforge_testbench::pins::{Beat, load_flit, store_flit};

use super::saboteur::{Sabotage, Wires};

pub type Flits = Vec<Beat>;

/// Passes each packet to `edit`, with its port and its number among all, and sends on what comes
/// back.
#[derive(Clone)]
pub struct Relay<F> {
    class: Class,
    edit: F,
    count: usize,
    arriving: [Flits; 3],
    leaving: [VecDeque<Beat>; 3],
}

/// A relay of requests.
pub fn relay<F: FnMut(usize, usize, Flits) -> Vec<(usize, Flits)>>(edit: F) -> Relay<F> {
    relay_of(Class::Request, edit)
}

pub fn relay_of<F: FnMut(usize, usize, Flits) -> Vec<(usize, Flits)>>(
    class: Class,
    edit: F,
) -> Relay<F> {
    Relay { class, edit, count: 0, arriving: Default::default(), leaving: Default::default() }
}

/// Edits only the request of this number.
pub fn once(
    number: usize,
    edit: impl Fn(usize, Flits) -> Vec<(usize, Flits)> + Clone + Send + Sync,
) -> impl Sabotage + Clone {
    relay(move |port, n, flits| if n == number { edit(port, flits) } else { vec![(port, flits)] })
}

impl<F: FnMut(usize, usize, Flits) -> Vec<(usize, Flits)> + Send + Sync> Sabotage for Relay<F> {
    fn before(&mut self, wires: &mut Wires) {
        wires.set(wires.pins.output(self.class).ready, 0b111);
    }

    fn after(&mut self, wires: &mut Wires) {
        let pins = wires.pins.output(self.class);
        if wires.reset {
            (self.arriving, self.leaving) = Default::default();
            return;
        }
        for port in 0..self.leaving.len() {
            let data = load_flit(&wires.values[pins.data], port);
            let (last, user) = (wires.bit(pins.last, port), wires.bit(pins.user, port));
            if wires.bit(pins.valid, port) {
                self.arriving[port].push(Beat { data, last, user });
                if last {
                    let flits = std::mem::take(&mut self.arriving[port]);
                    for (port, flits) in (self.edit)(port, self.count, flits) {
                        self.leaving[port].extend(flits);
                    }
                    self.count += 1;
                }
            }
            wires.set_bit(pins.valid, port, !self.leaving[port].is_empty());
            if let Some(&Beat { data, last, user }) = self.leaving[port].front() {
                store_flit(&mut wires.values[pins.data], port, data);
                wires.set_bit(pins.last, port, last);
                wires.set_bit(pins.user, port, user);
                if wires.bit(pins.ready, port) {
                    self.leaving[port].pop_front();
                }
            }
        }
    }
}
