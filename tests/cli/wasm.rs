//! The mod's WebAssembly, as committed, held to the binary's spans and lines. Node.js runs it.

use assert_cmd::Command;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use crate::support::{Machine, SESSION, merged, reply, usage};

/// Puts each `[topic, question]` of its input to one instance, and prints the answers.
const DRIVER: &str = "
const fs = require('node:fs')
const { exports: it } = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(process.argv[1])))
const view = length => { const start = it.buffer(length); return Buffer.from(it.memory.buffer, start, length) }
const ask = ([topic, question]) => {
  const bytes = Buffer.from(`${topic} ${JSON.stringify(question)}`)
  bytes.copy(view(bytes.length))
  return JSON.parse(view(it.answer()).toString())
}
console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8')).map(ask)))";

fn answers(questions: &[Value]) -> Vec<Value> {
    let module = concat!(env!("CARGO_MANIFEST_DIR"), "/mod/meter.wasm");
    let mut node = Command::new("node");
    let done = node.args(["-e", DRIVER, module]).write_stdin(json!(questions).to_string()).assert();
    serde_json::from_slice(&done.success().get_output().stdout).unwrap()
}

#[test]
fn a_subagent_on_another_model_is_marked_where_a_flag_set_the_sessions_threshold() {
    for (threshold, model, left) in [
        (367_000, "claude-haiku-5-5", "; 267k until"),
        (117_000, "claude-opus-5-6", "; 17k until"),
        (117_000, "claude-haiku-5-5", "; ~267k until"),
    ] {
        let options = json!({"awareness": true, "awarenessSubagents": true});
        let world = json!({"variables": [], "settings": {}, "options": options, "platform": "linux", "session": SESSION});
        let session = json!({"id": SESSION, "root": "/app", "model": "claude-opus-5-6", "version": "2.1.358"});
        let breakdown = json!({"apiUsage": usage(20_000, 0), "isAutoCompactEnabled": true, "autoCompactThreshold": threshold});
        let figures = json!({"session": session, "usage": {"context": {"window": 1_000_000, "breakdown": breakdown}}});
        let agent = json!({"session": session, "id": "w", "model": model, "contextWindowSize": 1_000_000, "lastUsage": usage(100_000, 0)});
        let payload = json!({"agent_id": "w", "tool_calls": [{"tool_name": "Bash", "tool_use_id": "toolu_1", "tool_response": ""}]});
        let said = answers(&[
            json!(["world", world]),
            json!(["band", {"figures": figures, "now": 0, "isHidden": false}]),
            json!(["line", {"agent": agent, "payload": payload, "isBusy": true}]),
        ]);
        assert!(said[2].to_string().contains(left), "{model}: {}", said[2]);
    }
}

prop_compose! {
    fn options()(
        span in select(&["window", "compaction"][..]),
        glyphs in select(&["auto", "bars", "blocks", "ascii"][..]),
        segments in subsequence(&["model", "cost", "turns-left", "dir"][..], 0..=4),
        (awareness, warnings) in (prop::bool::weighted(0.8), any::<bool>()),
        (step, from) in (select(&[1_000, 20_000][..]), select(&[0, 0, 40][..])),
    ) -> Value {
        json!({
            "span": span, "glyphs": glyphs, "segments": segments.join(","), "awareness": awareness,
            "warnings": warnings, "awarenessStep": step, "awarenessFrom": from,
        })
    }
}

prop_compose! {
    /// A model, its window, and what the engine says of its threshold.
    fn engine()(
        (model, window) in select(&[("claude-opus-5-6", 1_000_000), ("claude-sonnet-4-6", 200_000), ("local", 1_000_000)][..]),
        (is_enabled, threshold) in (prop::bool::weighted(0.8), 67_000..167_000),
        source in select(&["settings", "env", "auto"][..]),
    ) -> (&'static str, u64, Value) {
        let said = json!({
            "isAutoCompactEnabled": is_enabled, "autoCompactThreshold": threshold, "autocompactSource": source,
        });
        (model, window, said)
    }
}

proptest! {
    #![proptest_config(ctxview_testing::seeded(40))]

    #[test]
    fn the_webassembly_and_the_binary_give_the_same_spans_and_lines(
        options in options(),
        (model, window, said) in engine(),
        // Each request's growth, its output, and the words in its call's result.
        requests in prop::collection::vec((1_000..38_000u64, 0..2_000u64, 0..3_000usize), 1..6),
    ) {
        let machine = Machine::new();
        let settings = json!({"pluginConfigs": {"ctxview@ctxview": {"options": options}}});
        crate::support::write(&machine.user_settings(), settings.to_string());
        let program = machine.run(&["band", "--program"], "").trim().to_owned();
        let world = json!({
            "variables": machine.vars, "settings": {"user": settings}, "options": options,
            "platform": "linux", "session": SESSION,
        });
        let (mut questions, mut of_binary, mut held) = (vec![json!(["world", world])], Vec::new(), 0);
        for (at, (growth, output, words)) in requests.into_iter().enumerate() {
            held += growth;
            let breakdown = merged(said.clone(), json!({"apiUsage": usage(held, output)}));
            let figures = json!({
                "session": {
                    "id": SESSION, "root": machine.project, "cwd": machine.project, "model": model,
                    "version": "2.1.358", "prompt": at.to_string(), "transcript": machine.transcript(SESSION),
                },
                "usage": {"context": {"window": window, "breakdown": breakdown}, "cost": {"usd": held as f64 / 1e5}},
                "requests": {"hasSent": true, "replies": at + 1},
                "options": options,
            });
            let call = json!({"tool_name": "Bash", "tool_use_id": format!("toolu_{at}"), "tool_response": "word ".repeat(words)});
            let batch = json!({"model": model, "context_window": {"context_window_size": window}, "tool_calls": [call]});
            let payload = machine.hook_payload("PostToolBatch", batch);

            machine.record(&[merged(reply(&at.to_string(), held, output), json!({"message": {"model": model}}))]);
            let band: Value = serde_json::from_str(&machine.run(&["band"], &figures)).unwrap();
            of_binary.push((band["layouts"].clone(), machine.hook("post-tool-use", &payload)));
            questions.push(json!(["band", {"figures": figures, "now": 0, "isHidden": false}]));
            questions.push(json!(["line", {"figures": figures, "payload": payload, "isBusy": true, "program": program}]));
        }
        let pair = |it: &[Value]| (it[0]["layouts"].clone(), it[1].as_str().unwrap_or_default().to_owned());
        prop_assert!(of_binary.iter().all(|(layouts, _)| layouts[0]["spans"].is_array()));
        prop_assert_eq!(Vec::from_iter(answers(&questions)[1..].chunks(2).map(pair)), of_binary);
    }
}
