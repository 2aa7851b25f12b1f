//! What people look at.

pub mod context;
pub mod stats;
pub mod text;
