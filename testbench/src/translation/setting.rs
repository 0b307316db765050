//! A register whose earlier values may still apply to what was under way when it changed.

pub(super) struct Setting<T> {
    value: T,
    /// Each earlier value, with the last cycle in which it may have been in force.
    earlier: Vec<(T, u64)>,
}

impl<T: Copy> Setting<T> {
    pub fn new(value: T) -> Self {
        Self { value, earlier: Vec::new() }
    }

    pub fn begin_write(&mut self, value: T) {
        self.earlier.push((std::mem::replace(&mut self.value, value), u64::MAX));
    }

    pub fn end_write(&mut self, cycle: u64) {
        if let Some((_, until)) = self.earlier.last_mut() {
            *until = cycle.min(*until);
        }
    }

    /// Every value that it has had from `cycle` on, the latest first.
    pub fn since(&self, cycle: u64) -> impl Iterator<Item = T> {
        let earlier = self.earlier.iter().rev().take_while(move |&&(_, until)| until >= cycle);
        std::iter::once(self.value).chain(earlier.map(|&(value, _)| value))
    }
}
