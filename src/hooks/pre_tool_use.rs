//! Before a tool call.
