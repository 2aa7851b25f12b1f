//! When the user is offered a fresh session: once at each rung of a ladder of sizes.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Tokens;

const NAMES: [&str; 5] = ["laden", "heavy", "massive", "colossal", "titanic"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ladder {
    pub from: Tokens,
    /// Zero makes a ladder of one rung.
    pub every: Tokens,
}

/// Counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rung(u64);

impl Rung {
    pub const fn number(self) -> u64 {
        self.0
    }
}

/// The rung's name. Past the last name they go on as `titanic+1`.
impl fmt::Display for Rung {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.0.clamp(1, NAMES.len() as u64);
        f.write_str(NAMES[named as usize - 1])?;
        if self.0 > named { write!(f, "+{}", self.0 - named) } else { Ok(()) }
    }
}

impl Ladder {
    /// The highest rung that a size has reached.
    pub fn rung(&self, size: Tokens) -> Option<Rung> {
        (size >= self.from).then(|| {
            Rung((size - self.from).0.checked_div(self.every.0).unwrap_or(0).saturating_add(1))
        })
    }

    /// The size at which the rung after this one is reached.
    pub fn above(&self, rung: Rung) -> Option<Tokens> {
        (!self.every.is_zero()).then(|| self.from + self.every.scaled(rung.0, 1))
    }
}

/// How far up a session has been nudged. It keeps a size, so that it stays true if the ladder is changed.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Climb {
    spent_up_to: Option<Tokens>,
}

impl Climb {
    /// Spends the rung that `size` has reached, if it is new. Rungs that were jumped are spent with it.
    pub fn fire(&mut self, ladder: &Ladder, size: Tokens) -> Option<Rung> {
        let spent = self.spent_up_to.and_then(|spent| ladder.rung(spent));
        let rung = ladder.rung(size).filter(|rung| Some(*rung) > spent)?;
        self.spent_up_to = Some(size);
        Some(rung)
    }

    /// Re-arms the rungs above the size that a compaction left.
    pub fn compacted_to(&mut self, size: Tokens) {
        self.spent_up_to = self.spent_up_to.map(|spent| spent.min(size));
    }

    pub fn has_begun(&self) -> bool {
        self.spent_up_to.is_some()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LADDER: Ladder = Ladder { from: Tokens(300_000), every: Tokens(200_000) };

    fn fired(climb: &mut Climb, sizes: &[u64]) -> Vec<u64> {
        sizes
            .iter()
            .map(|size| climb.fire(&LADDER, Tokens(*size)).map_or(0, Rung::number))
            .collect()
    }

    #[test]
    fn a_rung_fires_once_even_if_the_size_dips_below_it() {
        let sizes = [299_999, 300_000, 299_000, 499_999, 500_000, 950_000];
        assert_eq!(fired(&mut Climb::default(), &sizes), [0, 1, 0, 0, 2, 4]);
    }

    #[test]
    fn a_compaction_rearms_only_the_rungs_above_the_new_size() {
        let mut climb = Climb::default();
        fired(&mut climb, &[720_000]);
        climb.compacted_to(Tokens(310_000));
        assert_eq!(fired(&mut climb, &[320_000, 510_000]), [0, 2]);
    }

    #[test]
    fn every_rung_has_a_name_of_its_own() {
        let names = [1, 2, 5, 7].map(|number| Rung(number).to_string());
        assert_eq!(names, ["laden", "heavy", "titanic", "titanic+2"]);
    }

    proptest! {
        #![proptest_config(ctxview_testing::seeded(256))]

        #[test]
        fn never_twice_for_one_rung_and_never_silent_on_a_new_one(
            from in 1u64..500_000,
            every in 1u64..300_000,
            sizes in prop::collection::vec(0u64..1_000_000, 1..60),
        ) {
            let ladder = Ladder { from: Tokens(from), every: Tokens(every) };
            let (mut climb, mut highest) = (Climb::default(), 0);
            for size in sizes {
                let reached = (from..=size).step_by(every as usize).count() as u64;
                let expected = (reached > highest).then_some(reached);
                prop_assert_eq!(climb.fire(&ladder, Tokens(size)).map(Rung::number), expected);
                highest = highest.max(reached);
            }
        }
    }
}
