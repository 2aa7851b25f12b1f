//! statusline
