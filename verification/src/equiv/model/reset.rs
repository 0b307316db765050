//! The reset input, and how its name gives it away.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Reset {
    pub name: String,
    pub is_active_high: bool,
}

impl Reset {
    /// As a user gives it.
    pub fn named(text: &str) -> Self {
        let name = text.trim_start_matches('!');
        let ends_low = ["n", "_ni"].iter().any(|end| name.to_lowercase().ends_with(end));
        let is_low = name != text || ends_low || level_by_name(name) == Some(false);
        Self { name: name.to_owned(), is_active_high: !is_low }
    }

    /// The one of these inputs that is named as a reset.
    pub fn among<'a>(inputs: impl Iterator<Item = &'a String>) -> Option<Self> {
        let reset =
            |name: &String| Some(Self { name: name.clone(), is_active_high: level_by_name(name)? });
        let mut resets = Vec::from_iter(inputs.filter_map(reset));
        let is_for_test =
            |name: &str| ["scan", "test", "dft", "jtag"].iter().any(|it| name.contains(it));
        resets.retain(|reset| !is_for_test(&reset.name.to_lowercase()));
        if resets.len() > 1 {
            resets.retain(|reset| reset.name == "rst");
        }
        resets.pop()
    }
}

impl fmt::Display for Reset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.is_active_high { "" } else { "!" }, self.name)
    }
}

/// The active level, if it is a reset's name.
fn level_by_name(name: &str) -> Option<bool> {
    let name = name.to_lowercase();
    let (before, after) = name.rsplit_once("reset").or_else(|| name.rsplit_once("rst"))?;
    let prefix = before.rsplit('_').next()?;
    let is_prefix = ["", "n", "a", "s", "h", "p", "i", "in", "sys", "hw", "por"].contains(&prefix);
    let is_negated = prefix == "n" || prefix == "in" || before.rsplit('_').nth(1) == Some("n");
    let is_low = match &*after.replace('_', "") {
        "" | "i" | "in" | "p" | "h" => is_negated,
        "n" | "ni" | "nin" | "b" | "bi" | "l" | "bar" => true,
        _ => return None,
    };
    is_prefix.then_some(!is_low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_a_reset_and_its_level() {
        let high = ["rst", "reset", "i_rst", "wb_rst_i", "RESET", "areset", "rst_in", "sys_reset"];
        let low =
            ["rst_n", "resetn", "nreset", "aresetn", "rst_ni", "HRESETn", "n_rst", "i_reset_b"];
        let neither = ["first", "burst", "reset_value", "restart", "clk"];
        for (names, level) in [(&high[..], Some(true)), (&low, Some(false)), (&neither, None)] {
            names.iter().for_each(|name| assert_eq!(level_by_name(name), level, "{name}"));
        }
    }
}
