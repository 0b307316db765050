//! What a test needs of a chip.

use flitforge_spec::Config;
use flitforge_spec::config::Feature;

/// What a chip must have for a test to run on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Need {
    /// Multicast and reduction.
    Groups,
    /// Neither.
    NoGroups,
    /// Tenants.
    Isolation,
    /// Two or more of those.
    TwoTenants,
    /// Two or more groups.
    TwoGroups,
    /// It powers up two chips, and uses four ports of each.
    TwoSwitches,
    /// A TLB.
    Translation,
    /// Fault logs, an interrupt and cut-offs.
    Supervision,
    /// That, or groups.
    TimeOuts,
    /// AXI4-Stream ports.
    Streams,
    /// Links in their place.
    Links,
    /// Links with forward error correction.
    Fec,
    /// Memories that correct errors.
    Ecc,
    /// Counters of traffic.
    Telemetry,
    /// A self-test of the memories.
    SelfTest,
    /// Links with skips.
    Skips,
    /// It steers by timing, or lays its own cable, so it does not use the one that the user asks for.
    PlainCable,
}

impl Need {
    /// What a chip must be like, unless one of this configuration is.
    pub(crate) fn unmet_by(self, config: &Config) -> Option<&'static str> {
        let has = |feature| config.has(feature);
        let (is_met, chip) = match self {
            Self::Groups => {
                (has(Feature::Groups), "a chip with groups, and this one has `groups = 0`")
            }
            Self::NoGroups => {
                (!has(Feature::Groups), "a chip without groups, that is `groups = 0`")
            }
            Self::Isolation => {
                (has(Feature::Isolation), "a chip with isolation, and this one has `tenants = 0`")
            }
            Self::TwoTenants => (config.tenants() >= 2, "a chip with 2 or more `tenants`"),
            Self::TwoGroups => (config.groups() >= 2, "a chip with 2 or more `groups`"),
            Self::TwoSwitches => (
                config.ports() >= 4 && config.endpoints().min(config.port_list_entries()) >= 8,
                "a chip with 4 or more `ports`, and 8 or more `endpoints` and `port_list_entries`",
            ),
            Self::Translation => {
                (has(Feature::Translation), "a chip with a TLB, and this one has none")
            }
            Self::Supervision => {
                (has(Feature::Supervision), "a chip with `tenants`, links, `ecc` or `telemetry`")
            }
            Self::TimeOuts => {
                (has(Feature::Supervision) || has(Feature::Groups), "a chip that has a time-out")
            }
            Self::Streams => (!has(Feature::Links), "a chip with `port_interface = \"stream\"`"),
            Self::Links => (has(Feature::Links), "a chip with `port_interface = \"link\"`"),
            Self::Fec => (has(Feature::Fec), "a chip with links and `fec = true`"),
            Self::Ecc => (has(Feature::Ecc), "a chip with `ecc = true`"),
            Self::Telemetry => (has(Feature::Telemetry), "a chip with `telemetry = true`"),
            Self::SelfTest => (has(Feature::SelfTest), "a chip with `self_test = true`"),
            Self::Skips => (has(Feature::Skips), "a chip with links and `link_skips = true`"),
            Self::PlainCable => return None,
        };
        (!is_met).then_some(chip)
    }
}
