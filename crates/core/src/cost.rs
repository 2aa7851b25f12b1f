//! What requests cost, at API list prices.

use serde::{Deserialize, Serialize};

use crate::Tokens;

/// US dollars per million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_write_5m: f64,
    pub cache_write_1h: f64,
    pub cache_read: f64,
    /// The factor on every rate in fast mode.
    pub fast: f64,
    /// The factor on every rate of a request that holds more than this many tokens.
    pub tier: Option<(Tokens, f64)>,
}

impl Price {
    /// Dollars for reading `held` back from a warm cache, as each further request does.
    pub fn reread(&self, held: Tokens) -> f64 {
        self.of_context(held, self.cache_read)
    }

    /// Dollars for writing `held` to the cache again, once it has gone cold.
    pub fn rewrite(&self, held: Tokens, for_an_hour: bool) -> f64 {
        self.of_context(held, if for_an_hour { self.cache_write_1h } else { self.cache_write_5m })
    }

    fn of_context(&self, held: Tokens, rate: f64) -> f64 {
        held.0 as f64 * rate * self.tier_factor(held) / 1e6
    }

    fn tier_factor(&self, held: Tokens) -> f64 {
        self.tier.filter(|(above, _)| held > *above).map_or(1.0, |(_, factor)| factor)
    }
}
