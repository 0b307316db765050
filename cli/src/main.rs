//! The `flitforge` command.

fn main() {}
