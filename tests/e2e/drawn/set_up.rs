//! A set-up of the client, drawn from a seed.

use fastrand::Rng;
use serde_json::{Value, json};

const MODELS: &str = "opus sonnet haiku fable best opusplan claude-opus-5-6 claude-opus-5 \
    claude-opus-4-8 claude-opus-4-7 claude-opus-4-6 claude-opus-4-5 claude-opus-4-1 claude-sonnet-5 \
    claude-sonnet-4-6 claude-sonnet-4-5 claude-sonnet-4 claude-3-7-sonnet claude-3-5-haiku \
    claude-haiku-4-5 claude-mythos-5 claude-mythos-5-2 claude-fable-5-1 claude-opus-5-9 local-model \
    house-large";
const OTHER_MODELS: &str =
    "sonnet haiku claude-opus-4-8 claude-opus-4-6 claude-sonnet-4-6 claude-haiku-4-5";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    User,
    Project,
    Local,
    /// The local file of the main repository's root, wherever the session starts.
    RootLocal,
    Flag,
    Managed,
    ManagedAddition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Root,
    Subfolder,
    Worktree,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Nothing,
    Model(&'static str),
    Fallback,
    Autocompact(u64),
    /// With more flags.
    Resume(Vec<String>),
    Compaction,
}

#[derive(Debug)]
pub struct SetUp {
    pub variables: Vec<(&'static str, String)>,
    pub flags: Vec<String>,
    /// Several for one scope are laid over each other.
    pub settings: Vec<(Scope, Value)>,
    pub start: Start,
    pub event: Event,
}

fn word(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(Vec::from_iter(words.split(' '))).unwrap()
}

/// As a user, a gateway or a provider spells it.
fn model(rng: &mut Rng) -> String {
    let name = word(rng, MODELS);
    let dotted = name.rsplit_once('-').filter(|(start, end)| {
        end.len() == 1 && start.ends_with(|last: char| last.is_ascii_digit())
    });
    let spelled = match (rng.u8(0..10), name.starts_with("claude-"), dotted) {
        (0 | 1, true, Some((start, end))) => format!("anthropic/{start}.{end}"),
        (2, true, _) => format!("{name}-thinking"),
        (3, true, _) => format!("eu.anthropic.{name}-20260101-v1:0"),
        (4, true, _) => format!("team/{}", name.to_uppercase()),
        _ => name.to_owned(),
    };
    spelled + if rng.u8(0..6) == 0 { "[1m]" } else { "" }
}

fn window(rng: &mut Rng) -> u64 {
    rng.u64(100..700) * 1_000
}

fn scope(rng: &mut Rng) -> Scope {
    use Scope::*;
    rng.choice([User, Project, Local, RootLocal, Flag, Managed, ManagedAddition]).unwrap()
}

fn variable(rng: &mut Rng) -> (&'static str, String) {
    match rng.u8(0..12) {
        0 | 1 => ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", word(rng, "150000 250k 0.5m 60k junk").into()),
        2 | 3 => ("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", rng.u8(45..=100).to_string()),
        4 => ("CLAUDE_CODE_MAX_OUTPUT_TOKENS", word(rng, "4000 12000 64000").into()),
        5 => ("CLAUDE_CODE_DISABLE_1M_CONTEXT", "1".into()),
        6 => ("CLAUDE_CODE_MAX_CONTEXT_TOKENS", word(rng, "128000 262144").into()),
        7 => (word(rng, "DISABLE_AUTO_COMPACT DISABLE_COMPACT"), word(rng, "1 true 0").into()),
        8 => ("CLAUDE_CODE_DISABLE_UNKNOWN_MODEL_WINDOW_ENFORCEMENT", "1".into()),
        9 => ("ANTHROPIC_DEFAULT_MODEL", model(rng)),
        _ => (
            word(rng, "ANTHROPIC_DEFAULT_OPUS_MODEL ANTHROPIC_DEFAULT_SONNET_MODEL"),
            word(rng, "claude-opus-4-6 claude-sonnet-4-5 claude-opus-4-8 house-large").into(),
        ),
    }
}

fn setting(rng: &mut Rng, chosen: &str) -> Value {
    match rng.u8(0..10) {
        0..4 => json!({"autoCompactWindow": window(rng)}),
        4..7 => {
            let key = if rng.bool() { chosen } else { word(rng, "opus sonnet claude-opus-5-6") };
            let size = if rng.u8(0..4) == 0 { json!("auto") } else { json!(window(rng)) };
            json!({"modelSettings": {key: {"autoCompactWindow": size}}})
        }
        7 => json!({"autoCompactEnabled": rng.u8(0..3) == 0}),
        _ => {
            let (name, value) = variable(rng);
            json!({"env": {name: value}})
        }
    }
}

fn mistake(rng: &mut Rng) -> Value {
    let mistakes = [
        json!({"cleanupPeriodDays": 0}),
        json!({"permissions": {"allow": "Bash"}}),
        json!({"includeCoAuthoredBy": "false"}),
        json!({"sandbox": {"enabled": 1}}),
        // The client passes over these two alone.
        json!({"theme": 7}),
        json!({"effortLevel": "most"}),
    ];
    rng.choice(mistakes).unwrap()
}

impl SetUp {
    pub fn drawn(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (mut flags, mut settings) = (Vec::new(), Vec::new());
        let mut variables = Vec::from_iter((0..rng.u8(0..3)).map(|_| variable(rng)));
        let chosen = model(rng);
        match rng.u8(0..8) {
            0..3 => variables.push(("ANTHROPIC_MODEL", chosen.clone())),
            3..5 => settings.push((scope(rng), json!({"model": chosen}))),
            5..7 => flags.extend(["--model".to_owned(), chosen.clone()]),
            _ => {}
        }
        if rng.bool() {
            let renamed = word(rng, "claude-opus-5-5 claude-sonnet-4-6 claude-opus-4-5");
            settings.push((scope(rng), json!({"modelOverrides": {renamed: "house-large"}})));
        }
        for _ in 0..rng.u8(0..4) {
            let scope = scope(rng);
            settings.push((scope, setting(rng, &chosen)));
            if matches!(scope, Scope::Project | Scope::Local | Scope::RootLocal)
                && rng.u8(0..3) == 0
            {
                settings.push((scope, mistake(rng)));
            }
        }
        if rng.u8(0..15) == 0 {
            flags.extend(["--autocompact".to_owned(), window(rng).to_string()]);
        }
        let has_compact = !format!("{variables:?}{settings:?}").contains("DISABLE_COMPACT");
        let event = match rng.u8(0..12) {
            0 | 1 => Event::Model(word(rng, OTHER_MODELS)),
            2 | 3 => {
                // The first may be the session's own.
                let models = [word(rng, OTHER_MODELS), "claude-opus-4-7"];
                settings.push((Scope::User, json!({"fallbackModel": models})));
                Event::Fallback
            }
            4 | 5 if has_compact => Event::Autocompact(window(rng)),
            6 => Event::Resume(Vec::new()),
            7 => Event::Resume(vec!["--model".to_owned(), model(rng)]),
            8 if has_compact => Event::Compaction,
            _ => Event::Nothing,
        };
        let start = rng.choice([Start::Root, Start::Subfolder, Start::Worktree]).unwrap();
        Self { variables, flags, settings, start, event }
    }
}
