//! `ctxview config`.

use std::io::{self, Write};
use std::process::ExitCode;

use ctxview_meter::options::{Spec, TABLE};
use ctxview_meter::text::{Tone, one_line};
use serde_json::json;

use crate::install::config::{self, Listing, Standing, spelled};
use crate::platform::Env;
use crate::term::Screen;
use crate::term::format::{Format, json_pretty};

/// List, read and change the options
///
/// They are kept in your Claude Code settings, where /config shows them too, and a change reaches
/// running sessions.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview config list
  ctxview config set awareness on
  ctxview config set nudgeFrom 250k
  ctxview config set segments model,cost
  ctxview config unset nudgeFrom")]
pub struct Args {
    #[command(subcommand)]
    pub action: Option<Action>,

    /// The form of the report
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Debug, clap::Subcommand)]
pub enum Action {
    /// Every option, with its value and where that comes from
    #[command(after_help = "Example:\n  ctxview config list --format json")]
    List,
    /// Print an option's value
    #[command(after_help = "Example:\n  ctxview config get nudgeFrom")]
    Get {
        /// The option's name, such as nudgeFrom
        key: String,
    },
    /// Check a value and store it
    #[command(after_help = "Example:\n  ctxview config set nudgeFrom 250k")]
    Set {
        /// The option's name, such as nudgeFrom
        key: String,
        /// on or off, a count such as 400k, or one of the option's words
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Go back to an option's default
    #[command(after_help = "Example:\n  ctxview config unset nudgeFrom")]
    Unset {
        /// The option's name, such as nudgeFrom
        key: String,
    },
}

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let one = |spec: &'static Spec, line: fn(&Standing) -> String| -> anyhow::Result<String> {
        let standing = Listing::read(env)?.standing(spec);
        Ok(match args.format {
            Format::Json => json_pretty(&standing)?,
            Format::Text => one_line(&line(&standing)),
        })
    };
    let text = match &args.action {
        None | Some(Action::List) => list(args.format, env)?,
        Some(Action::Get { key }) => one(config::find(key)?, |it| spelled(&it.value))?,
        Some(Action::Set { key, value }) => {
            config::store_options(&[(key, value)], env)?;
            one(config::find(key)?, now_stands)?
        }
        Some(Action::Unset { key }) => match (config::unset(key, env)?, args.format) {
            (Some(spec), _) => one(spec, now_stands)?,
            (None, Format::Text) => format!("{key:?} is removed"),
            (None, Format::Json) => json_pretty(&json!({"key": key, "value": null}))?,
        },
    };
    writeln!(io::stdout(), "{text}")?;
    Ok(ExitCode::SUCCESS)
}

fn now_stands(standing: &Standing) -> String {
    let stands = format!("{} is {}", standing.key, spelled(&standing.value));
    match standing.variable() {
        Some(name) => {
            format!("{stands} for as long as {name} is set, which wins over the settings")
        }
        None => stands,
    }
}

fn list(format: Format, env: &Env) -> anyhow::Result<String> {
    let listing = Listing::read(env)?;
    let all: Vec<Standing> = TABLE.iter().map(|spec| listing.standing(spec)).collect();
    if format == Format::Json {
        return Ok(json_pretty(&json!({"options": all}))?);
    }
    let screen = Screen::of(env);
    let margin = TABLE.iter().map(|spec| spec.key.len()).max().unwrap_or(0) + 2;
    let entry = |(spec, standing): (&Spec, &Standing)| {
        let (key, value, source) = (spec.key, spelled(&standing.value), one_line(&standing.source));
        let value = match (&standing.problem, source.as_str()) {
            (None, "default") => value,
            (None, _) => {
                screen.painter.in_tone(&format!("{value}  (from {source})"), Tone::Permission)
            }
            (Some(problem), _) => {
                let text = format!("{value}  (the default; in {source}, {})", one_line(problem));
                screen.painter.in_tone(&text, Tone::Error)
            }
        };
        let help = screen.hanging(&format!("{} [{}]", spec.help, config::takes(spec)), margin);
        format!("{key:margin$}{value}\n{:margin$}{}", "", screen.painter.in_tone(&help, Tone::Dim))
    };
    Ok(Vec::from_iter(TABLE.iter().zip(&all).map(entry)).join("\n"))
}
