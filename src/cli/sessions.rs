//! The arguments of `ctxview sessions`.

use super::stats::TableFormat;

/// List every live session, the nearest to compaction first
///
/// Shows each running Claude Code with its folder, its meter and how long it has been idle,
/// whether or not ctxview is its status line.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview sessions --watch         keep the list on the screen
  ctxview sessions --format json   the figures of each session, for a script")]
pub struct Args {
    /// Refresh every second until Ctrl-C; off a terminal, or as JSON, print the list again when it changes
    #[arg(long, short)]
    pub watch: bool,

    /// The form of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub format: TableFormat,
}
