//! The stall time-outs of a chip's streams, which follow exactly from its pins.

use flitforge_spec::packet::Class;
use flitforge_spec::registers::fields::TRUNK;
use flitforge_spec::registers::{EXCUSED_FLITS, IDENTITY, STALL_TIMEOUT};

use super::Bench;
use super::stall_timers::{Count, Stalls, Timers};
use crate::pins::{has_bit, set_bits};
use crate::verdict::Checked;

impl Bench<'_> {
    pub(super) fn read_stall_settings(&mut self) {
        let setting = |port, register| self.scoreboard.setting(port, register);
        let is_access = |&port: &usize| {
            setting(port, &IDENTITY).is_some_and(|identity| TRUNK.get(identity.into()) == 0)
        };
        let ports = 0..self.ports();
        self.stalls.access_ports = ports.clone().filter(is_access).map(|port| 1 << port).sum();
        self.stalls.limits = ports.map(|port| setting(port, &STALL_TIMEOUT).unwrap_or(0)).collect();
    }

    /// Counts this cycle's stalls, and cuts off the ports whose time has run out.
    pub(super) fn time_stalls(&mut self) -> Checked {
        let (mut stalled, mut moving, mut blocked) = ([0; 4], [0; 4], [0; 2]);
        for class in Class::ALL {
            let (input, output) = (self.pins.input(class), self.pins.output(class));
            let (sources, class) = (self.sources.class(class), class as usize);
            let [valid, ready, last, offered, taken] =
                [input.valid, input.ready, input.last, output.valid, output.ready]
                    .map(|pin| self.pin(pin));
            stalled[2 + class] = offered & !taken & !self.connections.cut_off();
            let (begun, overlong) =
                (&mut self.stalls.begun[class], &mut self.stalls.overlong[class]);
            (stalled[class], blocked[class]) = (*begun & (!valid | *overlong), valid & !ready);
            moving[class] = valid & ready;
            moving[2 + class] = offered & taken;
            *begun = *begun & !(valid & ready) | valid & ready & !last;
            *overlong = set_bits(*begun)
                .filter(|&port| sources[port].is_overlong())
                .map(|port| 1 << port)
                .sum();
        }
        let excused = [0, 0, blocked[Class::Response as usize], 0];
        let Stalls { limits, access_ports, timers, .. } = &mut self.stalls;
        let (responding, mut expired) = (moving[Class::Response as usize] & *access_ports, 0u128);
        for (stream, Timers { running, counts }) in timers.iter_mut().enumerate() {
            let others = moving.iter().enumerate().filter(|&(other, _)| other != stream);
            let busy = others.fold(0, |ports, (_, moves)| ports | moves) & *access_ports;
            counts.resize(limits.len(), Count::default());
            for port in set_bits(*running | stalled[stream]) {
                let count = &mut counts[port];
                if !has_bit(stalled[stream], port) {
                    count.take_break(has_bit(*access_ports, port));
                } else {
                    let is_excused =
                        has_bit(excused[stream], port) && count.responses < EXCUSED_FLITS;
                    if !is_excused && count.stall(has_bit(busy, port)) {
                        expired |= u128::from((1..=count.cycles).contains(&limits[port])) << port;
                    }
                    count.responses += usize::from(has_bit(responding, port));
                }
                *running = *running & !(1 << port) | u128::from(*count != Count::default()) << port;
            }
        }
        set_bits(expired).try_for_each(|port| {
            self.scoreboard.log_stall(port, self.cycle..=self.cycle);
            self.cut_off(port)
        })
    }
}
