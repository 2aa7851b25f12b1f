//! What Claude Code sends, how it has been set up, and the rules by which it then compacts.

pub mod commands;
mod names;
pub mod payload;
pub mod results;
mod settings;
mod setup;
mod variables;
mod version;

pub use names::Names;
pub use settings::{Global, Layer, PLUGIN_KEYS, Settings, as_typed};
pub use setup::Setup;
pub use variables::{Variables, switch};
pub use version::Version;
