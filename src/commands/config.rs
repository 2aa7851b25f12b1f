//! `ctxview config`.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::cli::Format;
use crate::cli::config::{Action, Args};
use crate::env::Env;
use crate::install::config::{self, Listing, Standing, spelled};
use crate::install::report::Look;
use crate::options::{Spec, TABLE};
use crate::view::paint::Tone;
use crate::view::text::one_line;

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let one = |spec: &'static Spec, line: fn(&Standing) -> String| -> anyhow::Result<String> {
        let standing = Listing::read(env)?.standing(spec);
        Ok(match args.format {
            Format::Json => serde_json::to_string_pretty(&standing)?,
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
            (None, Format::Json) => serde_json::json!({"key": key, "value": null}).to_string(),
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
        return Ok(serde_json::to_string_pretty(&serde_json::json!({"options": all}))?);
    }
    let look = Look::of(env);
    let margin = TABLE.iter().map(|spec| spec.key.len()).max().unwrap_or(0) + 2;
    let entry = |(spec, standing): (&Spec, &Standing)| {
        let (key, value, source) = (spec.key, spelled(&standing.value), one_line(&standing.source));
        let value = match (&standing.problem, source.as_str()) {
            (None, "default") => value,
            (None, _) => {
                look.painter.in_tone(&format!("{value}  (from {source})"), Tone::Permission)
            }
            (Some(problem), _) => {
                let text = format!("{value}  (the default; in {source}, {})", one_line(problem));
                look.painter.in_tone(&text, Tone::Error)
            }
        };
        let help = look.hanging(&format!("{} [{}]", spec.help, config::takes(spec)), margin);
        format!("{key:margin$}{value}\n{:margin$}{}", "", look.painter.in_tone(&help, Tone::Dim))
    };
    Ok(Vec::from_iter(TABLE.iter().zip(&all).map(entry)).join("\n"))
}
