//! A plan's steps as C99 data.

use std::fmt::Write;

use crate::Program;
use crate::program::Step;

pub(super) const HEADER: &str = include_str!("plan.h");

/// Each of `plan` is a change in words, and its steps.
pub(super) fn source(generator: &str, plan: &[(&str, &Program)]) -> String {
    let mut text = format!("/* Written by {generator}. */\n#include \"plan.h\"\n");
    let mut stages = String::new();
    for (number, (change, program)) in plan.iter().enumerate() {
        let (steps, mut name) = (&program.steps, "NULL".to_owned());
        // C has no empty arrays.
        if !steps.is_empty() {
            name = format!("stage_{number}");
            let rows = String::from_iter(steps.iter().map(row));
            let _ = write!(text, "\nstatic const struct flitforge_step {name}[] = {{\n{rows}}};\n");
        }
        let _ = writeln!(stages, "    {{{}, {name}, {}}},", literal(change), steps.len());
    }
    let count = plan.len();
    text + &format!(
        "\nconst struct flitforge_stage flitforge_stages[] = {{\n{stages}}};\n\
         const size_t flitforge_stage_count = {count};\n"
    )
}

fn row(step: &Step) -> String {
    let (op, switch, operand, address, value) = match *step {
        Step::Expect { switch, address, mask, value } => {
            ("EXPECT", switch, mask, address.into(), value.into())
        }
        Step::Wait { switch, address, mask, value } => {
            ("WAIT", switch, mask, address.into(), value.into())
        }
        Step::Write { switch, address, count, value } => {
            ("WRITE", switch, count, address.into(), value.into())
        }
        Step::Store { address, value } => ("STORE", 0, 0, address, value),
        Step::Clear { gpu, address, bytes } => ("CLEAR", gpu, 0, address, bytes),
        Step::Skip { switch, address, mask, value, count } => {
            ("SKIP", switch, mask, address.into(), u64::from(count) << 32 | u64::from(value))
        }
    };
    format!("    {{FLITFORGE_{op}, {switch}, {operand:#x}, {address:#x}, {value:#x}}},\n")
}

/// Octal escapes, since a hexadecimal one would swallow the digits after it.
fn literal(text: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b" -_.,:".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}
