//! The views of a history.
