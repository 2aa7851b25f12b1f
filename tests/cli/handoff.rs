//! `ctxview handoff`, and the delivery of a saved note.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::*;

fn said(text: &str) -> Vec<Value> {
    vec![json!({"type": "user", "message": {"role": "user", "content": text}})]
}

fn call(tool: &str, input: Value, result: &str, is_error: bool) -> Vec<Value> {
    let id = format!("{tool}{input}{is_error}");
    let asked = json!({"message": {"content": [{"type": "tool_use", "id": id, "name": tool, "input": input}]}});
    let answer = json!([{"type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error}]);
    vec![
        merged(reply(&id, 30_000, 10), asked),
        json!({"type": "user", "message": {"role": "user", "content": answer}}),
    ]
}

fn after(steps: &[Vec<Value>]) -> Machine {
    let machine = Machine::new().with("CLAUDE_PID", "1");
    let link = |(at, record): (usize, Value)| {
        let parent = at.checked_sub(1).map(|parent| parent.to_string());
        merged(
            record,
            json!({"uuid": at.to_string(), "parentUuid": parent, "cwd": "/srv/app", "gitBranch": "fix/parser"}),
        )
    };
    machine.record(&steps.concat().into_iter().enumerate().map(link).collect::<Vec<_>>());
    machine
}

fn saved() -> Machine {
    let machine = after(&[said("Fix the parser.")]);
    machine.run(&["handoff", "--save"], "Next: the error messages.");
    machine
}

fn start_in(machine: &Machine, folder: &Path, source: &str) -> String {
    let payload = machine.hook_payload(
        "SessionStart",
        json!({"session_id": "next", "source": source, "cwd": folder}),
    );
    machine.run(&["hook", "session-start"], payload)
}

fn start(machine: &Machine, source: &str) -> String {
    start_in(machine, &machine.project, source)
}

#[test]
fn the_note_has_what_a_fresh_session_needs() {
    let bash = |command, result, failed| call("Bash", json!({"command": command}), result, failed);
    let edit = |path, failed| call("Edit", json!({"file_path": path}), "", failed);
    let task = |number, subject| {
        call("TaskCreate", json!({"subject": subject}), &format!("Task #{number} created"), false)
    };
    let update =
        |id, status| call("TaskUpdate", json!({"taskId": id, "status": status}), "", false);
    let machine = after(&[
        said("Fix the parser.\n\n# It drops comments"),
        task(1, "Reproduce"),
        task(2, "Keep comments"),
        task(3, "Update the manual"),
        update("1", "completed"),
        update("2", "in_progress"),
        edit("/srv/app/src/lexer.rs", false),
        edit("/srv/app/src/untouched.rs", true),
        bash("cargo build", "Exit code 101", true),
        said("<task-notification>done</task-notification>"),
        said("Keep block\ncomments too."),
        edit("/srv/app/src/parser.rs", false),
        bash("cargo build", "Finished", false),
        bash("cargo test `pwd`", "Exit code 101\ntest nested ... FAILED\n1 of 9", true),
    ]);
    insta::assert_snapshot!(machine.run(&["handoff"], ""));
}

#[test]
fn files_are_named_from_the_project_wherever_the_shell_has_gone() {
    let machine = Machine::new();
    let edit =
        call("Edit", json!({"file_path": machine.project.join("web/package.json")}), "", false);
    let place = |(at, record): (usize, Value)| {
        merged(
            record,
            json!({"uuid": at.to_string(), "parentUuid": at.checked_sub(1).map(|at| at.to_string()), "cwd": machine.project.join("web")}),
        )
    };
    machine.record(&edit.into_iter().enumerate().map(place).collect::<Vec<_>>());
    assert!(machine.run(&["handoff"], "").ends_with("- `web/package.json`\n"));
}

#[test]
fn the_last_todo_list_counts() {
    let list = |status| {
        call(
            "TodoWrite",
            json!({"todos": [{"content": "One", "status": status}, {"content": "Two", "status": "pending"}]}),
            "",
            false,
        )
    };
    let note = after(&[said("Go."), list("pending"), list("completed")]).run(&["handoff"], "");
    assert!(note.ends_with("## Open to-do items\n\n- [ ] Two\n"), "{note}");
}

#[test]
fn a_long_session_still_fits_in_2000_tokens() {
    let step = |at: usize| {
        let long = format!("{at} {}", "语{}".repeat(2_000));
        [
            said(&long),
            call("Write", json!({"file_path": long}), "", false),
            call("Bash", json!({"command": long}), &long, true),
        ]
        .concat()
    };
    let note = after(&(0..60).map(step).collect::<Vec<_>>()).run(&["handoff"], "");
    assert!(ctxview_core::Tokenizer::Current.estimate(&note).0 < 2_000, "{note}");
    assert!(
        ["## Task", "## Latest requests", "## Files changed", "## Commands that failed"]
            .iter()
            .all(|heading| note.contains(heading))
    );
}

#[test]
fn secrets_are_masked_everywhere() {
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let machine = after(&[
        said(&format!("Use {secret}")),
        call("Bash", json!({"command": format!("login {secret}")}), &secret, true),
    ]);
    let note =
        machine.run(&["handoff", "--save", "--format", "json"], format!("The token is {secret}"));
    assert_eq!((note.matches("a1B2").count(), note.matches("[masked]").count()), (0, 4), "{note}");
}

#[test]
fn a_saved_note_arrives_once_and_the_user_sees_it() {
    for source in ["clear", "startup"] {
        let machine = saved();
        assert_eq!([start(&machine, "resume"), start(&machine, "compact")], ["", ""]);
        let arrival: Value = serde_json::from_str(&start(&machine, source)).unwrap();
        let context = arrival["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        assert!(
            context.contains("> Fix the parser.") && context.contains("Next: the error messages.")
        );
        let kept = arrival["systemMessage"].as_str().unwrap().split_once("kept at ").unwrap().1;
        assert!(context.ends_with(&fs::read_to_string(kept).unwrap()));
        assert_eq!(start(&machine, source), "");
    }
}

#[test]
fn a_note_that_was_only_printed_goes_nowhere() {
    let machine = after(&[said("Fix the parser.")]);
    machine.run(&["handoff"], "");
    assert_eq!(start(&machine, "clear"), "");
}

#[test]
fn saving_again_replaces_the_waiting_note() {
    let machine = saved();
    machine.run(&["handoff", "--save"], "Second thoughts.");
    assert!(start(&machine, "clear").contains("Second thoughts."));
    assert_eq!(start(&machine, "startup"), "");
}

#[test]
fn a_note_that_is_a_day_old_is_mentioned_and_not_injected() {
    let machine = saved();
    let note = fs::read_dir(machine.state.join("v1/data/handoffs/waiting"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    fs::File::options()
        .write(true)
        .open(note)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(86_401))
        .unwrap();
    let arrival = start(&machine, "startup");
    assert!(
        arrival.contains("over a day old") && !arrival.contains("additionalContext"),
        "{arrival}"
    );
}

#[test]
fn a_worktree_never_gets_anothers_note() {
    let machine = saved();
    let side = machine.project.join(".claude/worktrees/side");
    write(&side.join(".git"), "gitdir: ../../../.git/worktrees/side");
    assert_eq!(start_in(&machine, &side, "startup"), "");
    let project = machine.project.to_str().unwrap().to_owned();
    let machine = machine.with("CLAUDE_PROJECT_DIR", &project);
    assert_eq!(start_in(&machine, &side, "clear"), "");
    assert!(start(&machine, "clear").contains("Fix the parser."));
}

#[test]
fn another_open_session_cannot_clear_a_note_away() {
    let machine =
        after(&[said("Fix the parser.")]).with("CLAUDE_PID", &std::process::id().to_string());
    machine.run(&["handoff", "--save"], "");
    assert_eq!(start(&machine.with("CLAUDE_PID", "2"), "clear"), "");
}

#[test]
fn a_note_saved_below_the_project_is_the_projects() {
    let machine = after(&[said("Fix the parser.")]);
    fs::create_dir(machine.project.join("src")).unwrap();
    machine
        .command(&["handoff", "--save"])
        .current_dir(machine.project.join("src"))
        .assert()
        .success();
    assert!(start(&machine, "clear").contains("Fix the parser."));
}

#[test]
fn what_cannot_be_done_is_refused_with_its_remedy() {
    assert!(Machine::new().refusal(&["handoff"]).contains("--transcript"));
    let machine = after(&[said("Go.")]);
    let refusal = machine
        .command(&["handoff", "--save"])
        .write_stdin("word ".repeat(2_000))
        .assert()
        .failure();
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("shorten it"));
    assert_eq!(start(&machine, "clear"), "");
}
