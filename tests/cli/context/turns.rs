//! What each turn added and cost, and a subagent's own window.

use super::*;

fn column(report: &Value, key: &str) -> Value {
    list(report, "turns").map(|turn| turn[key].clone()).collect()
}

/// On Sonnet 4.6, after reading and writing so many thousands of tokens.
fn billed(id: &str, minute: u64, read: u64, written: u64) -> Value {
    let usage = json!({
        "cache_read_input_tokens": read * 1_000,
        "cache_creation_input_tokens": written * 1_000,
        "output_tokens": 1_000,
    });
    json!({
        "type": "assistant",
        "sessionId": SESSION,
        "timestamp": format!("2026-03-01T10:{minute:02}:00Z"),
        "message": {"id": id, "model": "claude-sonnet-4-6", "usage": usage},
    })
}

fn asked(text: &str) -> Value {
    json!({"type": "user", "sessionId": SESSION, "message": {"content": text}})
}

/// A session with a warm request and a cold one of the same size, and a workflow's subagent.
fn with_a_subagent() -> Machine {
    let machine = Machine::new();
    let transcript = machine.transcript(SESSION);
    let main = [
        asked("Count the stock in the shop"),
        billed("a", 0, 0, 100),
        billed("b", 1, 100, 0),
        billed("c", 21, 0, 100),
    ];
    append(&transcript, &main);
    let errand = [asked("Look in the cellar"), billed("x", 2, 0, 20), billed("y", 3, 20, 10)];
    let errand = errand.map(|mut record| {
        (record["isSidechain"], record["agentId"]) = (json!(true), json!("a33f"));
        record
    });
    append(
        &transcript.with_extension("").join("subagents/workflows/wf_1/agent-a33f.jsonl"),
        &errand,
    );
    machine
}

#[test]
fn each_turn_has_its_dollars_its_cached_tokens_and_its_miss() {
    let machine = with_a_subagent();
    let report = report(&machine);
    assert_eq!(column(&report, "cost_usd"), json!([null, 0.39, 0.045, 0.39]));
    assert_eq!(column(&report, "cached"), json!([null, 0, 100_000, 0]));
    let miss =
        json!({"cause": "idle", "tokens": 100_000, "cost_usd": 0.345, "pause_seconds": 1_200});
    assert_eq!(column(&report, "cache_miss"), json!([null, null, null, miss]));

    let stats = machine.run(&["stats", "--session", SESSION, "--format", "json"], "");
    assert_eq!(report["totals"], serde_json::from_str::<Value>(&stats).unwrap()["totals"]);
    assert_eq!(report["title"], "Count the stock in the shop");
    let details = machine.with("COLUMNS", "80").run(&["context", "details"], "");
    insta::assert_snapshot!("context_turns", details.split_once("\nTurns\n").unwrap().1);
}

#[test]
fn a_subagent_has_its_own_window_by_its_id_or_its_file() {
    let machine = with_a_subagent();
    let listed = &report(&machine)["subagents"][0];
    assert_eq!(json!([listed["agent"], listed["title"]]), json!(["a33f", "Look in the cellar"]));
    let shown = |args: &[&str]| -> Value {
        serde_json::from_str(&machine.run(&[&["context", "--format=json"], args].concat(), ""))
            .unwrap()
    };
    let by_id = shown(&["--agent", "A3"]);
    fs::copy(by_id["transcript"].as_str().unwrap(), machine.project.join("copy.jsonl")).unwrap();
    for report in [by_id, shown(&["--transcript", "copy.jsonl"])] {
        assert_eq!((&report["held"], total(&report)), (&json!(30_000), 30_000));
        assert_eq!(column(&report, "cost_usd"), json!([null, 0.09, 0.0585]));
        assert_eq!(report["totals"]["cost_usd"], listed["cost_usd"]);
    }
    assert!(machine.refusal(&["context", "--agent", "b"]).contains("no subagent whose id"));
}

#[test]
fn a_model_with_no_price_is_never_free() {
    let mut unpriced = billed("a", 0, 10, 0);
    unpriced["message"]["model"] = json!("our-own");
    let machine = Machine::new();
    append(&machine.transcript(SESSION), &[unpriced]);
    assert_eq!(column(&report(&machine), "cost_usd"), json!([null]));
    assert!(!machine.run(&["context", "details"], "").contains('$'));
}

#[test]
fn a_turn_is_as_large_as_the_growth_that_it_caused() {
    let mut session = Session::with_preamble(SYSTEM_PROMPT, &TOOLS);
    let before = session.prompt("go").read("a.rs", 5_000).held;
    let grown = session.grow(5_100).say("Seen.").held - before;
    let report = report(&machine_with(&session));
    let turn = &report["turns"][1];
    assert_eq!((&turn["tokens"], grown / 100), (&json!(grown), 70));
    let items = || list(turn, "items");
    assert_eq!(items().map(|item| item["tokens"].as_u64().unwrap()).sum::<u64>(), grown);
    assert_eq!(items().last().unwrap()["category"], "Unattributed");
}

#[test]
fn a_compact_command_comes_before_the_compaction_that_it_caused() {
    let mut session = Session::with_preamble(SYSTEM_PROMPT, &TOOLS);
    let command = "<command-name>/compact</command-name><command-args>keep the plan</command-args>";
    session.prompt("go").say("Done.").compact_by("manual").prompt(command);
    session
        .prompt("<local-command-stdout>Compacted</local-command-stdout>")
        .prompt("more")
        .say("Yes.");
    let report = report(&machine_with(&session));
    let roles = json!(["user", "assistant", "user", "compaction", "user", "assistant"]);
    assert_eq!(column(&report, "role"), roles);
    assert_eq!(report["turns"][2]["preview"], "/compact keep the plan");
    assert_eq!(total(&report), session.held);
}
