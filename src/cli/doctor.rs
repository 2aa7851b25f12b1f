//! The arguments of `ctxview doctor`.

use super::Format;

/// Say what is installed, when Claude Code will compact, and what is wrong
///
/// Checks the settings that apply in the current folder. Each problem comes with its remedy, and
/// makes the exit status 1.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview doctor
  ctxview doctor --format json | jq '.findings[] | select(.status == \"problem\")'")]
pub struct Args {
    /// Forget the logged errors, once they are dealt with
    #[arg(long)]
    pub clear_log: bool,

    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}
