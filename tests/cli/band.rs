//! `ctxview band`, given what the mod passes on from the engine.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::support::{MODEL, Machine, SESSION, append, merged, reply, usage, write};

/// The engine after a reply that held 84.1k, under its default window.
fn figures(machine: &Machine, breakdown: Value) -> Value {
    let usual = json!({
        "apiUsage": usage(84_100, 100),
        "totalTokens": 84_200,
        "isAutoCompactEnabled": true,
        "autoCompactThreshold": 367_000,
        "autocompactSource": "experiment",
        "modelLabel": "Opus 5.6",
    });
    json!({
        "session": {
            "id": SESSION, "root": machine.project, "cwd": machine.project,
            "model": MODEL, "version": "2.1.358",
        },
        "usage": {"context": {"window": 1_000_000, "breakdown": merged(usual, breakdown)}},
        "requests": {"hasSent": true, "replies": 2},
    })
}

fn band(machine: &Machine, figures: Value) -> Value {
    serde_json::from_str(&machine.run(&["band"], figures)).unwrap()
}

fn text(spans: &Value) -> String {
    spans.as_array().unwrap().iter().map(|span| span["text"].as_str().unwrap()).collect()
}

/// The widest layout, without its meter.
fn words(band: &Value) -> String {
    text(&band["layouts"][0]["spans"]).split_once(' ').unwrap().1.to_owned()
}

fn words_for(breakdown: Value, more: Value) -> String {
    let machine = Machine::new();
    words(&band(&machine, merged(figures(&machine, breakdown), more)))
}

fn set(machine: &Machine, settings: Value) {
    write(&machine.user_settings(), settings.to_string());
}

fn options(options: Value) -> Value {
    json!({"pluginConfigs": {"ctxview@ctxview": {"options": options}}})
}

#[test]
fn the_spans_name_the_themes_colours() {
    let machine = Machine::new();
    let band = band(&machine, figures(&machine, json!({"apiUsage": usage(250_000, 0)})));
    assert_eq!(
        band["layouts"][0]["spans"],
        json!([
            {"text": "▰▰▰▰▰", "color": "warning"},
            {"text": "▱▱▰▰▰▰▰▰▰▰▰▰▰▰▰ ", "dim": true},
            {"text": "25%", "color": "warning"},
            {"text": " · 250k/1m tokens · ", "dim": true},
            {"text": "117k until auto-compact", "color": "warning"},
        ])
    );
}

#[test]
fn the_layouts_narrow_down_to_the_percentage() {
    let machine = Machine::new();
    let band = band(&machine, figures(&machine, json!({})));
    let layouts = band["layouts"].as_array().unwrap();
    for layout in layouts {
        assert_eq!(layout["width"], text(&layout["spans"]).chars().count());
    }
    let widths: Vec<_> = layouts.iter().map(|layout| layout["width"].as_u64().unwrap()).collect();
    assert_eq!(widths, [69, 61, 57, 41, 33, 29, 23, 15, 11, 2]);
}

#[test]
fn the_engines_threshold_wins_over_the_rules() {
    let flag = json!({"autoCompactThreshold": 110_000, "autocompactSource": "settings"});
    assert_eq!(words_for(flag, json!({})), "8% · 84.1k/1m tokens · 25.8k until auto-compact");
}

#[test]
fn the_default_that_the_engine_names_before_its_first_request_is_not_believed() {
    let start = json!({
        "apiUsage": null, "totalTokens": 18_000,
        "autoCompactThreshold": 967_000, "autocompactSource": "model-default",
    });
    let sent = |has_sent| words_for(start.clone(), json!({"requests": {"hasSent": has_sent}}));
    assert_eq!(sent(false), "~2% · ~18k/1m tokens · ~349k until auto-compact");
    assert_eq!(sent(true), "~2% · ~18k/1m tokens · ~949k until auto-compact");
}

#[test]
fn a_threshold_that_the_engine_never_acts_on_is_not_shown() {
    let reactive = json!({"autoCompactThreshold": 967_000, "autocompactSource": "auto"});
    assert_eq!(words_for(reactive, json!({})), "8% · 84.1k/1m tokens · 915.8k until auto-compact");
    let off = json!({"isAutoCompactEnabled": false});
    assert_eq!(words_for(off, json!({})), "8% · 84.1k/1m tokens · 892.8k before the limit");
}

