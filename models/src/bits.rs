//! Sets of ports, members or links, with bit `n` for number `n`.

/// The numbers in `set`, lowest first.
pub fn bits(mut set: u128) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// The set of these numbers.
pub fn set_of(numbers: impl IntoIterator<Item = usize>) -> u128 {
    numbers.into_iter().fold(0, |set, number| set | 1 << number)
}
