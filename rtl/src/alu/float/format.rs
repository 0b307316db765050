use flitforge_spec::packet::DataType;

/// A binary floating-point format. The magnitudes are bit patterns without the sign.
#[derive(Clone, Copy, Default)]
pub struct Format {
    pub name: &'static str,
    pub bits: usize,
    pub exponent_bits: usize,
    pub fraction_bits: usize,
    pub bias: usize,
    pub negative_zero: usize,
    /// Every NaN result.
    pub nan: usize,
    pub largest_finite: usize,
    /// Any larger magnitude is a NaN.
    pub largest_number: usize,
    /// What a result beyond `largest_finite` becomes.
    pub overflow: usize,
}

impl Format {
    pub const F16: Self = Self::ieee("f16", 5, 10);
    pub const BF16: Self = Self::ieee("bf16", 8, 7);
    pub const F32: Self = Self::ieee("f32", 8, 23);
    pub const F64: Self = Self::ieee("f64", 11, 52);
    const E4M3: Self = Self {
        largest_finite: 0x7e,
        largest_number: 0x7e,
        overflow: 0x7e,
        ..Self::ieee("e4m3", 4, 3)
    };
    const E5M2: Self = Self { overflow: 0x7b, ..Self::ieee("e5m2", 5, 2) };

    const fn ieee(name: &'static str, exponent_bits: usize, fraction_bits: usize) -> Self {
        let bits = 1 + exponent_bits + fraction_bits;
        let infinity = ((1 << exponent_bits) - 1) << fraction_bits;
        Self {
            name,
            bits,
            exponent_bits,
            fraction_bits,
            bias: (1 << (exponent_bits - 1)) - 1,
            negative_zero: 1 << (bits - 1),
            nan: (1 << (bits - 1)) - 1,
            largest_finite: infinity - 1,
            largest_number: infinity,
            overflow: infinity,
        }
    }

    pub fn of(data_type: DataType) -> Option<Self> {
        match data_type {
            DataType::F16 => Some(Self::F16),
            DataType::Bf16 => Some(Self::BF16),
            DataType::F32 => Some(Self::F32),
            DataType::F64 => Some(Self::F64),
            DataType::E4m3 => Some(Self::E4M3),
            DataType::E5m2 => Some(Self::E5M2),
            _ => None,
        }
    }

    /// The width in which an adder works: a carry, the hidden bit, the fraction, and three bits for
    /// rounding, of which the lowest is set if anything was shifted out.
    pub(super) fn working_bits(self) -> usize {
        self.fraction_bits + 5
    }
}
