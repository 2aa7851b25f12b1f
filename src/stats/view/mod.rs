//! The reports on the user's history and live sessions, as lines for a terminal.

pub mod calibration;
mod charts;
pub mod live;
pub mod overview;
mod panels;
mod table;
mod table_keys;
pub mod tables;
mod windows;
pub mod words;

pub use words::problems;
