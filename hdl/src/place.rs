//! The place of a field.

/// Where a field lies in a vector.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// What its wire is called, after the vector's name.
    pub name: &'static str,
    /// Its lowest bit.
    pub offset: usize,
    /// Its bits.
    pub width: usize,
}
