//! `ctxview hook EVENT`: what one of Claude Code's events brings, from the payload on standard input.

use anyhow::Context;

use crate::env::Env;
use crate::hooks::{self, Hook};
use crate::host::payload;
use crate::host::settings::Settings;
use crate::hot::Arguments;
use crate::options::{self, Options};
use crate::state::log;

pub fn answer(arguments: &Arguments, input: anyhow::Result<String>, env: &Env) -> String {
    if env.is_on("CTXVIEW_DISABLE") {
        return String::new();
    }
    arguments.note_mistakes(env, &[]);
    let name = arguments.words.first().map_or("", String::as_str);
    dispatch(name, arguments, input, env)
        .inspect_err(|error| log::record(env, format!("hook {name}: {error:#}")))
        .unwrap_or_default()
}

fn dispatch(
    name: &str,
    arguments: &Arguments,
    input: anyhow::Result<String>,
    env: &Env,
) -> anyhow::Result<String> {
    let event = hooks::find(name).context("no such hook; see `ctxview hook --help`")?;
    let input = input?;
    let payload = payload::parse(&input).context("unreadable payload")?;
    let settings = Settings::of_user(env);
    // Whoever registers the hooks by hand does so to have Claude told.
    let defaults =
        Options { awareness: env.var("CLAUDE_PLUGIN_ROOT").is_none(), ..Options::default() };
    let options = defaults.with(&options::given(&arguments.flags, env, &settings));
    event.answer(&Hook::new(env, &payload, &options, settings))
}
