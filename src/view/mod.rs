//! What people look at.

pub mod context;
pub mod figures;
pub mod glyphs;
pub mod paint;
pub mod row;
pub mod segments;
pub mod stats;
pub mod text;
