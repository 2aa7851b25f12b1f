//! Finding again what a compaction or a handoff left behind. The transcripts are read each time,
//! and nothing is stored.

mod passage;
mod query;
mod search;
mod turn;
mod view;

pub use query::Query;
pub use search::search;
pub use turn::turn;
