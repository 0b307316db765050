//! Random operands, weighted toward where arithmetic goes wrong.

use flitforge_spec::packet::{DataType, FLIT_BITS, Flit};
use rand::Rng;

#[derive(Clone, Copy)]
pub struct Corners {
    bits: u32,
    /// An integer's low half stands in for a fraction, so that carries cross its middle.
    fraction_bits: u32,
}

impl Corners {
    pub fn of(data_type: DataType) -> Self {
        let bits = data_type.bits() as u32;
        let fraction_bits = match data_type {
            DataType::E5m2 => 2,
            DataType::E4m3 => 3,
            DataType::Bf16 => 7,
            DataType::F16 => 10,
            DataType::F32 => 23,
            DataType::F64 => 52,
            _ => bits / 2,
        };
        Self { bits, fraction_bits }
    }

    /// Often a zero, a subnormal, one of the largest numbers, an infinity or a NaN.
    pub fn any(self, random: &mut impl Rng) -> u64 {
        let top = self.top_exponent();
        let exponent = match random.random_range(0..16) {
            0 | 1 => 0,
            2 => top,
            3 => top - 1,
            4 => 1,
            5 | 6 => random.random_range(0..=top.min(self.reach())),
            _ => random.random_range(0..=top),
        };
        self.pack(exponent, self.fraction(random), random)
    }

    /// Mostly an operand that cancels `other`, or overlaps it so that the sum must be rounded.
    pub fn near(self, other: u64, random: &mut impl Rng) -> u64 {
        let exponent = other >> self.fraction_bits & self.top_exponent();
        let mut moved = |by: u64| {
            let exponent = (exponent + random.random_range(0..=2 * by)).saturating_sub(by);
            exponent.min(self.top_exponent())
        };
        let [close, overlapping] = [moved(1), moved(self.reach())];
        match random.random_range(0..8) {
            0 => self.any(random),
            1 => {
                let neighbour = other.wrapping_add_signed(random.random_range(-2..=2));
                (neighbour ^ u64::from(random.random::<bool>()) << (self.bits - 1))
                    & ones(self.bits)
            }
            2 => {
                let differing = self.fraction(random) >> random.random_range(0..self.fraction_bits);
                self.pack(exponent, other & ones(self.fraction_bits) ^ differing, random)
            }
            3 | 4 => self.pack(close, self.fraction(random), random),
            _ => self.pack(overlapping, self.fraction(random), random),
        }
    }

    pub fn any_flit(self, random: &mut impl Rng) -> Flit {
        self.flit(|_| self.any(random))
    }

    pub fn flit_near(self, other: Flit, random: &mut impl Rng) -> Flit {
        self.flit(|at| self.near((other >> at) as u64 & ones(self.bits), random))
    }

    fn flit(self, mut element_at: impl FnMut(usize) -> u64) -> Flit {
        let lanes = (0..FLIT_BITS).step_by(self.bits as usize);
        lanes.fold(0, |flit, at| flit | Flit::from(element_at(at)) << at)
    }

    /// Runs of ones and lone bits make ties, long carries and lone sticky bits.
    fn fraction(self, random: &mut impl Rng) -> u64 {
        let [a, b] = [(); 2].map(|()| random.random_range(0..=self.fraction_bits));
        let pattern = match random.random_range(0..10) {
            0 => 0,
            1 => u64::MAX,
            2 => 1 << a,
            3 => 1 << a | 1 << b,
            4 => ones(a) ^ ones(b),
            5 => !(ones(a) ^ ones(b)),
            6 => random.random::<u64>() << a,
            _ => random.random(),
        };
        pattern & ones(self.fraction_bits)
    }

    fn pack(self, exponent: u64, fraction: u64, random: &mut impl Rng) -> u64 {
        let sign = u64::from(random.random::<bool>());
        sign << (self.bits - 1) | exponent << self.fraction_bits | fraction
    }

    fn top_exponent(self) -> u64 {
        ones(self.bits - 1 - self.fraction_bits)
    }

    /// How far apart two exponents can be before the smaller operand is only a sticky bit.
    fn reach(self) -> u64 {
        u64::from(self.fraction_bits) + 4
    }
}

fn ones(count: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - count)
}
