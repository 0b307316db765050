//! A clock gate that gives only its style, and the part that each pin plays.

use super::pins::Pins;
use super::refusal::Refusal;
use super::{Behaviour, Function, Output, Role, Store};

/// `style` is the value of `clock_gating_integrated_cell`.
pub fn of_style(style: &str, pins: &Pins) -> Result<Behaviour, Refusal> {
    known(style, pins).ok_or_else(|| {
        format!("no function, and pins or a style (`{style}`) that are not a plain clock gate's")
    })
}

fn known(style: &str, pins: &Pins) -> Option<Behaviour> {
    let mut unplaced = pins
        .signals
        .values()
        .filter(|signal| {
            matches!(pins.role(signal), Some(Role::Input | Role::Output | Role::Inout))
        })
        .count();
    let mut pin = |part: &str, role| {
        let mark = format!("clock_gate_{part}_pin");
        let signal = pins.signals.values().find(|it| it.attribute(&mark) == Some("true"))?;
        unplaced = unplaced.checked_sub(1)?;
        signal.pin.filter(|_| pins.role(signal) == Some(role))
    };
    let out = pin("out", Role::Output)?;
    let mut input = |part| pin(part, Role::Input).map(Function::Pin);
    let (clock, enable) = (input("clock")?, input("enable")?);

    let style = style.strip_prefix("latch_")?;
    let (edge, control) = style.split_once('_').unwrap_or((style, ""));
    let held = Function::Store { index: 0, second: false };
    let (data, passes) = match control {
        "" => (enable, held),
        "precontrol" => (enable | input("test")?, held),
        "postcontrol" => (enable, held | input("test")?),
        _ => return None,
    };
    let (is_open, value) = match edge {
        "posedge" => (!clock.clone(), clock & passes),
        "negedge" => (clock.clone(), clock | !passes),
        _ => return None,
    };
    (unplaced == 0).then(|| Behaviour::Known {
        outputs: vec![Output { pin: out, value, floats: None }],
        stores: vec![Store::latch(is_open, data)],
    })
}
