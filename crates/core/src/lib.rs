//! The arithmetic of ctxview: readings, thresholds, meter cells and when to speak.
//!
//! Nothing here touches a file, the clock or the environment.

pub mod calibrate;
pub mod cost;
pub mod estimate;
pub mod grid;
mod tokens;

pub use cost::Price;
pub use estimate::Tokenizer;
pub use tokens::{Figure, NotACount, Tokens};
