//! `statusline --wrap`. On a loaded machine any command may miss the 250 ms, so these ask again.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use super::*;
use crate::support::usage;

const ROW: &str = "42% · 84.1k/200k tokens";

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(90), "it never came about");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn payload(session: &str) -> Value {
    json!({
        "session_id": session,
        "model": {"id": "claude-sonnet-4-6"},
        "context_window": {"context_window_size": 200_000, "current_usage": usage(84_100, 0)},
    })
}

/// What is printed above the row, which must be there once.
#[track_caller]
fn above(machine: &Machine, command: &str, payload: &Value) -> String {
    let printed = machine.run(&["statusline", "--wrap", command], payload);
    let lines: Vec<&str> = printed.lines().collect();
    let (row, above) = lines.split_last().unwrap();
    assert!(row.contains(ROW) && printed.matches(ROW).count() == 1, "{printed}");
    above.join("\n")
}

/// Each call is of a session that has moved on, so that a slow command is not left to rest.
fn wait_for(machine: &Machine, command: &str, session: &str, expected: &str) {
    let mut payload = payload(session);
    eventually(|| {
        payload["prompt_id"] = json!(format!("{:?}", Instant::now()));
        above(machine, command, &payload) == expected
    });
}

fn runs(machine: &Machine) -> usize {
    fs::read_to_string(machine.project.join("runs")).map_or(0, |runs| runs.lines().count())
}

/// Counts its runs, and ends only once the test has made the file `go`.
const HELD_UP: &str =
    "echo >>runs; until [ -e go ] || [ ! -e runs ]; do sleep 0.05; done; echo done";

#[test]
fn the_wrapped_line_gets_the_payload_and_goes_above_the_row() {
    wait_for(
        &Machine::new(),
        "grep -o 'session-[a-z]*'; echo second",
        "session-a",
        "session-a\nsecond",
    );
}

#[test]
fn output_is_cut_at_64_kb_between_characters() {
    let (machine, start) = (Machine::new(), "x".repeat((64 << 10) - 2));
    for (end, kept) in [("é", "é"), ("xé", "x")] {
        write(&machine.project.join("text"), format!("{start}{end}"));
        wait_for(&machine, "cat text", "a", &format!("{start}{kept}"));
    }
}

#[test]
fn a_line_that_fails_shows_its_last_output_and_is_logged_once() {
    let machine = Machine::new();
    let command = "echo >>runs; cat text || { echo partial; exit 3; }";
    write(&machine.project.join("text"), "good");
    wait_for(&machine, command, "a", "good");
    fs::remove_file(machine.project.join("text")).unwrap();
    let (before, mut payload) = (runs(&machine), payload("a"));
    eventually(|| {
        payload["prompt_id"] = json!(runs(&machine).to_string());
        assert_eq!(above(&machine, command, &payload), "good");
        runs(&machine) > before + 3
    });
    let log = fs::read_to_string(machine.state.join("v1/log")).unwrap();
    assert_eq!(log.matches("exit status: 3").count(), 1, "{log}");
}

#[test]
fn each_session_has_its_own_last_output_and_a_new_one_borrows_from_its_folder() {
    let mut machine = Machine::new();
    let command = "[ ! -e broken ] && grep -o 'session-[a-z]'";
    for session in ["session-a", "session-b"] {
        wait_for(&machine, command, session, session);
    }
    write(&machine.project.join("broken"), "");
    assert_eq!(above(&machine, command, &payload("session-a")), "session-a");
    assert!(above(&machine, command, &payload("session-c")).starts_with("session-"));
    machine.project.push("other");
    write(&machine.project.join("broken"), "");
    assert_eq!(above(&machine, command, &payload("session-d")), "");
}

#[test]
fn a_slow_line_runs_once_and_finishes_though_the_status_line_is_killed() {
    let machine = Machine::new();
    let mut process = machine.process(&["statusline", "--wrap", HELD_UP]);
    let mut first =
        process.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    first.stdin.take().unwrap().write_all(payload("a").to_string().as_bytes()).unwrap();
    eventually(|| runs(&machine) == 1);
    // SAFETY: the group is that of our own child, which has not been waited for.
    unsafe { libc::killpg(first.id() as _, libc::SIGKILL) };
    first.wait().unwrap();

    for _ in 0..5 {
        assert_eq!(above(&machine, HELD_UP, &payload("a")), "");
    }
    assert_eq!(runs(&machine), 1);
    write(&machine.project.join("go"), "");
    eventually(|| above(&machine, HELD_UP, &payload("a")) == "done");
}

#[test]
fn a_slow_line_rests_until_more_than_the_clock_has_changed() {
    let machine = Machine::new();
    let mut payload = payload("a");
    let mut work = |cost: Value| {
        payload["cost"] = cost;
        machine.run(&["wrapped", "--", "echo >>runs; sleep 3"], &payload);
        runs(&machine)
    };
    assert_eq!(work(json!({"total_duration_ms": 1, "total_cost_usd": 1})), 1);
    assert_eq!(work(json!({"total_duration_ms": 2, "total_cost_usd": 1})), 1);
    assert_eq!(work(json!({"total_duration_ms": 3, "total_cost_usd": 2})), 2);
}

#[test]
fn a_line_that_calls_ctxview_itself_does_not_double_the_row() {
    wait_for(&Machine::new(), &format!("'{BINARY}' statusline; echo mine"), "a", "mine");
}

#[test]
fn the_wrapped_line_shows_where_no_state_can_be_kept() {
    let machine = Machine::new();
    write(&machine.state, "a file in the folder's place");
    wait_for(&machine, "echo mine", "a", "mine");
}

#[test]
fn the_wrapped_line_stays_when_the_row_is_hidden() {
    let machine = Machine::new();
    machine.run(&["hide"], "");
    let printed = || machine.run(&["statusline", "--wrap", "echo mine"], payload("a"));
    eventually(|| printed().trim_end() == "mine");
}
