//! Lays the links of a blueprint. Each device's ports fill from 0 up, a leaf's with its GPUs first.

use std::collections::BTreeMap;

use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use super::device::{Device, End};
use super::file::Blueprint;
use super::plane::PlaneShape;
use crate::{Result, refuse};

#[derive(Debug)]
pub(super) struct Wiring {
    /// By device and port: the far end.
    pub gpus: Vec<Vec<End>>,
    pub switches: Vec<Vec<End>>,
    pub plane_of: Vec<usize>,
    pub bundles: BTreeMap<[usize; 2], Bundle>,
}

/// All the trunks between two switches.
#[derive(Debug)]
pub(crate) struct Bundle {
    /// The lower number first, which is always a leaf.
    pub switches: [usize; 2],
    /// The ports of each.
    pub ports: [u128; 2],
}

impl Wiring {
    pub fn new(blueprint: &Blueprint) -> Result<Self> {
        let &Blueprint { nodes, gpus_per_node, .. } = blueprint;
        let gpus = nodes * gpus_per_node;
        if let Some(chip) = &blueprint.chip {
            check_fit(blueprint, chip)?;
        }
        let switches = blueprint.planes.iter().map(|plane| nodes + plane.spines).sum();
        let mut wiring = Self {
            gpus: vec![Vec::new(); gpus],
            switches: vec![Vec::new(); switches],
            plane_of: vec![0; switches],
            bundles: BTreeMap::new(),
        };
        for &[a, b] in &blueprint.direct.links {
            wiring.join(Device::Gpu(a), Device::Gpu(b));
        }
        for (plane, shape) in blueprint.planes.iter().enumerate() {
            let (leaf, spines) = (|node| blueprint.leaf(node, plane), blueprint.spines(plane));
            for switch in (0..nodes).map(leaf).chain(spines.clone()) {
                wiring.plane_of[switch] = plane;
            }
            for gpu in (0..gpus * shape.links).map(|link| link / shape.links) {
                wiring.join(Device::Gpu(gpu), Device::Switch(leaf(gpu / gpus_per_node)));
            }
            for (a, b) in (0..nodes).flat_map(|a| (a + 1..nodes).map(move |b| (a, b))) {
                (0..shape.trunks).for_each(|_| wiring.trunk(leaf(a), leaf(b)));
            }
            // Dealt in turn, so the spines fill evenly even if they do not divide a leaf's uplinks.
            for uplink in 0..nodes * shape.uplinks {
                wiring.trunk(leaf(uplink / shape.uplinks), spines.start + uplink % shape.spines);
            }
        }
        Ok(wiring)
    }

    fn trunk(&mut self, lower: usize, upper: usize) {
        let switches = [lower, upper];
        let bundle = self.bundles.entry(switches).or_insert(Bundle { switches, ports: [0; 2] });
        for (ports, switch) in bundle.ports.iter_mut().zip(switches) {
            *ports |= 1 << self.switches[switch].len();
        }
        self.join(Device::Switch(lower), Device::Switch(upper));
    }

    fn join(&mut self, a: Device, b: Device) {
        let [at_a, at_b] = [a, b].map(|device| device.port(self.ports(device).len()));
        self.ports(a).push(at_b);
        self.ports(b).push(at_a);
    }

    fn ports(&mut self, device: Device) -> &mut Vec<End> {
        match device {
            Device::Gpu(gpu) => &mut self.gpus[gpu],
            Device::Switch(switch) => &mut self.switches[switch],
        }
    }
}

fn check_fit(blueprint: &Blueprint, chip: &Config) -> Result<()> {
    let &Blueprint { nodes, gpus_per_node, ref place, .. } = blueprint;
    let (gpus, ports) = (nodes * gpus_per_node, chip.ports());
    if gpus > chip.endpoints() {
        let endpoints = chip.endpoints();
        refuse!("{place}: the system has {gpus} GPUs, and its chip only {endpoints} `endpoints`");
    }
    for (plane, shape) in blueprint.planes.iter().enumerate() {
        let &PlaneShape { links, trunks, uplinks, spines, fec, ref place, .. } = shape;
        let (down, across) = (gpus_per_node * links, uplinks + trunks * (nodes - 1));
        if down + across > ports {
            refuse!(
                "{place}: switch{} would have {} links ({down} to GPUs and {across} to switches), \
                 and its chip has {ports} ports",
                blueprint.leaf(0, plane),
                down + across,
            );
        }
        let at_spine = (nodes * uplinks).div_ceil(spines.max(1));
        if at_spine > ports {
            refuse!(
                "{place}: the spine switch{} would have {at_spine} links, and its chip has {ports} \
                 ports; {nodes} × {uplinks} uplinks need {} spines",
                blueprint.spines(plane).start,
                (nodes * uplinks).div_ceil(ports),
            );
        }
        if fec && !chip.has(Feature::Fec) {
            refuse!("{place}: the plane has `fec`, and the chip does not");
        }
    }
    if nodes > 1 && blueprint.planes.iter().all(|plane| plane.trunks + plane.uplinks == 0) {
        let place = blueprint.planes.first().map_or(place, |plane| &plane.place);
        refuse!("{place}: nothing joins its {nodes} nodes; give a plane `trunks`, or `uplinks`");
    }
    Ok(())
}
