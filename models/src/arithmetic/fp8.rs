//! The two 8-bit floats of the Open Compute Project, to and from `f32`.

const SIGN: u8 = 0x80;

/// An 8-bit format. Codes without their sign are in the order of their magnitudes.
pub(super) struct Fp8 {
    fraction_bits: u8,
    /// The exponent of the smallest normal number, which the subnormals share.
    min_exponent: i32,
    /// The code of the largest finite number. Every code above it is a NaN or `infinity`.
    largest: u8,
    infinity: Option<u8>,
}

pub(super) const E4M3: Fp8 =
    Fp8 { fraction_bits: 3, min_exponent: -6, largest: 0x7e, infinity: None };
pub(super) const E5M2: Fp8 =
    Fp8 { fraction_bits: 2, min_exponent: -14, largest: 0x7b, infinity: Some(0x7c) };

impl Fp8 {
    pub fn widen(&self, bits: u8) -> f32 {
        let code = bits & !SIGN;
        let magnitude = if code <= self.largest {
            let binade = (code >> self.fraction_bits).saturating_sub(1);
            f32::from(code - (binade << self.fraction_bits)) * self.spacing(binade)
        } else if Some(code) == self.infinity {
            f32::INFINITY
        } else {
            f32::NAN
        };
        if bits & SIGN == 0 { magnitude } else { -magnitude }
    }

    /// The finite value nearest to `number`, with ties to even.
    pub fn round(&self, number: f32) -> u8 {
        let magnitude = number.abs().min(self.widen(self.largest));
        let (_, last_place, _) = num_traits::Float::integer_decode(magnitude);
        let exponent = i32::from(last_place) + f32::MANTISSA_DIGITS as i32 - 1;
        let binade = (exponent - self.min_exponent).max(0) as u8;
        // Rounding up to a power of two carries into the exponent field.
        let steps = (magnitude / self.spacing(binade)).round_ties_even() as u8;
        let sign = if number.is_sign_negative() { SIGN } else { 0 };
        sign | ((binade << self.fraction_bits) + steps)
    }

    /// The distance between neighbours, `binade` powers of two above the smallest normal number.
    fn spacing(&self, binade: u8) -> f32 {
        let doublings = (1u64 << binade) as f32;
        doublings / (1u64 << (i32::from(self.fraction_bits) - self.min_exponent)) as f32
    }
}
