//! The conversation as the user saw it: the live branch of a transcript, in order, as typed items.
//!
//! Subagents' records, branches that a rewind left behind and the copies that a resume makes are
//! left out.

mod attachment;
mod branch;
mod entries;
mod preamble;
mod queue;
mod reader;
#[cfg(test)]
mod tests;
mod turns;

pub use branch::End;
pub use entries::{About, Conversation, Entry, Fork};
pub use preamble::{Preamble, Tool, server_of};
pub(crate) use reader::Reader;
pub use reader::ResultFilter;
pub use turns::Role;

pub use crate::item::*;
