//! Packets that are one bit away from being let in, or from being kept out.

use flitforge_models::{
    Identity, Packet, program_identity, program_partition, program_route, program_tenant,
};
use flitforge_spec::Field;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::{ADDRESS, DESTINATION, GROUP, LINK, SOURCE, TAG};
use flitforge_spec::packet::{Class, FLIT_BYTES, Kind};
use flitforge_spec::pages::FRAME_BYTES;
use flitforge_spec::registers::fields::{self, ATOMIC, FRAME, READ, VALID, WRITE};
use flitforge_spec::registers::{
    GROUP_BASE, GROUP_LIMIT, GROUP_TIMEOUT, MEMBER_RESET, PORT_LIST, RANGE_BASE, RANGE_LIMIT,
    ROUTE, Register, TENANT, Window,
};
use flitforge_testbench::stimulus::{
    adopt_endpoint, group_packets, link_member, open_group, packets, set_group,
};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

use crate::chip::access::share_trunks;
use crate::chip::bits::{near_pairs, with_each_bit_flipped};
use crate::chip::groups::replies::{Replies, dutiful};

const FLITS_PER_FRAME: u64 = (FRAME_BYTES / FLIT_BYTES) as u64;

pub fn every_bit(bench: &mut Bench, random: &mut Random) -> Checked {
    let (port, window) = (bench.focus(), Window::Port(bench.focus() as u8));
    let mut door = Door { port, window, tag: 0, bench, random };
    door.routes()?;
    if door.bench.config.has(Feature::Groups) {
        door.groups()?;
    }
    if door.bench.config.has(Feature::Isolation) {
        door.tenants()?;
        door.identities()?;
        door.ranges()?;
    }
    Ok(())
}

/// The port under test. All that it lets in leaves by it again.
struct Door<'b, 'a> {
    bench: &'b mut Bench<'a>,
    random: &'b mut Random,
    port: usize,
    window: Window,
    /// It runs on, so that no two refusals are alike.
    tag: u64,
}

impl Door<'_, '_> {
    fn packet(&mut self, class: Class, source: usize, destination: usize) -> Packet {
        packets::sent_by(source, packets::sized(self.random, class, destination, 1))
    }

    fn send(&mut self, class: Class, packet: Packet) {
        self.tag += 1;
        let header = packet.header().with(TAG, self.tag);
        self.bench.send(Stream { class, port: self.port }, packet.with_header(header));
    }

    /// One of each class, and then those that differ from it in one bit of `field`.
    fn try_around(&mut self, source: usize, destination: usize, field: Field) -> Checked {
        for class in Class::ALL {
            let packet = self.packet(class, source, destination);
            with_each_bit_flipped(&packet, field)
                .chain([packet])
                .for_each(|it| self.send(class, it));
        }
        self.finish()
    }

    fn try_both(&mut self, source: usize, destination: usize) -> Checked {
        for class in Class::ALL {
            let packet = self.packet(class, source, destination);
            self.send(class, packet);
        }
        self.finish()
    }

    fn finish(&mut self) -> Checked {
        Replies::default().finish(self.bench, dutiful(self.random, 0))
    }

    fn route(&mut self, destination: usize, entry: usize) -> Checked {
        let (window, port) = (self.window, self.port);
        self.bench.program(|bus| program_route(bus, window, destination, entry, &[port]))
    }

    /// Makes one endpoint the only one of tenant 0, so that only its own entries let a packet by.
    fn with_endpoint(&mut self, id: usize, action: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let (isolates, ports) =
            (self.bench.config.has(Feature::Isolation), self.bench.every_port());
        if isolates {
            self.bench.program(|bus| {
                program_identity(bus, Window::AllPorts, Identity::Trunk)?;
                program_partition(bus, Window::AllPorts, 0, ports)
            })?;
            adopt_endpoint(self.bench, 0, id)?;
        }
        action(self)?;
        if isolates { self.bench.write_entry(Window::AllPorts, TENANT, id, 0) } else { Ok(()) }
    }

    fn routes(&mut self) -> Checked {
        let (config, window) = (self.bench.config, self.window);
        let id = self.random.random_range(0..config.endpoints());
        let entry = self.random.random_range(0..config.port_list_entries());
        self.with_endpoint(id, |door| {
            door.route(id, entry)?;
            [DESTINATION, SOURCE, LINK]
                .into_iter()
                .try_for_each(|field| door.try_around(id, id, field))?;
            for bit in 0..fields::PORT.width {
                let port = VALID.set(door.port as u128 ^ 1 << bit, 1);
                door.bench.write_entry(window, PORT_LIST, entry, port as u32)?;
                door.try_both(id, id)?;
            }
            door.route(id, entry)?;
            for bit in 0..fields::FIRST.width {
                let route = fields::COUNT.set(entry as u128 ^ 1 << bit, 1);
                door.bench.write_entry(window, ROUTE, id, route as u32)?;
                door.try_both(id, id)?;
            }
            Ok(())
        })?;
        // Its neighbours in the table have a tenant now, and no route.
        for [id, other] in near_pairs(self.random, config.endpoints()) {
            self.route(id, entry)?;
            self.bench.write_entry(window, ROUTE, other, 0)?;
            self.with_endpoint(other, |door| {
                door.with_endpoint(id, |door| door.try_both(id, other))
            })?;
        }
        Ok(())
    }

