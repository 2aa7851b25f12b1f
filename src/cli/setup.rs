//! `ctxview setup`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use crate::install::config::Listing;
use crate::install::preview::Preview;
use crate::install::questions::{self, Talk};
use crate::install::setup::{Plan, Route};
use crate::platform::Env;
use crate::term::format::Format;

/// Install the plugin and set the status line
///
/// Edits your Claude Code settings (CLAUDE_CONFIG_DIR, or ~/.claude) after backing them up. A status
/// line that you already have is kept, above the row. On a terminal it shows the row for you to
/// choose its look, and asks which of the features that speak to Claude to turn on. Run it again after moving or upgrading the binary.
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

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let flags = [
        (args.statusline_only, Route::Nothing),
        (args.no_plugin, Route::Hooks),
        (args.plugin, Route::Plugin),
    ];
    let mut plan =
        Plan::new(flags.into_iter().find_map(|(is_given, route)| is_given.then_some(route)), env)?;
    // Settings that cannot be edited are refused before any question is put.
    let rehearsal = plan.rehearse()?;
    let has_a_user =
        io::stdin().is_terminal() && io::stdout().is_terminal() && args.format == Format::Text;
    if has_a_user && !(args.yes || args.dry_run || args.statusline_only) {
        let talk = &mut Talk { input: &mut io::stdin().lock(), out: &mut io::stdout() };
        plan.options = questions::ask(&Listing::read(env)?, &Preview::of(env), talk)?;
    }
    let outcome = if args.dry_run { rehearsal } else { plan.carry_out()? };
    outcome.print(
        args.dry_run,
        "ctxview is set up. Start a new Claude Code session to use it.",
        args.format,
        env,
    )?;
    Ok(ExitCode::SUCCESS)
}
