//! The configurations that are built in.

/// The first is the default.
pub(super) const PRESETS: [(&str, &str); 5] = [
    ("mini", include_str!("../../presets/mini.toml")),
    ("gen1", include_str!("../../presets/gen1.toml")),
    ("gen2", include_str!("../../presets/gen2.toml")),
    ("gen3", include_str!("../../presets/gen3.toml")),
    ("gen4", include_str!("../../presets/gen4.toml")),
];

/// The names of the presets, the default first.
pub fn preset_names() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|(name, _)| *name)
}
