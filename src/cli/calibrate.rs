//! The arguments of `ctxview calibrate`.

use ctxview_core::Tokens;

use super::stats::{HistoryArgs, TableFormat};

/// Find the nudge point that suits your history
///
/// Replays your sessions against each candidate for nudgeFrom. It recommends the knee: the size
/// that comes before the most spend while interrupting the fewest sessions.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview calibrate --since 30d           judge by the last month
  ctxview calibrate --at 120k --at 180k   compare sizes of your own
  ctxview calibrate --apply               store the recommendation as nudgeFrom")]
pub struct Args {
    /// Store the recommendation as nudgeFrom
    #[arg(long)]
    pub apply: bool,

    /// A size to try, in place of the usual candidates; may be repeated
    #[arg(long, value_name = "TOKENS")]
    pub at: Vec<Tokens>,

    /// The form of the report
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub format: TableFormat,

    #[command(flatten)]
    pub history: HistoryArgs,
}
