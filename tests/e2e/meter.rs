//! The status line and the hooks, registered by hand, through all that can happen to a session.

use serde_json::{Value, json};

use crate::rig::*;

pub fn hooks_for(events: &[(&str, &str)]) -> Value {
    let entry = |(event, hook): &(&str, &str)| {
        (
            event.to_string(),
            json!([{"hooks": [{"type": "command", "command": format!("ctxview hook {hook}")}]}]),
        )
    };
    json!({"hooks": Value::from_iter(events.iter().map(entry))})
}

/// With the settings that the README gives.
pub fn by_hand(rig: Rig) -> Rig {
    let readme = include_str!("../../README.md");
    let block = readme.split("```json\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    rig.settings(serde_json::from_str(block).unwrap())
}

/// A session at 352k, reached in two turns.
fn heavy(args: &[&str]) -> Rig {
    let mut rig = by_hand(Rig::new());
    rig.start(args);
    rig.wait_for("waiting for the first reply");
    reply_at(&rig, 20_000);
    rig.script([say("Done.", 352_000).output(100)]);
    rig.turn("go on");
    rig.wait_for("35% · 352k/1m tokens");
    rig
}

/// Takes a turn, and returns what its prompt told Claude.
pub fn reply_at(rig: &Rig, held: u64) -> Vec<String> {
    rig.script([say("Done.", held).output(0)]);
    rig.turn(&format!("reach {held}"));
    rig.last_request().new_lines("ctxview:")
}

#[test]
fn the_row_and_the_line_give_the_true_headroom_and_the_client_compacts_when_they_say() {
    let rig = heavy(&[]);
    let screen = rig.wait_for("35% · 352k/1m tokens · 14.9k until auto-compact");
    assert_eq!(screen.colour_of("14.9k until"), Color::Rgb(255, 107, 128));
    assert_eq!(
        reply_at(&rig, 366_000),
        ["ctxview: your context holds 352k/1m tokens (35%); 14.9k until auto-compact"]
    );

    rig.wait_for("366k/1m tokens · 1k until auto-compact");
    reply_at(&rig, 367_000);
    rig.wait_for("367k/1m tokens · auto-compact next");
    assert_eq!(rig.compactions().len(), 0);

    reply_at(&rig, 25_000);
    assert_eq!(rig.compactions().len(), 1);
    let late = "ctxview: your context reached 367k/1m tokens (37%); auto-compact next, before you read this";
    assert_eq!(rig.last_request().lines("ctxview:").last().unwrap(), late);
    rig.wait_for("3% · 25k/1m tokens · 342k until auto-compact");
}

#[test]
fn after_compact_and_clear_the_figure_is_an_estimate() {
    let rig = heavy(&[]);
    for command in ["/compact", "/clear"] {
        rig.submit(command);
        rig.wait_for("~2% · ~20");
        let lines = reply_at(&rig, 150_000);
        assert!(lines.last().unwrap().starts_with("ctxview: your context holds ~20"), "{lines:?}");
        rig.wait_for("15% · 150k/1m tokens · 217k until auto-compact");
    }
}

#[test]
fn a_resumed_session_has_its_figure_and_its_threshold_at_once() {
    let mut rig = heavy(&[]);
    rig.resume();
    rig.wait_for("35% · 352k/1m tokens · 14.9k until auto-compact");
    assert!(reply_at(&rig, 353_000)[0].ends_with("; 14.9k until auto-compact"));
}

#[test]
fn a_rewind_takes_the_row_and_the_line_back() {
    let rig = heavy(&[]);
    rig.rewind("go on");
    rig.wait_for("2% · 20k/1m tokens · 347k until auto-compact");
    assert_eq!(
        reply_at(&rig, 21_000),
        ["ctxview: your context holds 20k/1m tokens (2%); 347k until auto-compact"]
    );
}

#[test]
fn a_smaller_model_leaves_no_headroom_with_the_status_line_or_without() {
    for has_status_line in [true, false] {
        let mut rig = by_hand(Rig::new());
        if !has_status_line {
            rig.edit_settings(json!({"statusLine": {"command": "true"}}));
        }
        rig.start(&[]);
        reply_at(&rig, 20_000);
        reply_at(&rig, 352_000);
        rig.submit("/model claude-opus-4-6");
        rig.wait_for("Switch model?");
        rig.press(key::ENTER);
        rig.wait_until("the switch", |screen| {
            let has_landed =
                std::fs::read_to_string(&rig.transcripts()[0]).unwrap().contains("Set model to");
            has_landed
                && (!has_status_line
                    || screen.contains("100% · 352k/200k tokens · auto-compact next"))
        });
        reply_at(&rig, 30_000);
        assert_eq!(rig.compactions().len(), 1);
        assert!(
            rig.last_request()
                .lines("ctxview:")
                .last()
                .unwrap()
                .contains("reached 352k/200k tokens (100%)")
        );
    }
}

#[test]
fn the_autocompact_command_moves_the_threshold() {
    let rig = heavy(&[]);
    rig.submit("/autocompact 500k");
    rig.wait_for("352k/1m tokens · 114.9k until auto-compact");
    assert!(reply_at(&rig, 400_000)[0].ends_with("; 114.9k until auto-compact"));
}

#[test]
fn the_autocompact_flag_is_inferred_and_outlives_clear() {
    let rig = heavy(&["--autocompact", "450k"]);
    rig.wait_for("352k/1m tokens · ~64.9k until auto-compact");
    rig.submit("/clear");
    rig.wait_for("~20k/1m tokens · ~397k until auto-compact");
    assert!(reply_at(&rig, 21_000)[0].ends_with("; ~397k until auto-compact"));
}

#[test]
fn a_large_first_request_raises_the_threshold_and_a_compaction_brings_it_back() {
    let mut rig = by_hand(Rig::new());
    rig.start(&[]);
    reply_at(&rig, 250_000);
    rig.wait_for("250k/1m tokens · ~250k until auto-compact");
    reply_at(&rig, 490_000);
    reply_at(&rig, 500_000);
    assert_eq!(rig.compactions().len(), 0);
    reply_at(&rig, 100_000);
    rig.wait_for("100k/1m tokens · 267k until auto-compact");
    assert_eq!(rig.compactions().len(), 1);
}

#[test]
fn the_row_narrows_with_the_terminal_and_a_gateway_gets_no_figure() {
    let mut rig = by_hand(Rig::new());
    rig.resize(50, 40);
    rig.start(&[]);
    reply_at(&rig, 0);
    rig.wait_for("no usage reported");
    assert_eq!(reply_at(&rig, 100_000), [""; 0]);
    let row = rig.wait_for("100k/1m").line_with("100k/1m").unwrap();
    assert_eq!(row.trim(), "▰▰▱▱▱▱▱▰▰▰▰▰▰▰▰▰▰▰▰▰ 10% · 100k/1m tokens");
}

#[test]
fn tool_results_bring_one_line_a_request_under_every_registration() {
    let every = ["PostToolUse", "PostToolUseFailure", "PostToolBatch"]
        .map(|event| (event, "post-tool-use"));
    for events in [&every[..2], &every[2..], &every] {
        let rig = Rig::new().settings(hooks_for(events));
        let slow = |command: &str| ("Bash", json!({"command": format!("sleep 1; {command}")}));
        rig.script([
            tools([slow("false")], 30_000),
            tools([slow("true"), slow("false"), slow("true")], 60_000),
            tools([slow("true")], 61_000),
            say("Done.", 62_000),
        ]);
        rig.headless(&["go"]);
        let told: Vec<_> =
            rig.requests().iter().map(|request| request.new_lines("ctxview:").join("+")).collect();
        let line = |held, percent, left| {
            format!(
                "ctxview: your context holds {held}k/1m tokens ({percent}%); {left}k until auto-compact"
            )
        };
        assert_eq!(told, ["".to_owned(), line(30, 3, 337), line(60, 6, 307), "".to_owned()]);
    }
}
