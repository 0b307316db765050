//! Why a text cannot be lowered.

pub enum Problem {
    /// It is not RTLIL as we know it.
    Line(String),
    /// With its `src` attribute.
    Unsupported { what: &'static str, source: String },
}
