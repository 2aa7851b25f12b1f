//! The tokens that short answers have saved.
