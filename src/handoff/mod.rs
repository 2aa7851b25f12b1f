//! A note to start a fresh session from.
