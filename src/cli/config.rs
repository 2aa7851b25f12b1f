//! The arguments of `ctxview config`.

use super::Format;

/// List, read and change the options
///
/// They are kept in your Claude Code settings, where /config shows them too, and a change reaches
/// running sessions.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview config list
  ctxview config set awareness on
  ctxview config set nudgeFrom 250k
  ctxview config set segments model,cost
  ctxview config unset nudgeFrom")]
pub struct Args {
    #[command(subcommand)]
    pub action: Option<Action>,

    /// The form of the report
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Debug, clap::Subcommand)]
pub enum Action {
    /// Every option, with its value and where that comes from
    #[command(after_help = "Example:\n  ctxview config list --format json")]
    List,
    /// Print an option's value
    #[command(after_help = "Example:\n  ctxview config get nudgeFrom")]
    Get {
        /// The option's name, such as nudgeFrom
        key: String,
    },
    /// Check a value and store it
    #[command(after_help = "Example:\n  ctxview config set nudgeFrom 250k")]
    Set {
        /// The option's name, such as nudgeFrom
        key: String,
        /// on or off, a count such as 400k, or one of the option's words
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Go back to an option's default
    #[command(after_help = "Example:\n  ctxview config unset nudgeFrom")]
    Unset {
        /// The option's name, such as nudgeFrom
        key: String,
    },
}
