//! Adding up requests, and what they cost.

use std::ops::AddAssign;

use ctxview_core::Tokens;
use ctxview_core::cost::{self, Charges, Dollars};
use ctxview_transcript::billing::{Pass, Request};
use serde::{Serialize, Serializer};

use super::History;

#[derive(Debug, Default, Clone, Copy)]
pub struct Tally {
    pub requests: u64,
    pub charges: Charges,
    /// Of the passes that have a price.
    pub cost: Dollars,
    /// Requests with a pass that has none.
    pub unpriced: u64,
    /// The most that one request held.
    pub peak: Tokens,
}

/// A tally as scripts see it.
#[derive(Debug, Serialize)]
struct Figures {
    requests: u64,
    input: Tokens,
    cache_write: Tokens,
    cache_read: Tokens,
    output: Tokens,
    cost_usd: Option<Dollars>,
    unpriced_requests: u64,
    cache_write_1h: Tokens,
    web_searches: u64,
    peak: Tokens,
}

impl Tally {
    /// The cost, unless nothing here has a price.
    pub fn known_cost(&self) -> Option<Dollars> {
        (self.unpriced == 0 || self.cost > Dollars::ZERO).then_some(self.cost)
    }

    /// The mean cost of the requests that have a price.
    pub fn mean_cost(&self) -> Option<Dollars> {
        let priced = self.requests.checked_sub(self.unpriced).filter(|count| *count > 0)?;
        Some(self.cost.per(priced))
    }

    fn figures(&self) -> Figures {
        let Charges { input, cache_write, cache_write_1h, cache_read, output, .. } = self.charges;
        Figures {
            requests: self.requests,
            input,
            cache_write,
            cache_read,
            output,
            cost_usd: self.known_cost(),
            unpriced_requests: self.unpriced,
            cache_write_1h,
            web_searches: self.charges.web_searches,
            peak: self.peak,
        }
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.figures().serialize(serializer)
    }
}

impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.requests += other.requests;
        self.charges += &other.charges;
        self.cost += other.cost;
        self.unpriced += other.unpriced;
        self.peak = self.peak.max(other.peak);
    }
}

impl<'a> std::iter::Sum<&'a Self> for Tally {
    fn sum<I: Iterator<Item = &'a Self>>(tallies: I) -> Self {
        let mut total = Self::default();
        tallies.for_each(|tally| total += tally);
        total
    }
}

impl History {
    pub fn tally(&self, request: &Request) -> Tally {
        self.tally_passes(request, |_| true)
    }

    /// Some of a request's passes. The request itself counts where the pass of its context does.
    pub fn tally_passes(&self, request: &Request, wanted: impl Fn(&Pass) -> bool) -> Tally {
        let mut tally = Tally::default();
        for pass in request.passes.iter().filter(|pass| wanted(pass)) {
            tally.charges += &pass.charges;
            match self.model(&pass.model).price {
                Some(price) => tally.cost += price.of(&pass.charges),
                None => tally.unpriced = 1,
            }
        }
        if wanted(request.context()) {
            (tally.requests, tally.peak) = (1, request.held());
            for result in request.results.iter().filter(|result| result.web_searches > 0) {
                tally.charges +=
                    &Charges { web_searches: result.web_searches, ..Charges::default() };
                tally.cost += cost::of_web_searches(result.web_searches);
            }
        }
        tally
    }
}
