//! The reports on the user's history and live sessions, as lines for a terminal.

pub mod calibration;
pub mod live;
pub mod overview;
mod screen;
mod table;
pub mod tables;
mod words;

pub use screen::{Line, Screen};
pub use words::problems;
