//! Cheaper ways for Claude to get the same facts.

mod advice;
mod command_line;
pub mod doc;
pub mod guard;
mod rules;
pub mod run;
mod shorten;
mod worktree;

use std::io;
use std::path::PathBuf;

use advice::Adviser;
use serde::Deserialize;
use serde_json::Value;

use crate::env::Env;
use crate::hooks::Hook;
use crate::options::Savers;
use crate::platform::shell;
use crate::state::log;
use crate::state::reads::{self, Agent};

/// The session that a command runs in.
pub fn session_of(env: &Env) -> Option<&str> {
    env.var("CLAUDE_CODE_SESSION_ID")
}

/// The arguments of Bash, Read and Grep.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ToolInput {
    command: String,
    file_path: PathBuf,
    offset: Value,
    limit: Value,
    #[cfg(feature = "code")]
    #[serde(flatten)]
    grep: advice::Grep,
}

impl ToolInput {
    fn of(hook: &Hook) -> Option<Self> {
        serde_json::from_str(hook.payload.tool_input?.get()).ok()
    }
}

fn logged<T>(hook: &Hook, task: &str, result: io::Result<T>) -> Option<T> {
    result.inspect_err(|error| log::record(hook.env, format_args!("cannot {task}: {error}"))).ok()
}

/// Notes which agent is about to call `doc`. That command works with savers off, so this does too.
pub fn note_caller(hook: &Hook) -> Option<()> {
    let payload = hook.payload;
    let is_bash = payload.tool_name.as_deref() == Some("Bash");
    payload.tool_input.filter(|input| is_bash && input.get().contains("ctxview"))?;
    let (command, session) = (ToolInput::of(hook)?.command, payload.session_id.as_deref()?);
    let (agent, call) = (Agent::of(payload.agent_id.as_deref()), payload.tool_use_id.as_deref());
    logged(
        hook,
        "note who calls doc",
        doc::caller::claim(&command, session, &agent, call, hook.env),
    )
}

/// A pointer from the coming call to a cheaper one.
pub fn advice(hook: &Hook) -> Option<String> {
    let payload = hook.payload;
    let session = payload.session_id.as_deref().filter(|_| hook.options.savers != Savers::Off)?;
    let adviser =
        Adviser { session, agent: &Agent::of(payload.agent_id.as_deref()), env: hook.env };
    logged(hook, "advise", adviser.note(payload.tool_name.as_deref()?, &ToolInput::of(hook)?))?
}

/// What Claude gets in place of a long Bash result.
pub fn shorten(hook: &Hook) -> Option<Value> {
    let payload = hook.payload;
    let applies =
        hook.options.savers == Savers::Shorten && payload.tool_name.as_deref() == Some("Bash");
    let response = payload.tool_response.filter(|it| applies && it.get().len() > run::SHORT)?;
    let (command, response) =
        (ToolInput::of(hook)?.command, serde_json::from_str(response.get()).ok()?);
    let session = payload.session_id.as_deref();
    logged(hook, "shorten a result", shorten::replacement(&command, response, session, hook.env))?
}

/// The lines that teach Claude the commands, at the start of each window.
pub fn briefing(hook: &Hook) -> Option<String> {
    let payload = hook.payload;
    if let (Some("compact" | "clear"), Some(session)) =
        (payload.source.as_deref(), &payload.session_id)
    {
        logged(hook, "forget earlier reads", reads::forget_window(hook.env, session));
    }
    if hook.options.savers == Savers::Off {
        return None;
    }
    let ctxview = shell::own_command(hook.env);
    let mut lines = vec![
        "ctxview: the user has turned on these Bash commands, which keep the context small."
            .to_owned(),
        format!(
            "- `{ctxview} run -- CMD`: same exit status; long output comes back as its error lines, its \
             closing lines and a handle (run:ID) to the whole. `--background` suits a long job."
        ),
        format!(
            "- `{ctxview} doc PATH` (or run:ID, or `- --as KEY` for piped text): the contents; \
             `--section NAME` or `--section L10-40` a part; `--view full` all. Called again, it gives \
             only what changed."
        ),
    ];
    if cfg!(feature = "code") {
        lines.push(format!(
            "- `{ctxview} code outline FILE`, `code symbol NAME`, `code usages NAME`, `code calls NAME`, \
             `code changes`: declarations in place of whole source files."
        ));
    }
    if hook.options.savers == Savers::Shorten {
        lines.push(
            "Long Bash results arrive as such a summary and handle by themselves.".to_owned(),
        );
    }
    lines.extend(worktree::describe(&payload.project(hook.env)));
    Some(lines.join("\n"))
}
