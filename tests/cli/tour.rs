//! The main commands in the order of a first day, on a machine with no other program. They pass on
//! every system, and so tell a port that works from one that only compiles.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn json_of(machine: &Machine, args: &[&str]) -> Value {
    serde_json::from_str(&machine.run(&[args, &["--format", "json"]].concat(), "")).unwrap()
}

/// With the state where the system keeps it, and a session of one request at 84.1k.
fn after_one_request() -> Machine {
    let machine = Machine::new().with("PATH", "").with("CTXVIEW_STATE_DIR", "");
    let common =
        json!({"sessionId": SESSION, "cwd": machine.project, "timestamp": "2026-01-05T10:00:00Z"});
    let prompt = json!({"type": "user", "uuid": "u", "message": {"role": "user", "content": "Mend the café's menu."}});
    let answer = merged(reply("a", 84_100, 0), json!({"uuid": "a", "parentUuid": "u"}));
    machine.record(&[prompt, answer].map(|record| merged(record, common.clone())));
    machine
}

#[test]
fn from_setup_to_uninstall() {
    let machine = after_one_request();
    let before = "{\r\n  \"theme\": \"dark\"\r\n}\r\n";
    write(&machine.user_settings(), before);
    assert_eq!(json_of(&machine, &["setup", "--yes"])["changed"], true);
    assert_eq!(json_of(&machine, &["doctor"])["problems"], 0);

    let status = machine.status_at(84_100, 400_000);
    assert_eq!(machine.row(&status), "8% · 84.1k/1m tokens · 282.9k until auto-compact");
    let state = match std::env::consts::OS {
        "windows" => "AppData/Local",
        "macos" => "Library/Application Support",
        _ => ".local/state",
    };
    assert!(machine.home.join(state).join("ctxview/v1/sessions").join(SESSION).is_dir());

    machine.run(&["config", "set", "awareness", "on"], "");
    assert_eq!(machine.run(&["config", "get", "awareness"], ""), "on\n");
    assert!(machine.prompt("go").contains("84.1k/1m tokens (8%); 282.9k until auto-compact"));
    assert!(machine.step("b", 200_000).contains("200k/1m tokens (20%); 167k until auto-compact"));
    machine.run(&["config", "unset", "awareness"], "");

    machine.run(&["hide"], "");
    assert!(!machine.row(&status).contains("tokens"));
    machine.run(&["uninstall"], "");
    assert_eq!(fs::read_to_string(machine.user_settings()).unwrap(), before);
    assert!(!machine.home.join(".claude/ctxview").exists());
}

#[test]
fn the_reports_find_the_projects_session() {
    let machine = after_one_request();
    assert!(machine.run(&["context"], "").contains("84.1k/1m"));
    assert!(machine.run(&["stats"], "").contains("for 1 request in 1 session"));
    assert!(
        machine.run(&["stats", "--by", "session", "--project", "."], "").contains(&SESSION[..8])
    );
    assert!(machine.run(&["handoff"], "").contains("Mend the café's menu."));
}

#[test]
fn a_saved_note_reaches_the_next_session() {
    let machine = after_one_request();
    machine.run(&["handoff", "--save"], "Next: the desserts.");
    let start = json!({"source": "startup", "session_id": "next"});
    let told = machine.hook("session-start", &machine.hook_payload("SessionStart", start));
    assert!(told.contains("Next: the desserts."), "{told}");
}

#[test]
fn run_passes_on_a_programs_output_and_status() {
    let machine = after_one_request();
    let version = machine.run(&["--version"], "");
    assert!(machine.run(&["run", "--", BINARY, "--version"], "").starts_with(&version));
    machine.command(&["run", "--", BINARY, "--no-such-flag"]).assert().code(2);
    machine.command(&["run", "--", "no-such-program"]).assert().code(127);
}
