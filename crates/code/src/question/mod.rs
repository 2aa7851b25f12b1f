//! The questions, one to a file.

mod calls;
mod changes;
mod find;
mod grep;
mod hierarchy;
mod leading;
mod map;
mod mentions;
mod near;
mod outline;
mod symbol;
mod type_graph;
mod usages;

pub use calls::{Callee, Caller, Calls, calls};
pub use changes::{Change, Changes, Status, changes};
pub use find::{NamePattern, NotANamePattern, find};
pub use grep::{Hit, NotATextPattern, TextPattern, grep};
pub use hierarchy::{Hierarchy, Relation, Relative, hierarchy};
pub use leading::Leading;
pub use map::{Ranked, map};
pub use near::near_names;
pub use outline::{Item, outline};
pub use symbol::{Excerpt, Lookup, members, symbol, symbol_at};
pub use usages::{Namesakes, Usage, Usages, usages};
