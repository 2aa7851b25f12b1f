//! `stats` against the client's own bill, and `sessions` against its own processes.

use serde_json::{Value, json};

use crate::rig::*;

fn parsed(output: String) -> Value {
    serde_json::from_str(&output).unwrap()
}

fn stats(rig: &Rig, args: &[&str]) -> Value {
    parsed(rig.ctxview(&[&["stats", "--format", "json"], args].concat()))
}

/// Runs a prompt, and gives the client's own cost of the session so far.
fn charged(rig: &Rig, args: &[&str]) -> f64 {
    let result = parsed(rig.headless(&[&["go", "--output-format", "json"], args].concat()));
    result["total_cost_usd"].as_f64().unwrap()
}

/// To a millionth, so that no wrong rate can hide behind the others.
fn agree(ours: &Value, theirs: f64) -> bool {
    theirs > 0.0 && ours.as_f64().is_some_and(|ours| (ours - theirs).abs() <= theirs * 1e-6)
}

fn counts(input: u64, writes: [u64; 2], read: u64, output: u64) -> Value {
    json!({
        "input_tokens": input,
        "cache_creation_input_tokens": writes[0] + writes[1],
        "cache_creation": {
            "ephemeral_5m_input_tokens": writes[0],
            "ephemeral_1h_input_tokens": writes[1],
        },
        "cache_read_input_tokens": read,
        "output_tokens": output,
    })
}

#[test]
fn every_model_in_the_table_costs_what_the_client_charges() {
    let table = parsed(Rig::new().ctxview(&["stats", "--list-prices", "--format", "json"]));
    let models: Vec<_> = table.as_object().unwrap().keys().collect();
    assert!(models.len() > 20, "{models:?}");

    let mut wrong = Vec::new();
    for model in models {
        // The client would otherwise send a retired model's requests to its successor.
        let rig = Rig::new().model(model).env("CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP", "1");
        let step = |usage: Value| bash("true", 0).usage(usage);
        let plain = || counts(1_100, [2_300, 4_700], 19_000, 530);
        rig.script([
            step(plain()),
            step(plain()).usage(json!({"speed": "fast"})),
            step(plain()).usage(json!({"inference_geo": "us"})),
            step(plain()).usage(json!({"server_tool_use": {"web_search_requests": 3}})),
            step(counts(1_000, [0, 0], 99_000, 70)),
            say("Done.", 0).usage(counts(1_001, [3_000, 6_000], 90_000, 310)),
        ]);
        let theirs = charged(&rig, &[]);
        let ours = stats(&rig, &["--by", "model"]);
        let row = &ours["rows"][0];
        if row["model"] != **model || row["requests"] != 6 || !agree(&row["cost_usd"], theirs) {
            wrong.push(format!("{model}: the client charged {theirs}, and stats has {row}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_advisors_pass_costs_what_the_client_charges() {
    let pass = |kind: &str, model: Option<&str>, mut usage: Value| {
        usage["type"] = json!(kind);
        if let Some(model) = model {
            usage["model"] = json!(model);
        }
        usage
    };
    let own = || pass("message", None, counts(10, [1_000, 0], 59_000, 100));
    let advice = pass("advisor_message", Some("claude-opus-4-7"), counts(61_000, [0, 0], 0, 900));
    // One model has a fast mode, and the other a tier that only the sum of its passes is over.
    for model in ["claude-opus-5-6", "claude-haiku-5-5"] {
        let rig = Rig::new().model(model);
        let passes =
            json!({"iterations": [own(), advice, own()], "speed": "fast", "inference_geo": "us"});
        rig.script([say("Done.", 0).usage(counts(20, [2_000, 0], 118_000, 200)).usage(passes)]);
        let theirs = charged(&rig, &[]);
        let totals = &stats(&rig, &[])["totals"];
        assert!(agree(&totals["cost_usd"], theirs), "{model}: {theirs} against {totals}");
    }
}

#[test]
fn a_subagent_a_compaction_a_resume_and_a_fork_are_each_billed_once() {
    let rig = Rig::new().env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
    let task =
        json!({"description": "look", "prompt": "ERRAND", "subagent_type": "general-purpose"});
    rig.script([
        tool("Agent", task, 20_000),
        say("Found it.", 9_000).to("ERRAND"),
        bash("true", 380_000),
        say("Done.", 30_000),
    ]);
    charged(&rig, &[]);
    let original = rig.session_id();
    rig.script([say("Resumed.", 31_000)]);
    charged(&rig, &["--resume", &original]);
    rig.script([say("Forked.", 32_000)]);
    let theirs = charged(&rig, &["--resume", &original, "--fork-session"]);
    assert_eq!(rig.compactions().len(), 1);

    let ours = stats(&rig, &["--by", "session"]);
    assert!(agree(&ours["totals"]["cost_usd"], theirs), "{theirs} against {ours:#}");
    assert_eq!(ours["compactions"]["count"], 1);
    let requests = |row: &Value| (row["session"] == *original, row["requests"].as_u64().unwrap());
    let rows: Vec<_> = ours["rows"].as_array().unwrap().iter().map(requests).collect();
    assert_eq!(rows, [(true, 6), (false, 1)]);
}

#[test]
fn a_session_is_listed_for_as_long_as_its_client_runs_with_no_status_line() {
    for client in [Client::Current, Client::Oldest] {
        let mut rig = Rig::with_client(client).model("claude-sonnet-4-6");
        let listed =
            |rig: &Rig| parsed(rig.ctxview(&["sessions", "--format", "json"]))["rows"].take();
        rig.script([say("Done.", 84_000).output(100)]);
        rig.start(&[]);
        rig.turn("go");
        rig.wait_until("an idle session", |_| listed(&rig)[0]["status"] == "idle");
        let session = &listed(&rig)[0];
        assert_eq!(session["session"], rig.session_id());
        assert_eq!(session["folder"], json!(rig.project));
        assert_eq!([&session["held"], &session["headroom"]], [84_000, 82_900]);

        rig.submit("/clear");
        rig.wait_until("the new session", |_| {
            let rows = listed(&rig);
            rows[0]["session"].is_string() && rows[0]["session"] != session["session"]
        });
        assert_ne!(listed(&rig)[0]["held"], 84_000);

        // A client that is killed leaves its record behind.
        rig.stop();
        assert_eq!(listed(&rig), json!([]));
    }
}
