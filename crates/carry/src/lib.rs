//! Carries a session's work over a compaction or into a new session.
//!
//! The [`card`] follows a compaction, the [`note`] starts a new session, and [`recall`] finds what
//! neither had room for. All three quote the transcript, and none of them calls a model.

pub mod card;
mod carrier;
pub mod deliver;
mod history;
pub mod kept;
mod marks;
pub mod note;
mod note_parts;
mod page;
pub mod pins;
pub mod recall;
pub mod receipt;
pub mod store;
mod summary;

pub use carrier::{Carrier, Delivery, HOOK_ROOM, RecallAccess, Session};
pub use history::history_filter;
pub use page::unreadable_sentence;
pub use summary::Summary;
