//! Carrying the work over, from what the user types to what the next request has.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::rig::*;

const RULE: &str = "Mend the parser, and never touch vendor/";
const SAVE: &str = "echo 'Next: the lexer.' | ctxview handoff --save";

/// An open client in which some work has been done.
fn at_work(mut rig: Rig) -> Rig {
    rig.start(&[]);
    rig.script([bash("make test", 20_000), say("Begun.", 21_000)]);
    rig.turn(RULE);
    rig
}

fn hand_off(rig: &Rig) {
    rig.script([bash(SAVE, 22_000), say("Saved.", 23_000)]);
    rig.turn("/ctxview handoff");
    assert!(rig.last_request().tool_results().concat().contains("Saved a handoff note"));
}

#[track_caller]
fn assert_has_the_note(request: &Request) {
    let text = request.text();
    for part in [RULE, "Next: the lexer.", "> Begun.", "`make test`", "to go on from. It was saved"]
    {
        assert_eq!(text.matches(part).count(), 1, "{part}");
    }
    assert!(!text.contains("I would like a handoff"));
}

fn clear_and_go_on(rig: &Rig) {
    rig.submit("/clear");
    rig.wait_for("this session starts with your handoff note");
    rig.script([say("On it.", 20_000)]);
    rig.turn("continue");
    assert_has_the_note(&rig.last_request());
}

/// Submits `/ctxview fresh`, and waits for the turn in the new session.
fn go_fresh(rig: &Rig) -> Request {
    rig.script([say("At work again.", 20_000)]);
    rig.submit("/ctxview fresh");
    rig.wait_for("At work again.");
    let request = rig.last_request();
    assert!(request.new_text().contains("Please go on from the handoff note."));
    assert!(request.messages().iter().all(|message| message["role"] != "assistant"));
    request
}

#[test]
fn a_note_arrives_after_clear_and_only_once() {
    let mut rig = at_work(Rig::new().plugin());
    hand_off(&rig);
    assert!(rig.requests()[2].new_text().contains("`ctxview handoff --save` takes"));
    clear_and_go_on(&rig);
    assert!(rig.ctxview(&["handoff"]).contains(&format!("in an earlier session:\n> {RULE}")));

    rig.script([bash("ctxview recall makefile target", 21_000), say("Found.", 22_000)]);
    rig.turn("what did make say?");
    assert!(rig.last_request().tool_results().concat().contains("result of `Bash make test`"));

    rig.start(&[]);
    rig.turn("start again");
    assert!(!rig.last_request().text().contains("the lexer"));
}

#[test]
fn a_script_leaves_the_note_for_the_users_next_session() {
    let mut rig = at_work(Rig::new().plugin());
    hand_off(&rig);
    rig.stop();
    rig.headless(&["write a commit message"]);
    assert!(!rig.last_request().text().contains("the lexer"));
    rig.start(&[]);
    rig.turn("continue");
    assert_has_the_note(&rig.last_request());
}

#[test]
fn a_note_saved_after_cd_arrives() {
    let rig = Rig::new().plugin();
    let (other, notebook) = (rig.project.with_file_name("other"), rig.home.join(".claude.json"));
    fs::create_dir(&other).unwrap();
    let mut known: Value = serde_json::from_slice(&fs::read(&notebook).unwrap()).unwrap();
    known["projects"][other.to_str().unwrap()] = json!({"hasTrustDialogAccepted": true});
    fs::write(notebook, known.to_string()).unwrap();

    let rig = at_work(rig);
    rig.submit(&format!("/cd {}", other.display()));
    rig.wait_for("Moved to");
    hand_off(&rig);
    clear_and_go_on(&rig);
}

#[test]
fn fresh_ends_with_claude_at_work_in_a_new_session() {
    for client in [Client::Current, Client::OldestWithMod] {
        let rig = at_work(Rig::with_client(client).plugin());
        rig.script([bash(SAVE, 22_000), say("Saved.", 23_000)]);
        assert_has_the_note(&go_fresh(&rig));
    }
}

