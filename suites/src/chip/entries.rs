//! Every entry of every table, at each port that is tried: by software, and by the packets of each class.

use flitforge_models::{Identity, program_identity, program_partition, program_tenant};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::fields::{COUNT, VALID};
use flitforge_spec::registers::{PORT_LIST, ROUTE, Window};
use flitforge_testbench::stimulus::packets;
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

use super::access::tables_in;

pub fn hold_their_own(bench: &mut Bench, random: &mut Random) -> Checked {
    for table in tables_in(bench.config) {
        let values =
            Vec::from_iter((0..table.entries(bench.config)).map(|_| random.random::<u32>()));
        // All are written before any is read, and the last word of a set first.
        for (index, &value) in values.iter().enumerate().rev() {
            bench.write_entry(Window::AllPorts, table, index, value)?;
        }
        for port in bench.tried_ports() {
            (0..values.len()).try_for_each(|index| {
                bench.read_entry(Window::Port(port as u8), table, index).map(drop)
            })?;
        }
    }
    if bench.config.has(Feature::Isolation) {
        scatter_tenants(bench, random)?;
    }
    look_up(bench, random)
}

fn scatter_tenants(bench: &mut Bench, random: &mut Random) -> Checked {
    let (config, all) = (bench.config, bench.every_port());
    bench.program(|bus| {
        program_identity(bus, Window::AllPorts, Identity::Trunk)?;
        for tenant in 0..config.tenants() {
            let outside =
                u128::from(random.random_ratio(1, 4)) << random.random_range(0..config.ports());
            program_partition(bus, Window::AllPorts, tenant, all & !outside)?;
        }
        (0..config.endpoints()).try_for_each(|id| {
            program_tenant(bus, Window::AllPorts, id, Some(id % config.tenants()))
        })
    })
}

/// Software never reads the response class's copies.
fn look_up(bench: &mut Bench, random: &mut Random) -> Checked {
    let (endpoints, entries) = (bench.config.endpoints(), bench.config.port_list_entries());
    for entry in 0..entries {
        let port = VALID.set(random.random_range(0..bench.ports()) as u128, 1);
        bench.write_entry(Window::AllPorts, PORT_LIST, entry, port as u32)?;
    }
    for first in (0..entries).step_by(endpoints) {
        for id in 0..endpoints {
            let route = COUNT.set(((first + id) % entries) as u128, 1);
            bench.write_entry(Window::AllPorts, ROUTE, id, route as u32)?;
        }
        for (port, id) in
            bench.tried_ports().flat_map(|port| (0..endpoints).map(move |id| (port, id)))
        {
            for class in Class::ALL {
                bench.send(
                    Stream { class, port },
                    packets::sent_by(id, packets::sized(random, class, id, 1)),
                );
            }
        }
        bench.drain()?;
    }
    Ok(())
}