    fn groups(&mut self) -> Checked {
        let (port, group) = (self.port, self.random.random_range(0..self.bench.config.groups()));
        self.bench.copies = Some(Default::default());
        link_member(self.bench, port, 0, &[port])?;
        set_group(self.bench, group, 1 << port)?;
        // A refused answer leaves its request to time out.
        self.bench.write(self.window, GROUP_TIMEOUT, 300)?;
        self.with_endpoint(0, |door| {
            let request = packets::sent_by(
                0,
                group_packets::sized(door.random, Kind::MulticastWrite, group, 0),
            );
            with_each_bit_flipped(&request, GROUP).for_each(|it| door.send(Class::Request, it));
            door.finish()
        })?;
        self.bench.write(self.window, MEMBER_RESET, port as u32)?;
        set_group(self.bench, group, 0)
    }

    fn tenants(&mut self) -> Checked {
        let (window, tenants, port) = (self.window, self.bench.config.tenants(), self.port);
        (0..2).try_for_each(|endpoint| self.route(endpoint, 0))?;
        for pair in near_pairs(self.random, tenants) {
            share_trunks(self.bench, pair)?;
            [(0, 1), (1, 0), (0, 0)]
                .into_iter()
                .try_for_each(|(from, to)| self.try_both(from, to))?;
            // The other tenant's partition has the port, and this one's has all but that.
            let others = self.bench.every_port() ^ 1 << port;
            self.bench.program(|bus| program_partition(bus, window, pair[0], others))?;
            [0, 1].into_iter().try_for_each(|endpoint| self.try_both(endpoint, endpoint))?;
        }
        // Tenants that the chip lacks, at either end.
        let tenant = self.random.random_range(0..tenants);
        share_trunks(self.bench, [tenant; 2])?;
        for bit in 0..fields::TENANT.width {
            self.bench.program(|bus| program_tenant(bus, window, 1, Some(tenant ^ 1 << bit)))?;
            [(0, 1), (1, 0), (1, 1)]
                .into_iter()
                .try_for_each(|(from, to)| self.try_both(from, to))?;
        }
        (0..2)
            .try_for_each(|endpoint| self.bench.write_entry(Window::AllPorts, TENANT, endpoint, 0))
    }

    /// The endpoint that the port faces is one bit away from the only one that has a tenant.
    fn identities(&mut self) -> Checked {
        let (window, id) =
            (self.window, self.random.random_range(0..self.bench.config.endpoints()));
        self.route(id, 0)?;
        self.with_endpoint(id, |door| {
            (0..SOURCE.width).map(|bit| id ^ 1 << bit).chain([id]).try_for_each(|endpoint| {
                door.bench
                    .program(|bus| program_identity(bus, window, Identity::Access(endpoint)))?;
                door.try_both(id, id)
            })
        })
    }

    fn ranges(&mut self) -> Checked {
        let (window, config) = (self.window, self.bench.config);
        let id = self.random.random_range(0..config.endpoints());
        self.route(id, 0)?;
        self.with_endpoint(id, |door| {
            door.bench.program(|bus| program_identity(bus, window, Identity::Access(id)))?;
            // Between them, the two have each bit too high and too low.
            let frame = door.random.random_range(0..=FRAME.max());
            for frame in [frame, FRAME.max() ^ frame] {
                let kinds = [Kind::Read, Kind::Write, Kind::Atomic];
                door.range([RANGE_BASE, RANGE_LIMIT], id, frame, kinds)?;
                if config.has(Feature::Groups) {
                    let group = door.random.random_range(0..config.groups());
                    let within = FRAME.width - GROUP.width;
                    let frame = ((group as u64) << within) | (frame % (1 << within));
                    let kinds = [Kind::LoadReduce, Kind::MulticastWrite, Kind::MulticastAtomic];
                    door.range([GROUP_BASE, GROUP_LIMIT], group, frame, kinds)?;
                    open_group(door.bench, group)?;
                }
            }
            Ok(())
        })
    }

    /// A range of one frame. An empty group refuses what the range lets by, with another status.
    fn range(
        &mut self,
        [base, limit]: [Register; 2],
        index: usize,
        frame: u64,
        kinds: [Kind; 3],
    ) -> Checked {
        let (window, rights) =
            (self.window, [READ, WRITE, ATOMIC].map(|right| right.mask() as u32));
        let every_right: u32 = rights.iter().sum();
        let request = |door: &mut Self, kind: Kind, frame: u64| {
            let packet = match base == GROUP_BASE {
                true => group_packets::sized(door.random, kind, index, 0),
                false => Packet::new(packets::header(door.random, kind, index, 0), Vec::new()),
            };
            let offset = packet.header().get(ADDRESS) % FLITS_PER_FRAME;
            let header = packet.header().with(ADDRESS, frame * FLITS_PER_FRAME + offset);
            door.send(Class::Request, packet.with_header(header));
        };
        self.bench.write_entry(window, base, index, frame as u32)?;
        for right in
            rights.map(|right| every_right ^ right).into_iter().chain(rights).chain([every_right])
        {
            self.bench.write_entry(window, limit, index, frame as u32 | right)?;
            kinds.into_iter().for_each(|kind| request(self, kind, frame));
            self.finish()?;
        }
        (0..FRAME.width).for_each(|bit| request(self, kinds[bit % 3], frame ^ 1 << bit));
        self.finish()?;
        // A group's number is part of its frames, so only the table can differ in those bits.
        for (table, bit) in [base, limit]
            .into_iter()
            .flat_map(|table| (0..FRAME.width).map(move |bit| (table, bit)))
        {
            if base == GROUP_BASE && bit >= FRAME.width - GROUP.width {
                self.bench.write_entry(
                    window,
                    table,
                    index,
                    (frame ^ 1 << bit) as u32 | every_right,
                )?;
                request(self, kinds[0], frame);
                self.finish()?;
                self.bench.write_entry(window, table, index, frame as u32 | every_right)?;
            }
        }
        Ok(())
    }
}
