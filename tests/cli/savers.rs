//! savers
