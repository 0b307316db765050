//! What the data sheet and the constraints both say of `clock_ghz`.

use flitforge_spec::Config;
use flitforge_spec::clock::{PERIOD_PS, period_ps, planes};
use flitforge_spec::packet::FLIT_BYTES;

/// Sentences, of which each fits a line.
pub fn remarks(config: &Config) -> Vec<String> {
    let (period, rate) = (period_ps(config), config.clock_ghz() * FLIT_BYTES as f64);
    let mut remarks = vec![
        format!("{rate} GB/s a port, each way and with headers, needs a period of {period:.0} ps."),
        format!(
            "The chip is pipelined for {PERIOD_PS} ps on ASAP7, with no wires and no clock uncertainty."
        ),
    ];
    if planes(config) > 1 {
        remarks.push(format!(
            "So it does NOT meet this clock there. That takes a faster process, or {} such cores as parallel planes.",
            planes(config)
        ));
    }
    remarks
}
