//! Which agent has read which text.
