//! Groups Verilator's many C++ files into the few that the makefile compiles.

use std::path::Path;
use std::{fs, io};

use super::flags::UNIT_BYTES;

/// Writes `fast_N.cpp` and `slow_N.cpp`, which include the model's files and the shim.
pub(super) fn write(folder: &Path) -> io::Result<()> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name == "shim.cpp" || (name.starts_with("Vtop") && name.ends_with(".cpp")) {
            files.push((name, entry.metadata()?.len()));
        }
    }
    files.sort();
    // The code that traces is larger than the model, and runs for few cycles.
    let is_slow = |name: &str| name.ends_with("__Slow.cpp") || name.contains("__Trace");
    let (slow, fast): (Vec<_>, _) = files.into_iter().partition(|(name, _)| is_slow(name));
    for (kind, files) in [("fast", fast), ("slow", slow)] {
        for (number, unit) in group(&files).iter().enumerate() {
            fs::write(folder.join(format!("{kind}_{number}.cpp")), unit)?;
        }
    }
    Ok(())
}

fn group(files: &[(String, u64)]) -> Vec<String> {
    let mut units = Vec::new();
    let (mut unit, mut unit_bytes) = (String::new(), 0);
    for (name, bytes) in files {
        if unit_bytes >= UNIT_BYTES {
            units.push(std::mem::take(&mut unit));
            unit_bytes = 0;
        }
        unit += &format!("#include \"{name}\"\n");
        unit_bytes += bytes;
    }
    units.push(unit);
    units
}
