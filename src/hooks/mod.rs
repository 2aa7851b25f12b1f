//! One file per hook event.

mod pre_tool_use;
mod session_start;
