//! The TLBs and their walker, as `docs/translation.md` describes them.
//!
//! ```text
//! each port:  translator ─► tlb ─► a bank for each page size ─► its ways
//!                            └───► walk ─┐
//! once:                    page walker ◄─┴─► AXI4
//! ```

mod bank;
mod head_start;
mod page_walker;
mod records;
mod tlb;
mod translator;
mod unit;
mod walk;
mod way;

pub use page_walker::{AxiRead, PageWalker};
pub use records::{Translated, WalkerClient};
pub use translator::Translator;
pub use unit::TranslationUnit;
