//! Sharing a whole number out in proportion: a window over the grid's cells, or billed tokens
//! over estimates.

use crate::Tokens;

pub const COLUMNS: usize = 11;
pub const ROWS: usize = 8;
pub const CELLS: usize = COLUMNS * ROWS;

/// Shares of `total` in proportion to `weights`, which add up to it exactly. The largest
/// remainders round up. With no weight at all, the shares are even.
pub fn apportion(total: u64, weights: &[u64]) -> Vec<u64> {
    let even = weights.iter().all(|&weight| weight == 0);
    let weights = weights.iter().map(|&weight| if even { 1 } else { u128::from(weight) });
    let sum: u128 = weights.clone().sum();
    let (mut shares, remainders): (Vec<u64>, Vec<u128>) = weights
        .map(|weight| weight * u128::from(total))
        .map(|product| ((product / sum) as u64, product % sum))
        .unzip();
    let mut order: Vec<usize> = (0..shares.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(remainders[index]));
    let left = total - shares.iter().sum::<u64>();
    for &index in order.iter().take(left as usize) {
        shares[index] += 1;
    }
    shares
}

/// For each of the [`CELLS`] cells in turn, the index of the part that it shows. A part that is not
/// empty gets at least one, at the cost of the largest.
pub fn cells(parts: &[Tokens]) -> Vec<usize> {
    let weights: Vec<u64> = parts.iter().map(|part| part.0).collect();
    let mut counts = apportion(CELLS as u64, &weights);
    for index in (0..parts.len()).filter(|&index| !parts[index].is_zero()) {
        let richest = (0..parts.len()).max_by_key(|&other| counts[other]).unwrap_or(index);
        if counts[index] == 0 && counts[richest] > 1 {
            (counts[index], counts[richest]) = (1, counts[richest] - 1);
        }
    }
    let runs = counts.into_iter().enumerate();
    runs.flat_map(|(part, count)| std::iter::repeat_n(part, count as usize)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn counts<const N: usize>(parts: [u64; N]) -> [usize; N] {
        let cells = cells(&parts.map(Tokens));
        std::array::from_fn(|part| cells.iter().filter(|&&cell| cell == part).count())
    }

    #[test]
    fn cells_follow_the_shares_of_the_window() {
        assert_eq!(counts([25_000, 0, 50_000, 100_000, 25_000]), [11, 0, 22, 44, 11]);
    }

    #[test]
    fn a_speck_takes_its_cell_from_the_largest_part() {
        assert_eq!(counts([1, 1, 750_000, 250_000]), [1, 1, 64, 22]);
    }

    fn size() -> impl Strategy<Value = u64> {
        prop_oneof![Just(0), 0..100u64, 0..1_000_000u64, any::<u64>()]
    }

    proptest! {
        #![proptest_config(ctxview_testing::seeded(256))]

        #[test]
        fn there_are_always_88_cells_and_one_for_every_part(parts in prop::array::uniform6(size())) {
            let counts = counts(parts);
            prop_assert_eq!(counts.iter().sum::<usize>(), 88);
            if parts != [0; 6] {
                prop_assert_eq!(counts.map(|count| count > 0), parts.map(|part| part > 0));
            }
        }

        #[test]
        fn shares_add_up_to_the_total(total in size(), weights in prop::collection::vec(size(), 1..20)) {
            prop_assert_eq!(apportion(total, &weights).iter().sum::<u64>(), total);
        }
    }
}
