//! Before a tool call: a note of who makes it, and perhaps a pointer to a cheaper one.

use ctxview_meter::options::Savers;

use super::{Hook, Reply};
use crate::savers::{Adviser, Agent, Shell, ToolInput, doc};

pub fn answer(hook: &Hook) -> Reply {
    Reply::saying(advice(hook))
}

fn advice(hook: &Hook) -> Option<String> {
    let Hook { env, payload, .. } = *hook;
    let (session, tool) = (payload.session_id.as_deref()?, payload.tool_name.as_deref()?);
    let agent = &Agent::of(payload.agent_id.as_deref());
    // `doc` works with savers off, so this does too.
    if let Some(shell) = Shell::of(tool) {
        let (command, call) = (ToolInput::of(payload)?.command, payload.tool_use_id.as_deref());
        let command = shell.as_posix(&command);
        hook.logged("note who calls doc", doc::caller::claim(&command, session, agent, call, env));
    }
    let input = (hook.options.savers != Savers::Off).then(|| ToolInput::of(payload))??;
    hook.logged("advise", Adviser { session, agent, env }.note(tool, &input))?
}
