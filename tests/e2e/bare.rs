//! The plugin from its marketplace, on a machine with neither ctxview nor Rust.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;

use crate::rig::{BINARY, Gate, Reply, Rig, Screen, agent, output_of, say, tool};

/// With nothing on PATH but these.
fn with_only(tools: &[&str]) -> Rig {
    let rig = Rig::new().plugin();
    fs::remove_file(rig.bin.join("ctxview")).unwrap();
    for tool in tools {
        let found = output_of(Command::new("sh").args(["-c", "command -v $0", tool]));
        symlink(found.trim(), rig.bin.join(tool)).unwrap();
    }
    let path = rig.bin.to_str().unwrap().to_owned();
    rig.env("PATH", &path)
}

const OF_A_UNIX: [&str; 6] = ["sh", "sed", "mkdir", "tr", "sort", "head"];

fn instant(rig: &Rig, held: u64) -> Reply {
    let file = rig.write(&format!("{held}.txt"), "a\n");
    tool("Read", json!({"file_path": file}), held).output(100)
}

fn heard(rig: &Rig) -> Vec<Vec<String>> {
    rig.requests().iter().map(|request| request.new_lines("ctxview:")).collect()
}

#[test]
fn with_nothing_on_path_there_is_the_row_the_line_and_the_switch() {
    let mut rig = with_only(&[]).options(json!({"awareness": true}));
    rig.start(&[]);
    rig.wait_for(" tokens · ");
    rig.script([instant(&rig, 20_000), instant(&rig, 352_000), say("Done.", 352_000).output(100)]);
    rig.turn("go");
    let screen = rig.wait_for("35% · 352k/1m tokens · 14.9k until auto-compact");
    assert!(!screen.contains("error") && !screen.contains("Rust"), "{screen}");
    let line = "ctxview: your context holds 352k/1m tokens (35%); 14.9k until auto-compact";
    assert_eq!(heard(&rig)[2], [line]);

    rig.submit("/ctxview hide");
    rig.wait_for("/ctxview brings it back");
    rig.wait_gone("352k/1m tokens · ");
    rig.submit("/ctxview");
    rig.wait_for("352k/1m tokens · ");
}

#[test]
fn a_subagent_has_its_meter_and_its_line() {
    let mut rig = with_only(&[]).options(json!({"awareness": true, "awarenessSubagents": true}));
    let gate = Gate::default();
    rig.script([agent("SCOUT", 30_000), say("Waiting.", 31_000)]);
    rig.script(
        [instant(&rig, 60_000), say("Seen.", 61_000).behind(&gate)].map(|it| it.to("SCOUT")),
    );
    rig.start(&[]);
    rig.submit("send a scout");
    rig.wait_until("the meter", |screen| {
        screen.line_with("Look around").is_some_and(|line| line.ends_with("▰ 6%"))
    });
    let line = "ctxview: your context holds 60k/1m tokens (6%); 306.9k until auto-compact";
    rig.wait_until("the line", |_| heard(&rig).concat().iter().any(|it| it == line));
}

#[test]
fn a_binary_that_arrives_in_mid_session_doubles_no_line() {
    let mut rig = with_only(&OF_A_UNIX).options(json!({"awareness": true, "awarenessStep": 1_000}));
    let gate = Gate::default();
    rig.script([instant(&rig, 40_000), instant(&rig, 80_000).behind(&gate), say("Done.", 90_000)]);
    rig.start(&[]);
    rig.submit("go");
    rig.wait_until("the second request", |_| rig.requests().len() == 2);
    symlink(BINARY, rig.bin.join("ctxview")).unwrap();
    gate.open();
    rig.wait_for("90k/1m");
    rig.script([instant(&rig, 120_000), say("Done again.", 130_000)]);
    rig.turn("again");
    let size = |line: &String| line.split([' ', '/']).nth(4).unwrap().to_owned();
    let sizes = Vec::from_iter(heard(&rig).iter().map(|it| Vec::from_iter(it.iter().map(size))));
    assert_eq!(sizes[1..], [["40k"], ["80k"], ["90k"], ["120k"]]);
}

#[test]
fn a_turn_that_the_mod_speaks_in_starts_no_binary_after_a_call() {
    let mut rig = with_only(&OF_A_UNIX).options(json!({"awareness": true}));
    let noting = format!("#!/bin/sh\necho \"$*\" >>\"$HOME/runs\"\nexec '{BINARY}' \"$@\"\n");
    let noting = rig.write("noting", noting);
    output_of(Command::new("install").arg(noting).arg(rig.bin.join("ctxview")));
    rig.start(&[]);
    for (prompt, held) in [("go", 100_000), ("again", 200_000)] {
        rig.script([instant(&rig, held), say("Done.", held + 1_000)]);
        rig.turn(prompt);
        let line = format!("ctxview: your context holds {}k/1m", held / 1_000);
        assert_eq!(rig.last_request().new_lines(&line).len(), 1);
    }
    let runs = fs::read_to_string(rig.home.join("runs")).unwrap();
    assert!(runs.contains("hook prompt-submit") && !runs.contains("post-tool-use"), "{runs}");
}

#[test]
fn what_needs_the_binary_says_so_and_the_notice_goes_when_there_is_one() {
    let mut rig = with_only(&OF_A_UNIX);
    fs::write(rig.plugin_copy().join("Cargo.toml"), "").unwrap();
    rig.start(&[]);
    assert!(!rig.wait_for(" tokens · ").contains("needs the ctxview program"));
    rig.submit("/ctxview context");
    rig.wait_for("/ctxview context needs the ctxview program. Install Rust");

    let notice = "  ctxview: the option nudge needs the ctxview program. Install Rust";
    let has_notice = |screen: &Screen| screen.lines().iter().any(|it| it.starts_with(notice));
    let mut rig = rig.options(json!({"nudge": true}));
    rig.start(&[]);
    rig.wait_until("the notice under the row", |it| has_notice(it) && it.contains(" tokens · "));
    symlink(BINARY, rig.bin.join("ctxview")).unwrap();
    rig.script([say("Done.", 20_000)]);
    rig.turn("go");
    rig.wait_until("the row alone", |it| !has_notice(it) && it.contains("2% · 20k/1m tokens"));
    assert!(!rig.last_request().text().contains("ctxview"));
}
