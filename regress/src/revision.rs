//! Which revision of the chip a stored file is of.

/// For serde: the revision of a journal or a result that names none.
pub(crate) fn first() -> u32 {
    flitforge_hdl::folder::FIRST_REVISION
}
