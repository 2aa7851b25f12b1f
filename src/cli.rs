//! The command line. Each subcommand's arguments and help are in the file of its name.

pub mod band;
pub mod calibrate;
#[cfg(feature = "code")]
pub mod code;
pub mod config;
pub mod context;
pub mod doc;
pub mod doctor;
pub mod handoff;
mod hot;
pub mod run;
pub mod sessions;
pub mod setup;
pub mod stats;
pub mod uninstall;

use std::ffi::OsStr;
use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use crate::commands;
use crate::env::Env;
use crate::install::wrap;

const EXAMPLES: &str = "\
Examples:
  ctxview setup                      Put the row into Claude Code
  ctxview config set awareness on    Tell Claude how full its window is
  ctxview context                    See what fills the window
  ctxview stats                      See where your tokens went";

/// How full Claude Code's context window is, and how many tokens are left before auto-compact
#[derive(Debug, Parser)]
#[command(name = "ctxview", bin_name = "ctxview", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Setup(setup::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Config(config::Args),
    /// Show the row again
    #[command(after_help = "Example:\n  ctxview show")]
    Show,
    /// Hide the row, in every session; the lines for Claude go on
    #[command(after_help = "Example:\n  ctxview hide")]
    Hide,
    Context(context::Args),
    Handoff(handoff::Args),
    Stats(stats::Args),
    Calibrate(calibrate::Args),
    Sessions(sessions::Args),
    Run(run::Args),
    Doc(doc::Args),
    #[cfg(feature = "code")]
    Code(code::Args),
    /// Print completions for a shell
    #[command(after_help = "Example:\n  source <(ctxview completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  ctxview manual | man -l -")]
    Manual,
    Band(band::Args),
    #[command(name = wrap::WORKER, hide = true)]
    Wrapped {
        command: String,
    },
}

/// The form of a report.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// The whole command line, with the two commands that never run through it.
pub fn definition() -> clap::Command {
    let after_the_two = |command: clap::Command| {
        let order = command.get_display_order();
        command.display_order(order + 2)
    };
    Cli::command()
        .mut_subcommands(after_the_two)
        .subcommands([hot::statusline().display_order(0), hot::hook().display_order(1)])
}

/// One command's help, whatever else was on its line.
pub fn print_help(command: &OsStr, flag: &OsStr) {
    if let Err(help) = definition().try_get_matches_from([OsStr::new("ctxview"), command, flag]) {
        // A reader that has gone wants no more.
        let _ = help.print();
    }
}

pub fn run(env: &Env) -> ExitCode {
    let cli =
        Cli::from_arg_matches(&definition().get_matches()).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        Command::Setup(args) => commands::setup::run(args, env),
        Command::Uninstall(args) => commands::uninstall::run(args, env),
        Command::Doctor(args) => commands::doctor::run(args, env),
        Command::Config(args) => commands::config::run(args, env),
        Command::Context(args) => commands::context::run(args, env),
        Command::Handoff(args) => commands::handoff::run(args, env),
        Command::Stats(args) => commands::stats::run(args, env),
        Command::Calibrate(args) => commands::calibrate::run(args, env),
        Command::Sessions(args) => commands::sessions::run(args, env),
        Command::Run(args) => commands::run::run(args, env),
        Command::Doc(args) => commands::doc::run(args, env),
        #[cfg(feature = "code")]
        Command::Code(args) => commands::code::run(args, env),
        Command::Show => commands::visibility::run(false, env),
        Command::Hide => commands::visibility::run(true, env),
        Command::Completions { shell } => commands::completions::run(shell),
        Command::Manual => commands::completions::manual(),
        Command::Wrapped { command } => wrap::work(&command, env),
        Command::Band(args) => commands::band::run(args, env),
    };
    outcome.unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        eprintln!("ctxview: {}", crate::view::text::one_line(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let of_json = || cause.downcast_ref::<serde_json::Error>()?.io_error_kind();
        cause.downcast_ref::<io::Error>().map(io::Error::kind).or_else(of_json)
            == Some(io::ErrorKind::BrokenPipe)
    })
}
