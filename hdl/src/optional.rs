//! Parts and ports that only some configurations have.

use rust_hdl::core::prelude::{Block, Probe};

/// Lets `#[derive(LogicBlock)]` take an `Option` for a field. These are the methods of `Block`,
/// which only rust-hdl could implement for it.
#[allow(missing_docs)]
pub trait OptionalPart {
    fn connect_all(&mut self);
    fn update_all(&mut self);
    fn has_changed(&self) -> bool;
    fn accept(&self, name: &str, probe: &mut dyn Probe);
}

impl<B: Block> OptionalPart for Option<B> {
    fn connect_all(&mut self) {
        self.iter_mut().for_each(Block::connect_all);
    }

    fn update_all(&mut self) {
        self.iter_mut().for_each(Block::update_all);
    }

    fn has_changed(&self) -> bool {
        self.iter().any(Block::has_changed)
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        self.iter().for_each(|part| part.accept(name, probe));
    }
}
