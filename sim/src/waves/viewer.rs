//! The file with which GTKWave opens the waves at the right place.

use std::fmt::Write;

/// GTKWave leaves this out when it saves a layout.
const FIRST_LINE: &str = "[*] Written by flitforge, which replaces it until you save your own.";

/// The cycles that are in view before the marker.
const LEAD: u64 = 20;
/// GTKWave's zoom at which a cycle is about 30 pixels wide.
const ZOOM: f64 = -3.7;

/// One line of a layout.
pub enum Row {
    /// A heading.
    Title(String),
    /// A signal by its path and its width, in hex.
    Hex(String, usize),
    /// The same in decimal.
    Decimal(String, usize),
}

/// A save file that shows `rows` of the file `waves` beside it, with the marker on the edge `cycle`.
pub fn gtkwave_layout(waves: &str, cycle: u64, rows: &[Row]) -> String {
    let (start, marker, unset) = (2 * cycle.saturating_sub(LEAD), 2 * cycle, " -1".repeat(26));
    let mut text = format!(
        "{FIRST_LINE}\n[dumpfile] \"{waves}\"\n[timestart] {start}\n[size] 1500 800\n\
         *{ZOOM} {marker}{unset}\n[signals_width] 400\n"
    );
    let range = |width| if width > 1 { format!("[{}:0]", width - 1) } else { String::new() };
    for row in rows {
        // The flags of the traces that follow.
        let _ = match row {
            Row::Title(title) => writeln!(text, "@200\n-{title}"),
            Row::Hex(path, width) => writeln!(text, "@22\n{path}{}", range(*width)),
            Row::Decimal(path, width) => writeln!(text, "@24\n{path}{}", range(*width)),
        };
    }
    text
}

/// Whether `text` is a layout that nobody has saved over.
pub fn is_our_layout(text: &str) -> bool {
    text.starts_with(FIRST_LINE)
}
