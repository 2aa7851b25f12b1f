//! The arguments of `ctxview uninstall`.

use super::Format;

/// Take out what setup put in, and give you your own status line back
///
/// Handoff notes, savings totals, options that you set later and the binary itself stay.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview uninstall --dry-run                   See what would go
  ctxview uninstall && cargo uninstall ctxview  Remove the binary too")]
pub struct Args {
    /// Say what would be done, and change nothing
    #[arg(long)]
    pub dry_run: bool,

    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}
