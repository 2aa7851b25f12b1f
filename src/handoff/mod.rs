//! A note to start a fresh session from.

use crate::env::Env;
use crate::platform::shell;

/// How Claude makes a handoff.
pub fn steps(env: &Env) -> String {
    format!(
        "`{} handoff --save` takes, on standard input, a few lines of Markdown on where the work stands and what comes next. \
         It adds the task, the open to-do items and the files changed, and saves the note. \
         After /clear, the new session starts with that note.",
        shell::own_command(env)
    )
}
