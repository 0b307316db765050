use flitforge_hdl::prelude::*;

/// Bit j of row i is bit i of column j.
#[derive(Default, LogicBlock, Simulate)]
pub struct Transpose {
    pub rows: Vec<Signal<In, Word>>,
    pub columns: Vec<Signal<Out, Word>>,
    _size: usize,
}

impl Transpose {
    pub fn new(size: usize) -> Self {
        Self { rows: many(size, || word(size)), columns: many(size, || word(size)), _size: size }
    }
}

/// Transposes a square matrix of bits. It is only wires.
#[exportable]
impl Logic for Transpose {
    #[hdl_gen]
    fn update(&mut self) {
        for j in 0..self._size {
            self.columns[j].next = bit_cast_to(0, self._size);
            for i in 0..self._size {
                self.columns[j].next =
                    self.columns[j].val().replace_bit(i, self.rows[i].val().get_bit(j));
            }
        }
    }
}
