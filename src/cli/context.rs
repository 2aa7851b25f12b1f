//! The arguments of `ctxview context`.

use std::path::PathBuf;

use super::Format;

/// Show what fills the context window
///
/// Reads a session's transcript, live or past, with no model call. The breakdown covers the active
/// branch since the last compaction, and its parts add up to the tokens that the window holds.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview context                               The grid, for this folder's newest session
  ctxview context details                       Browse the system prompt, the tools and the turns
  ctxview context web                           Open the report in a browser
  ctxview context web --out r.html --no-open    Only write it
  ctxview context --transcript FILE --format json")]
pub struct Args {
    /// What to show [default: summary, or web where --out names an .html file]
    #[arg(value_enum, ignore_case = true)]
    pub view: Option<View>,

    /// The transcript to read [default: the session that this runs in, else this folder's newest]
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,

    /// Write to this file, which only you can read
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// Write the page and print its path, without opening a browser
    #[arg(long)]
    pub no_open: bool,

    /// With json, every view prints the whole breakdown
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,

    /// For the mod: styled spans as JSON, laid out for this many columns
    #[arg(long, value_name = "COLUMNS", hide = true, conflicts_with = "format")]
    pub spans: Option<u16>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// A grid of the window, its counts, the largest items and the findings
    Summary,
    /// A screen with the system prompt, the tools and every turn; plain text when piped
    Details,
    /// One HTML page that works offline
    Web,
}
