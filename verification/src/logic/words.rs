//! Larger operations, built from gates. A word has its lowest bit first.

use super::{Algebra, Graph, Lit};

/// Folds `items` as a balanced tree. `None` if there are none.
fn pairwise<T: Copy>(items: &[T], mut join: impl FnMut(T, T) -> T) -> Option<T> {
    let mut level = items.to_vec();
    while level.len() > 1 {
        let pairs = level.chunks(2).map(|pair| pair.iter().copied().reduce(&mut join));
        level = pairs.flatten().collect();
    }
    level.pop()
}

impl Words for Graph {}

pub trait Words: Algebra<Value = Lit> + Sized {
    fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    fn mux(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        if then == otherwise {
            return then;
        }
        let (then, otherwise) = (self.and(condition, then), self.and(!condition, otherwise));
        self.or(then, otherwise)
    }

    fn all(&mut self, bits: &[Lit]) -> Lit {
        pairwise(bits, |a, b| self.and(a, b)).unwrap_or(Lit::TRUE)
    }

    fn any(&mut self, bits: &[Lit]) -> Lit {
        pairwise(bits, |a, b| self.or(a, b)).unwrap_or(Lit::FALSE)
    }

    fn parity(&mut self, bits: &[Lit]) -> Lit {
        pairwise(bits, |a, b| self.xor(a, b)).unwrap_or(Lit::FALSE)
    }

    fn bitwise(
        &mut self,
        a: &[Lit],
        b: &[Lit],
        gate: impl Fn(&mut Self, Lit, Lit) -> Lit,
    ) -> Vec<Lit> {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn choose(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Vec<Lit> {
        self.bitwise(then, otherwise, |graph, a, b| graph.mux(condition, a, b))
    }

    fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences = self.bitwise(a, b, Self::xor);
        !self.any(&differences)
    }

    /// The sum, and the carry out of it.
    fn add(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> (Vec<Lit>, Lit) {
        let mut sum = Vec::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let propagates = self.xor(a, b);
            sum.push(self.xor(propagates, carry));
            let (generated, propagated) = (self.and(a, b), self.and(propagates, carry));
            carry = self.or(generated, propagated);
        }
        (sum, carry)
    }

    /// The difference, and whether `a` is the smaller.
    fn subtract(&mut self, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Lit) {
        let (difference, carry) = self.add(a, &Vec::from_iter(b.iter().map(|&b| !b)), Lit::TRUE);
        (difference, !carry)
    }

    /// As wide as `a`.
    fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Vec<Lit> {
        let mut product = vec![Lit::FALSE; a.len()];
        for (place, &factor) in b.iter().enumerate().take(a.len()) {
            let row = Vec::from_iter(a[..a.len() - place].iter().map(|&a| self.and(a, factor)));
            let (sum, _) = self.add(&product[place..], &row, Lit::FALSE);
            product[place..].copy_from_slice(&sum);
        }
        product
    }

    /// The quotient and the remainder, of unsigned words of one width.
    fn divide(&mut self, dividend: &[Lit], divisor: &[Lit]) -> [Vec<Lit>; 2] {
        let (mut quotient, mut rest) = (vec![Lit::FALSE; dividend.len()], dividend.to_vec());
        for place in (0..dividend.len()).rev() {
            let (within, beyond) = divisor.split_at(dividend.len() - place);
            let (difference, is_less) = self.subtract(&rest[place..], within);
            let is_too_wide = self.any(beyond);
            quotient[place] = self.and(!is_less, !is_too_wide);
            let upper = self.choose(quotient[place], &difference, &rest[place..]);
            rest[place..].copy_from_slice(&upper);
        }
        [quotient, rest]
    }

    fn negated_if(&mut self, negates: Lit, word: &[Lit]) -> Vec<Lit> {
        let flipped = Vec::from_iter(word.iter().map(|&bit| self.xor(bit, negates)));
        self.add(&flipped, &vec![Lit::FALSE; word.len()], negates).0
    }

    /// The `width` bits of `word` from `offset` on, with `fill` beyond its end.
    fn window(&mut self, word: &[Lit], offset: &[Lit], width: usize, fill: Lit) -> Vec<Lit> {
        let steps = offset.len().min(word.len().next_power_of_two().ilog2() as usize);
        let at = |word: &[Lit], index: usize| word.get(index).copied().unwrap_or(fill);
        let mut word = word.to_vec();
        // The longest step comes first, since less and less of the word can then still matter.
        for (step, &moves) in offset[..steps].iter().enumerate().rev() {
            let kept = 0..word.len().min(width + (1 << step) - 1);
            word = kept.map(|i| self.mux(moves, at(&word, i + (1 << step)), word[i])).collect();
        }
        let is_beyond = self.any(&offset[steps..]);
        (0..width).map(|index| self.mux(is_beyond, fill, at(&word, index))).collect()
    }
}
