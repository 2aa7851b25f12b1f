//! The arguments of `ctxview setup`.

use super::Format;

/// Install the plugin and set the status line
///
/// Edits your Claude Code settings (CLAUDE_CONFIG_DIR, or ~/.claude) after backing them up. A status
/// line that you already have is kept, above the row. On a terminal it asks which of the features
/// that speak to Claude to turn on. Run it again after moving or upgrading the binary.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview setup                    Install, and choose the features
  ctxview setup --yes              Install with the defaults: nothing reaches Claude
  ctxview setup --statusline-only  Only the row: no plugin and no hooks")]
pub struct Args {
    /// Only set the status line
    #[arg(long, group = "route")]
    pub statusline_only: bool,

    /// Register the hooks in the settings, as for a Claude Code that is too old for the plugin
    #[arg(long, group = "route")]
    pub no_plugin: bool,

    /// Install the plugin even if the Claude Code that is found looks too old for it
    #[arg(long, group = "route")]
    pub plugin: bool,

    /// Ask nothing, and leave the options as they are
    #[arg(long, short)]
    pub yes: bool,

    /// Say what would be done, and change nothing
    #[arg(long)]
    pub dry_run: bool,

    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}
