//! The arguments of `ctxview run`.

use std::ffi::OsString;

use super::Format;

const EXAMPLES: &str = "\
Examples:
  ctxview run -- cargo test                 a summary, and the exit status of cargo
  ctxview run -- sh -c 'make && make test'  a line of shell
  ctxview doc run:1a2b3c4d --section L40-90 more of the output
  ctxview run --background -- npm run e2e   the handle at once
  ctxview run --wait run:1a2b3c4d           the summary, when it is over";

/// Run a command, and print a summary in place of long output
///
/// Output of up to 4,000 bytes passes through unchanged. Longer output comes back as every distinct
/// error line, the closing lines, and a handle by which `ctxview doc` reads the rest. The newest
/// 8 MB are stored, with secrets masked. The exit status is the command's.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("job").required(true).args(["command", "wait", "stop", "list"]))]
pub struct Args {
    /// Print the handle at once, and leave the command running
    #[arg(long, conflicts_with_all = ["wait", "stop", "list"])]
    pub background: bool,

    /// Wait for a background job, print its summary and exit with its status
    #[arg(long, value_name = "HANDLE")]
    pub wait: Option<String>,

    /// With --wait: give up after this long, print the summary so far and exit with 124
    #[arg(long, value_name = "SECONDS", conflicts_with_all = ["command", "stop", "list"])]
    pub timeout: Option<u64>,

    /// End a job and all that it started, and print its summary
    #[arg(long, value_name = "HANDLE")]
    pub stop: Option<String>,

    /// List this session's runs
    #[arg(long)]
    pub list: bool,

    /// With json, the output is always stored and summarised, however short
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,

    /// Be the process that records a background job
    #[arg(long, hide = true, conflicts_with_all = ["wait", "stop", "list", "background"])]
    pub keep: bool,

    /// The program and its arguments
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    pub command: Vec<OsString>,
}
