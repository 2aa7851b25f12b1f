//! `ctxview calibrate`.

use std::fs;

use serde_json::{Value, json};

use super::{columns, prompt, report, request};
use crate::support::{Machine, append, write};

/// Light sessions end at 70k. Heavy ones pass 100k early, and go on to 210k.
fn history(light: usize, heavy: usize) -> Machine {
    let machine = Machine::new().with("COLUMNS", "80");
    let heavy_sizes = [[60, 110].as_slice(), &[140; 20], &[210; 5]].concat();
    let sessions = [vec![vec![60, 70]; light], vec![heavy_sizes; heavy]].concat();
    for (number, sizes) in sessions.iter().enumerate() {
        let session = format!("s{number}");
        for (step, size) in sizes.iter().enumerate() {
            let (name, time) = (format!("{number}-{step}"), format!("03-01T10:{step:02}"));
            let turn = [prompt("go on"), request(&name, &session, "/w", &time, size * 1_000)];
            append(&machine.transcript(&session), &turn);
        }
    }
    machine
}

fn settings(machine: &Machine) -> Value {
    serde_json::from_slice(&fs::read(machine.user_settings()).unwrap()).unwrap()
}

#[test]
fn each_candidate_is_replayed_and_the_knee_is_recommended() {
    let machine = history(9, 3).with("CTXVIEW_NUDGE_EVERY", "100k");
    let all = report(&machine, &["calibrate", "--at", "100k", "--at", "50,000", "--at", "200000"]);
    assert_eq!(
        columns(&all, &["from", "sessions", "nudges", "spend_after_usd"]),
        json!([[50_000, 12, 15, 4.242], [100_000, 3, 6, 3.81], [200_000, 3, 3, 0.744]])
    );
    assert_eq!(all["recommended"], 100_000);
    insta::assert_snapshot!(machine.run(&["calibrate"], ""));
}

#[test]
fn only_apply_stores_the_recommendation_and_it_keeps_the_other_settings() {
    let machine = history(9, 3);
    write(&machine.user_settings(), r#"{"theme": "light"}"#);
    machine.run(&["calibrate"], "");
    assert_eq!(settings(&machine), json!({"theme": "light"}));
    machine.run(&["calibrate", "--apply"], "");
    let stored = json!({"ctxview@ctxview": {"options": {"nudgeFrom": 100_000}}});
    assert_eq!(settings(&machine), json!({"theme": "light", "pluginConfigs": stored}));
}

#[test]
fn a_thin_history_gives_no_recommendation_and_nothing_to_apply() {
    for (machine, why) in [(history(0, 0), "No billed requests in"), (history(2, 3), "too thin")] {
        assert!(machine.run(&["calibrate"], "").contains(why));
        assert_eq!(report(&machine, &["calibrate"])["recommended"], Value::Null);
        assert!(machine.refusal(&["calibrate", "--apply"]).contains("nothing was stored"));
        assert!(!machine.user_settings().exists());
    }
}

#[test]
fn a_size_that_auto_compact_comes_before_is_named_and_never_recommended() {
    let machine = history(9, 3);
    write(&machine.user_settings(), r#"{"autoCompactWindow": 120000}"#);
    let all = report(&machine, &["calibrate", "--at", "100k"]);
    assert_eq!([&all["threshold"], &all["recommended"]], [&json!(87_000), &Value::Null]);
    assert_eq!(all["rows"][0]["compacts_first"], true);
    // The default moves ahead of auto-compact. A size that the user chose stays.
    assert_eq!(all["current"], 65_250);
    assert!(!machine.run(&["calibrate"], "").contains("Auto-compact comes at"));
    let text = machine.with("CTXVIEW_NUDGE_FROM", "90k").run(&["calibrate"], "").replace('\n', " ");
    assert!(text.contains("Auto-compact comes at 87k"), "{text}");
}