#[test]
fn the_percentage_override_applies_though_the_engine_leaves_it_out() {
    let machine = Machine::new().with("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "50");
    let flag = json!({"autoCompactThreshold": 267_000, "autocompactSource": "settings"});
    let band = band(&machine, figures(&machine, flag));
    assert_eq!(words(&band), "8% · 84.1k/1m tokens · 55.8k until auto-compact");
}

#[test]
fn a_reply_without_usage_is_not_taken_for_an_empty_window() {
    let gateway = json!({"requests": {"lacksUsage": true}});
    assert_eq!(words_for(json!({"apiUsage": null}), gateway), "no usage reported");
}

#[test]
fn the_hooks_get_the_engines_threshold_while_the_row_is_hidden() {
    let machine = Machine::new();
    append(&machine.transcript(SESSION), &[reply("a", 20_000, 50), reply("b", 84_100, 100)]);
    machine.run(&["hide"], "");
    let band = band(&machine, figures(&machine, json!({"autoCompactThreshold": 110_000})));
    assert_eq!([&band["isHidden"], &band["layouts"]], [&json!(true), &json!([])]);

    let prompt = machine.hook_payload("UserPromptSubmit", json!({"prompt": "go"}));
    let said = machine.run(&["hook", "prompt-submit"], prompt);
    assert!(said.contains("holds 84.1k/1m tokens (8%); 25.8k until auto-compact"), "{said}");
}

#[test]
fn placement_never_gives_a_terminal_two_rows() {
    let ours = "'/opt/my tools/ctxview' statusline --wrap theirs";
    for (placement, status_line, on_terminal, elsewhere) in [
        ("auto", "theirs statusline", true, true),
        ("auto", ours, false, true),
        ("above-prompt", ours, true, true),
        ("statusline", "theirs", false, false),
    ] {
        let machine = Machine::new();
        let line = json!({"statusLine": {"type": "command", "command": status_line}});
        set(&machine, merged(line, options(json!({"placement": placement}))));
        let band = band(&machine, figures(&machine, json!({})));
        let has_row = band["layouts"] != json!([]);
        let drawn = (has_row && band["isOnTerminal"] == true, has_row);
        assert_eq!(drawn, (on_terminal, elsewhere), "{placement} with {status_line}");
    }
}

#[test]
fn the_band_gives_way_to_a_script_that_turns_out_to_call_ctxview() {
    let machine = Machine::new();
    let is_on_terminal = |command: &str| {
        set(&machine, json!({"statusLine": {"type": "command", "command": command}}));
        band(&machine, figures(&machine, json!({})))["isOnTerminal"] == true
    };
    assert!(is_on_terminal("~/mine.sh"));
    machine.run(&["statusline"], json!({"session_id": SESSION}));
    assert!(!is_on_terminal("~/mine.sh"));
    assert!(is_on_terminal("~/another.sh"));
}

#[test]
fn an_option_that_only_the_client_has_counts_and_its_defaults_do_not() {
    let machine = Machine::new();
    set(&machine, options(json!({"span": "compaction"})));
    let of_client = json!({"options": {"glyphs": "ascii", "span": "model"}});
    let band = band(&machine, merged(figures(&machine, json!({})), of_client));
    assert_eq!(words(&band), "21% | 84.1k/400k tokens | 282.8k until auto-compact");
}

#[test]
fn the_segments_say_what_would_outdate_them() {
    let machine = Machine::new();
    let head = machine.project.join(".git/HEAD");
    write(&head, "ref: refs/heads/topic\n");
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64;
    let more = json!({"usage": {
        "cost": {"usd": 1.5},
        "promptCache": {"isWarm": true, "ttl": "1h", "expiresAt": now + 3_599_000},
        "rateLimits": [{"kind": "five_hour", "percentUsed": 23.4, "resetsAt": "2999-01-01T00:00:00Z"}],
    }});
    let figures = merged(figures(&machine, json!({})), more);
    assert_eq!(band(&machine, figures.clone())["staleAt"], Value::Null);

    set(&machine, options(json!({"segments": "model,cost,limits,dir,branch,cache"})));
    let band = band(&machine, figures);
    let row = words(&band);
    assert!(row.contains("Opus 5.6 · $1.50 · 5h 23% · project · topic · cache cold in 5"), "{row}");
    assert!((now..now + 600_000).contains(&band["staleAt"].as_u64().unwrap()), "{band}");
    for file in [head, machine.user_settings()] {
        let mut watched = band["watch"].as_array().unwrap().iter().filter_map(Value::as_str);
        assert!(watched.any(|path| file == std::path::Path::new(path)), "{band}");
    }
}

#[test]
fn a_subagents_meter_is_of_its_own_model() {
    let machine = Machine::new();
    let agent = json!({
        "id": "a1", "model": "claude-sonnet-4-6", "tokenCount": 150_000, "contextWindowSize": 200_000,
    });
    let meter = machine.run(&["band", "--agent"], merged(figures(&machine, json!({})), agent));
    let meter: Value = serde_json::from_str(&meter).unwrap();
    assert_eq!(text(&meter), "▰▰▰▰▰▰▱▰ 75%");
    assert_eq!(meter[0]["color"], "error");
}

#[test]
fn input_from_anything_but_the_mod_is_refused_with_the_remedy() {
    let refused = Machine::new().command(&["band"]).write_stdin("{}").assert().failure();
    let message = String::from_utf8_lossy(&refused.get_output().stderr).into_owned();
    assert!(message.contains("update ctxview and its plugin together"), "{message}");
}
