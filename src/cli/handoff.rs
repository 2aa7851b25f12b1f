//! The arguments of `ctxview handoff`.

use std::path::PathBuf;

use super::Format;

/// Write a note to start a fresh session from
///
/// The note has the task, the latest requests, open to-do items, the files changed, the last
/// commands that failed and the branch. It is made from the transcript with no model call, stays
/// under 2,000 tokens, and has secrets masked.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview handoff > note.md
  echo 'The parser is done. Next: its error messages.' | ctxview handoff --save")]
pub struct Args {
    /// A session's .jsonl file [default: this session, else the folder's newest]
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    /// Keep the note for the next session in this folder, with the text on standard input added
    #[arg(long)]
    pub save: bool,
    /// Print what `/ctxview handoff` asks of Claude
    #[arg(long, hide = true, exclusive = true)]
    pub request: bool,
    /// Markdown, or an object that has it
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}