#[test]
fn fresh_during_a_turn_waits_for_its_end_and_carries_the_users_words() {
    let (rig, gate, written) = (at_work(Rig::new().plugin()), Gate::default(), Gate::default());
    rig.script([bash("true", 21_500).behind(&gate), say("The printer is done.", 21_800)]);
    rig.script([bash(SAVE, 22_000).behind(&written), say("Saved.", 23_000)]);
    rig.script([say("At work again.", 20_000)]);
    rig.submit("Now the printer");
    rig.wait_until("the request", |_| rig.requests().len() == 3);
    rig.submit("/ctxview fresh do the manual first");
    gate.open();
    // A scripted reply can outrun the transcript, which a model's 300 words cannot.
    let has_it = |path| fs::read_to_string(path).is_ok_and(|it| it.contains("do the manual first"));
    rig.wait_until("the transcript", |_| rig.transcripts().into_iter().any(has_it));
    written.open();
    rig.wait_for("At work again.");
    let text = rig.last_request().text();
    for part in ["> The printer is done.", "> do the manual first", "> Next: the lexer."] {
        assert_eq!(text.matches(part).count(), 1, "{part}");
    }
}

#[test]
fn fresh_works_from_inside_the_sandbox() {
    let has = |args: &[&str]| {
        Command::new(args[0]).args(&args[1..]).output().is_ok_and(|done| done.status.success())
    };
    if !has(&["bwrap", "--ro-bind", "/", "/", "true"]) || !has(&["socat", "-V"]) {
        return eprintln!(
            "skipped: the client's sandbox needs bubblewrap, socat and user namespaces"
        );
    }
    let sandbox = json!({"sandbox": {"enabled": true, "failIfUnavailable": true}});
    let rig = at_work(Rig::new().plugin().settings(sandbox));
    rig.script([bash(SAVE, 22_000), say("Saved.", 23_000)]);
    assert_has_the_note(&go_fresh(&rig));
    assert!(rig.requests()[3].tool_results().concat().contains("since the sandbox"));
}

#[test]
fn fresh_clears_nothing_unless_a_new_note_is_stored() {
    let rig = at_work(Rig::new().plugin());
    hand_off(&rig);
    rig.script([say("I would rather not.", 24_000)]);
    rig.submit("/ctxview fresh");
    rig.wait_for("Nothing was cleared, since no note was saved.");
    rig.turn("go on");
    assert!(rig.last_request().text().contains("I would rather not."));
}

#[test]
fn a_full_window_is_handed_off_without_a_compaction() {
    let rig = at_work(Rig::new().plugin());
    rig.script([say("Nearly full.", 368_000)]);
    rig.turn("more");
    rig.wait_for("auto-compact next");
    rig.submit("/ctxview handoff");
    rig.wait_for("would have set off a compaction");
    assert_eq!(rig.requests().len(), 3);
    let arrived = go_fresh(&rig).text();
    assert!(arrived.contains(RULE) && arrived.contains("> Nearly full."));
    assert_eq!((rig.requests().len(), rig.compactions().len()), (4, 0));
}

/// The request that follows the second of two automatic compactions.
fn after_two_compactions(rig: Rig) -> (Rig, String) {
    let rig = at_work(rig);
    for prompt in ["Now the lexer", "Now the printer"] {
        rig.script([bash("true", 22_000), bash("true", 370_000), say("Done.", 20_000)]);
        rig.turn(prompt);
    }
    assert_eq!(rig.compactions().len(), 2);
    let text = rig.last_request().text();
    (rig, text)
}

#[test]
fn the_first_instruction_outlasts_two_compactions() {
    let by_hooks = Rig::new();
    by_hooks.ctxview(&["setup", "--no-plugin", "--yes"]);
    for rig in [Rig::new().plugin(), by_hooks] {
        let (rig, text) = after_two_compactions(rig.options(json!({"carryOver": true})));
        for part in ["ctxview: carried over", RULE, "Now the lexer"] {
            assert_eq!(text.matches(part).count(), 1, "{part}");
        }
        rig.wait_for("ctxview: carried over your 3 prompts");
    }
}

#[test]
fn with_the_option_off_a_compaction_brings_nothing() {
    let (_, text) = after_two_compactions(Rig::new().plugin());
    assert!(text.contains(SUMMARY) && !text.contains("ctxview") && !text.contains(RULE));
}

#[test]
fn a_note_saved_before_a_compaction_comes_back_with_the_option_off() {
    let rig = at_work(Rig::new().plugin());
    rig.script([bash(SAVE, 22_000), bash("true", 370_000), say("Done.", 20_000)]);
    rig.turn("go on");
    let text = rig.last_request().text();
    assert_eq!((rig.compactions().len(), text.matches("> Next: the lexer.").count()), (1, 1));
}
