//! Renders the register description as `docs/registers.md`.

use super::Quantity::Fixed;
use super::*;

/// The manual's page on the registers, as Markdown.
pub fn manual() -> String {
    format!(
        "\
# Registers

<!-- Generated from spec/src/registers. Rewrite it with UPDATE_DOCS=1 cargo test -p flitforge-spec. -->

Registers are 32 bits wide, on the [APB4 port](integration.md#management-port). Address bits {window}
pick a window, and bits {offset} are a byte offset in it. *Name* × *n* is a table of *n* registers, 4 bytes apart.

| window | reaches |
| --- | --- |
| `{CHIP_WINDOW:#04x}` | the chip's registers |
| `{ALL_PORTS_WINDOW:#04x}` | every port's registers at once, for writes only |
| `{FIRST_PORT_WINDOW:#04x}` + *p* | the registers of port *p* |

Bits outside a register's fields read as zero and ignore writes. An access is refused (`PSLVERR`),
reads as zero and changes nothing if:

- its address is not a multiple of 4, or names no register, table entry or port of this chip;
- it writes a read-only register, or lacks any of the four write strobes;
- it reads the all-ports window;
- the chip has isolation, and the [guard](isolation.md#the-guard) refuses it: a *secure* register takes only secure
  accesses, and so does a *lockable* one, which also takes no write once `LOCK` is set.

The chip's registers answer straight after reset. An access to any other window waits for `ready`.
A *command* reads as zero. A register with a mark exists only in a chip with that feature:
B for [the self-test](implementation.md#self-test), G for [groups](sharp.md), I for [isolation](isolation.md), T for [translation](translation.md), L for [links](link.md), F for
[FEC](link.md#fec), E for [ECC](ecc.md), M for [telemetry](telemetry.md), and S for any of B, I, L, E and M.

## Chip

{chip}
## Each port

{port}",
        window = bits(WINDOW),
        offset = bits(OFFSET),
        chip = table(Scope::Chip),
        port = table(Scope::Port),
    )
}

fn table(scope: Scope) -> String {
    let rows = ALL.iter().filter(|register| register.scope == scope).map(row);
    let heading = "| offset | name | access | guard | value when ready | fields | meaning |\n\
                   | --- | --- | --- | --- | --- | --- | --- |\n";
    heading.to_owned() + &rows.collect::<String>()
}

fn row(register: &Register) -> String {
    let Register { name, offset, about, .. } = register;
    let mut name = match register.length {
        Fixed(1) => format!("`{name}`"),
        length => format!("`{name}` × {}", quantity(length)),
    };
    name.extend(register.needs.iter().map(|feature| match feature {
        Feature::Groups => " (G)",
        Feature::Isolation => " (I)",
        Feature::Translation => " (T)",
        Feature::Links => " (L)",
        Feature::Fec => " (F)",
        Feature::Ecc => " (E)",
        Feature::Telemetry => " (M)",
        Feature::SelfTest => " (B)",
        Feature::ClockGating | Feature::Skips => "",
        Feature::Supervision => " (S)",
    }));
    let access = match register.access {
        Access::ReadOnly => "read",
        Access::ReadWrite => "read, write",
        Access::Command => "command",
        Access::ClearByOne => "read, 1 clears",
    };
    let guard = match register.guard {
        Guard::Open => "",
        Guard::Secure => "secure",
        Guard::Lockable => "lockable",
    };
    let fields = register.fields.iter().map(|&field| format!("`{}` {}", field.name, bits(field)));
    let fields = fields.collect::<Vec<_>>().join(", ");
    let reset = quantity(register.reset);
    format!("| `{offset:#06x}` | {name} | {access} | {guard} | {reset} | {fields} | {about} |\n")
}

fn quantity(quantity: Quantity) -> String {
    match quantity {
        Fixed(small @ 0..10) => small.to_string(),
        Fixed(value) => format!("`{value:#010x}`"),
        Quantity::Ports => "`ports`".to_owned(),
        Quantity::Endpoints => "`endpoints`".to_owned(),
        Quantity::PortListEntries => "`port_list_entries`".to_owned(),
        Quantity::Groups => "`groups`".to_owned(),
        Quantity::ReductionLines => "`ports` + 6 × `reduction_room`".to_owned(),
        Quantity::Fp8 => "`fp8`".to_owned(),
        Quantity::GroupWords => format!("{WORDS_PER_SET} × `groups`"),
        Quantity::Tenants => "`tenants`".to_owned(),
        Quantity::PartitionWords => format!("{WORDS_PER_SET} × `tenants`"),
        Quantity::TlbWays => "`tlb_ways`".to_owned(),
        Quantity::Features => "by the configuration".to_owned(),
        Quantity::LinkTimeout => "[by `cable_delay`](link.md#buffers)".to_owned(),
    }
}

fn bits(field: Field) -> String {
    match field.width {
        1 => field.offset.to_string(),
        width => format!("{}:{}", field.offset + width - 1, field.offset),
    }
}
