//! Reads and assignments. Branches become multiplexers.

use super::lowering::{Lowered, Lowering, Symbol, Typed};
use crate::netlist::{Net, NetId, NodeId, Op, Path, Register, Role};
use crate::place::Place;

/// What each net holds at one point of an `update`.
pub(super) type Assigned = Vec<Option<NodeId>>;

impl Lowering {
    /// As `.val()`, which in rust-hdl is the value so far only of a block's own output or local.
    pub fn read(&mut self, symbol: Symbol) -> Lowered<Typed> {
        match symbol {
            Symbol::Net { net, signed }
                if !matches!(self.module.nets[net].role, Role::Output | Role::Local) =>
            {
                Ok(Typed::Bits { node: self.settled(net), signed })
            }
            _ => self.so_far(symbol),
        }
    }

    /// As `.next`.
    pub fn so_far(&mut self, symbol: Symbol) -> Lowered<Typed> {
        Ok(match symbol {
            Symbol::Net { net, signed } => {
                let path = &self.module.nets[net].path;
                let early = || format!("`{path}` is read before it is written");
                Typed::Bits { node: self.assigned[net].ok_or_else(early)?, signed }
            }
            Symbol::Constant { node, signed } => Typed::Bits { node, signed },
            Symbol::OwnClock | Symbol::PartClock(_) => Typed::Clock(Default::default()),
        })
    }

    pub fn assign(&mut self, target: Symbol, value: Typed) -> Lowered<()> {
        if let Symbol::PartClock(part) = target {
            let (Typed::Clock(clock), false) = (value, self.is_conditional) else {
                return Err("a part's clock must always be the block's own".into());
            };
            self.unclocked[part] = None;
            return self.clock_part(self.clocked_instances[part], clock);
        }
        let (net, signed) = self.driven_net(target)?;
        let width = match self.module.nets[net].width {
            0 => self.width_of(&value).unwrap_or(0),
            width => width,
        };
        self.module.nets[net].width = width;
        let value = self.sized(value, width, signed).map_err(|problem| {
            format!("cannot assign `{}`: {problem}", self.module.nets[net].path)
        })?;
        self.record(net, value);
        Ok(())
    }

    pub fn assign_field(&mut self, target: Symbol, place: Place, value: Typed) -> Lowered<()> {
        let (net, _) = self.driven_net(target)?;
        let whole = self.or_unassigned(net, self.assigned[net]);
        let whole = self.with_field(whole, place, value).map_err(|problem| {
            format!("cannot assign `{}`: {problem}", self.module.nets[net].path)
        })?;
        self.record(net, whole);
        Ok(())
    }

    /// Notes when the register that has the output `q` holds something that counts.
    pub fn note_matters(&mut self, q: Symbol, condition: Typed) -> Lowered<()> {
        let is_its =
            |register: &Register| matches!(q, Symbol::Net { net, .. } if net == register.q);
        let at = self.module.registers.iter().position(is_its).filter(|_| !self.is_conditional);
        let at = at.ok_or("`matters_if` is for a block's own register, and outside any branch")?;
        let condition = self.sized(condition, 1, false)?;
        let net = self.add_net(Net::new(
            self.module.registers[at].path.join("matters"),
            1,
            Role::PartInput,
        ));
        self.record(net, condition);
        self.module.registers[at].matters = Some(net);
        Ok(())
    }

    pub fn with_field(&mut self, whole: NodeId, place: Place, value: Typed) -> Lowered<NodeId> {
        if place.offset + place.width > self.module.graph.width(whole) {
            return Err(format!("the field `{}` lies beyond the top", place.name));
        }
        let part = self.sized(value, place.width, false)?;
        Ok(self.module.graph.splice(whole, place.offset, part))
    }

    /// Gives the node a name, if it is only some bits of another.
    pub fn name_field(&mut self, node: NodeId, path: &Path) {
        let is_new = || !self.assigned.contains(&Some(node));
        let graph = &self.module.graph;
        if matches!(graph.op(node), Op::Slice(..)) && graph.unassigned(node).is_none() && is_new() {
            let net =
                self.add_net(Net::new(path.clone(), self.module.graph.width(node), Role::Field));
            self.assigned[net] = Some(node);
        }
    }

    /// Goes back to `before` for the other branch, and returns what the first one assigned. A `let`
    /// inside a branch keeps its value, which nothing outside can read.
    pub fn rewind(&mut self, before: &Assigned) -> Assigned {
        let first = self.assigned[..before.len()].to_vec();
        self.assigned[..before.len()].copy_from_slice(before);
        first
    }

    /// Ends the second branch.
    pub fn merge(&mut self, condition: NodeId, if_true: Assigned) {
        for (net, if_true) in if_true.into_iter().enumerate() {
            if if_true != self.assigned[net] {
                let if_true = self.or_unassigned(net, if_true);
                let if_false = self.or_unassigned(net, self.assigned[net]);
                self.assigned[net] = Some(self.module.graph.mux(condition, if_true, if_false));
                self.module.earlier_values.extend([(if_true, net), (if_false, net)]);
                self.module.purposes.resize(self.module.graph.len(), net);
            }
        }
    }

    fn driven_net(&self, symbol: Symbol) -> Lowered<(NetId, bool)> {
        let Symbol::Net { net, signed } = symbol else {
            return Err("only a part's clock can be assigned".into());
        };
        match self.module.nets[net].role {
            Role::Output | Role::Local | Role::PartInput => Ok((net, signed)),
            _ => Err(format!("`{}` is driven elsewhere", self.module.nets[net].path)),
        }
    }

    fn or_unassigned(&mut self, net: NetId, value: Option<NodeId>) -> NodeId {
        let width = self.module.nets[net].width;
        value.unwrap_or_else(|| self.module.graph.node(Op::Unassigned(net), width))
    }
}
