//! `ctxview sessions`. The test's own process stands in for each client.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::{columns, report};
use crate::support::{Machine, append, merged, reply, write};

/// A client that has been idle for ten and a half minutes.
fn register(machine: &Machine, session: &str, more: Value) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64;
    let record = json!({
        "pid": std::process::id(), "sessionId": session, "cwd": machine.project,
        "version": "2.1.358", "status": "idle", "statusUpdatedAt": now - 630_000,
    });
    let path = machine.home.join(format!(".claude/sessions/{session}.json"));
    write(&path, merged(record, more).to_string());
}

fn machine() -> Machine {
    let machine = Machine::new().with("COLUMNS", "120");
    let small_window = json!({"message": {"model": "claude-sonnet-4-6"}});
    append(&machine.transcript("roomy"), &[reply("a", 20_000, 0), reply("b", 250_000, 0)]);
    append(&machine.transcript("tight"), &[merged(reply("c", 150_000, 0), small_window)]);
    register(&machine, "roomy", json!({}));
    register(&machine, "tight", json!({"status": "busy"}));
    machine
}

#[test]
fn the_least_headroom_comes_first_and_an_unknown_one_last() {
    let machine = machine();
    register(&machine, "elsewhere", json!({"cwd": "/no/such/folder"}));
    assert_eq!(
        columns(&report(&machine, &["sessions"]), &["session", "held", "headroom", "status"]),
        json!([
            ["tight", 150_000, 17_000, "busy"],
            ["roomy", 250_000, 117_000, "idle"],
            ["elsewhere", null, null, "idle"]
        ])
    );
    let text = machine.run(&["sessions"], "");
    let lines: Vec<_> = text.lines().collect();
    assert!(
        ["project", "▰", "75%", "17k", "busy"].iter().all(|part| lines[1].contains(part)),
        "{text}"
    );
    assert!(["25%", "117k", "idle 1"].iter().all(|part| lines[2].contains(part)), "{text}");
    assert_eq!(machine.run(&["sessions", "--format", "csv"], "").lines().count(), 4);
    assert!(!machine.state.exists(), "listing wrote state");
}

#[test]
fn each_session_is_judged_by_its_own_projects_settings() {
    let machine = machine();
    write(&machine.project.join(".claude/settings.json"), r#"{"autoCompactWindow": 300000}"#);
    let done =
        machine.command(&["sessions", "--format", "json"]).current_dir(&machine.home).assert();
    let all = serde_json::from_slice(&done.success().get_output().stdout).unwrap();
    assert_eq!(columns(&all, &["threshold"]), json!([[267_000], [167_000]]));
}

#[test]
fn what_an_ended_client_left_behind_is_not_a_session() {
    let machine = Machine::new();
    let mut ended = machine.process(&["--version"]).stdout(Stdio::null()).spawn().unwrap();
    ended.wait().unwrap();
    register(&machine, "gone", json!({"pid": ended.id(), "procStart": "1"}));
    write(&machine.home.join(".claude/sessions/half.json"), "{\"pid\":");
    assert_eq!(machine.run(&["sessions"], ""), "No Claude Code session is running.\n");
}

#[test]
fn watching_prints_the_list_again_when_it_changes() {
    let machine = machine();
    let mut command = machine.process(&["sessions", "--watch", "--format", "json"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lists = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next =
        || columns(&serde_json::from_str(&lists.next().unwrap().unwrap()).unwrap(), &["held"]);
    let before = next();
    append(&machine.transcript("roomy"), &[reply("d", 360_000, 0)]);
    let after = next();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!([before, after], [json!([[150_000], [250_000]]), json!([[360_000], [150_000]])]);
}

#[test]
fn a_session_has_its_title_its_cost_and_the_state_of_its_cache() {
    let machine = Machine::new().with("COLUMNS", "80");
    let twenty_minutes_ago =
        (jiff::Timestamp::now() - jiff::SignedDuration::from_mins(20)).to_string();
    for (session, for_an_hour) in [("brief", 0), ("long", 100_000)] {
        let usage = json!({
            "input_tokens": 0, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 100_000,
            "cache_creation": {"ephemeral_1h_input_tokens": for_an_hour},
        });
        let more = json!({"timestamp": twenty_minutes_ago, "sessionId": session, "message": {"usage": usage}});
        let title = json!({"type": "ai-title", "aiTitle": format!("A {session} cache")});
        append(&machine.transcript(session), &[merged(reply(session, 0, 0), more), title]);
        register(&machine, session, json!({}));
    }
    let errand =
        merged(reply("errand", 0, 5_000), json!({"isSidechain": true, "sessionId": "long"}));
    append(&machine.transcript("long/subagents/agent-1"), &[errand]);
    assert_eq!(
        columns(
            &report(&machine, &["sessions"]),
            &["title", "cost_usd", "cache", "cache_rewrite_usd"]
        ),
        json!([["A brief cache", 0.5, "cold", 0.5], ["A long cache", 0.9, "warm", 0.8]])
    );
    let text = machine.run(&["sessions"], "");
    assert!(
        ["A brief cache", "$0.90", "cold $0.50", "warm "].iter().all(|it| text.contains(it)),
        "{text}"
    );
}

#[test]
fn the_session_that_draws_the_list_is_named_and_not_called_busy() {
    let machine = machine().with("CLAUDE_CODE_SESSION_ID", "tight");
    let drawn = machine.run(&["sessions", "--spans", "120"], "");
    assert!(drawn.contains("this one") && drawn.contains("idle 1"), "{drawn}");
    assert!(!drawn.contains("busy"), "{drawn}");
    assert!(machine.run(&["sessions"], "").contains("busy"));
}

#[test]
fn a_wide_terminal_keeps_room_for_the_title() {
    let title = "Count the stock in the shop and the barn";
    for width in ["160", "200"] {
        let machine = machine().with("COLUMNS", width);
        append(&machine.transcript("tight"), &[json!({"type": "ai-title", "aiTitle": title})]);
        let text = machine.run(&["sessions"], "");
        assert!(text.contains(title), "{text}");
    }
}
