//! Programs members and groups through the register bus alone.

use flitforge_spec::config::MAX_PORTS;
use flitforge_spec::packet::MAX_GROUPS;
use flitforge_spec::registers::{
    GROUP, MEMBER, NEIGHBOUR, Register, RegisterBus, WORDS_PER_SET, Window, fields,
};

use crate::RouteError;
use crate::routes::{at_most, check_window, program_ports};

/// What a port leads to, with its number as a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Neighbour {
    /// It gets copies of its own requests, if it is in their group.
    Endpoint(usize),
    /// It gets no copies of its own requests, and their responses are stamped as its answers.
    Switch(usize),
}

impl Neighbour {
    /// Its number as a member.
    pub fn member(self) -> usize {
        let (Self::Endpoint(member) | Self::Switch(member)) = self;
        member
    }

    /// What `NEIGHBOUR` says, if it is valid.
    pub fn decode(register: u32) -> Option<Self> {
        let [valid, switch, member] =
            [fields::VALID, fields::SWITCH, fields::MEMBER].map(|field| field.get(register.into()));
        let kind = if switch == 1 { Self::Switch } else { Self::Endpoint };
        (valid == 1).then(|| kind(member as usize))
    }

    /// Its value in the register `NEIGHBOUR`.
    pub fn encode(self) -> u32 {
        let valid = fields::VALID.set(fields::MEMBER.set(0, self.member() as u64), 1);
        fields::SWITCH.set(valid, matches!(self, Self::Switch(_)).into()) as u32
    }
}

/// Says what `port` leads to. With `None`, answers that come in there are dropped.
pub fn program_neighbour(
    bus: &mut (impl RegisterBus + ?Sized),
    port: usize,
    neighbour: Option<Neighbour>,
) -> Result<(), RouteError> {
    at_most("port", port, MAX_PORTS - 1)?;
    at_most("member", neighbour.map_or(0, Neighbour::member), MAX_PORTS - 1)?;
    let address = NEIGHBOUR.address(Window::Port(port as u8), 0);
    Ok(bus.write(address, neighbour.map_or(0, Neighbour::encode))?)
}

/// Has the inputs that `window` reaches send their copies for `member` by one of `links`.
///
/// The links go to the `PORT_LIST` entries from `first` on. Each also needs [`program_neighbour`].
pub fn program_member(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    member: usize,
    first: usize,
    links: &[usize],
) -> Result<(), RouteError> {
    at_most("member", member, MAX_PORTS - 1)?;
    program_ports(bus, window, &MEMBER, member, first, links)
}

/// Sets the members of `group` at the inputs that `window` reaches: bit `m` is member `m`.
///
/// The group changes in one step, so this is safe under traffic.
pub fn program_group(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    group: usize,
    members: u128,
) -> Result<(), RouteError> {
    at_most("group", group, MAX_GROUPS - 1)?;
    program_set(bus, window, &GROUP, group, members)
}

/// Writes set `index` of `GROUP` or `PARTITION`, with the word that stores it last.
pub(crate) fn program_set(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    table: &Register,
    index: usize,
    members: u128,
) -> Result<(), RouteError> {
    check_window(window)?;
    for word in (0..WORDS_PER_SET).rev() {
        let address = table.address(window, index * WORDS_PER_SET + word);
        bus.write(address, (members >> (32 * word)) as u32)?;
    }
    Ok(())
}
