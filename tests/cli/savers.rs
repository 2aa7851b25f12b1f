//! `run`, `doc`, and the hooks that point to them.

mod doc;
mod guard;
mod hooks;
mod readers;
mod rules;
#[cfg(unix)]
mod run;

use serde_json::{Value, json};

use crate::support::{Machine, SESSION, merged};

fn in_session() -> Machine {
    Machine::new().with("CLAUDE_CODE_SESSION_ID", SESSION)
}

fn handle_in(text: &str) -> String {
    text[text.find("run:").unwrap_or_else(|| panic!("no handle in {text}"))..][..12].to_owned()
}

/// What a hook puts in `hookSpecificOutput`, or null.
fn hook(machine: &Machine, command: &str, event: &str, more: Value) -> Value {
    let reply = machine.run(&["hook", command], machine.hook_payload(event, more));
    if reply.is_empty() {
        return Value::Null;
    }
    serde_json::from_str::<Value>(&reply).unwrap()["hookSpecificOutput"].take()
}

fn before_call(machine: &Machine, agent: Option<&str>, tool: &str, input: Value) -> Value {
    let call = json!({"tool_name": tool, "tool_input": input});
    let agent = agent.map_or(json!({}), |id| json!({"agent_id": id}));
    hook(machine, "pre-tool-use", "PreToolUse", merged(call, agent))
}

fn session_start(machine: &Machine, source: &str) -> Value {
    hook(machine, "session-start", "SessionStart", json!({"source": source}))
}

/// Today's totals of one saver.
fn savings(machine: &Machine, saver: &str) -> Value {
    let days = std::fs::read(machine.state.join("v1/data/savings.json")).unwrap();
    let days: Value = serde_json::from_slice(&days).unwrap();
    days.as_object().unwrap().values().next_back().unwrap()[saver].clone()
}
