//! What ctxview says in drawn set-ups, against where the client then compacts.
//!
//! `CTXVIEW_TEST_SEEDS` has the seeds. Each gives a line of verdicts, which `scripts/check-client` counts.

mod session;
mod set_up;

use std::collections::BTreeSet;

use ctxview_core::Tokens;
use session::Session;
use set_up::{Event, SetUp};

use crate::rig::{Gate, say};

/// A threshold is right if the client goes on this far below it, and stops at it.
const SHORT: u64 = 500;
/// Just short of a full window is as far as a reactive client can be taken.
const SHORT_OF_FULL: u64 = 25_000;
/// The row gives tenths of a thousand, rounded down.
const ROUNDING: u64 = 100;

/// A threshold with no `~`.
#[derive(Debug, Clone, Copy)]
struct Claim {
    goes_on_at: u64,
    /// `None` where it says that the whole window can be used.
    stops_at: Option<u64>,
}

impl Claim {
    /// From `…20k/1m tokens…347k until auto-compact`, in a row or a line.
    fn of(text: &str) -> Option<Self> {
        let words = Vec::from_iter(text.split(' '));
        let before = |word: &str| Some(words[words.iter().position(|it| *it == word)? - 1]);
        let (held, window) = before("tokens")?.split_once('/')?;
        let left = before("until").or(before("before"))?;
        let count = |text: &str| text.parse::<Tokens>().unwrap().0;
        let threshold = (!left.starts_with('~')).then(|| count(held) + count(left))?;
        Some(match threshold + ROUNDING > count(window) {
            true => Self { goes_on_at: threshold - SHORT_OF_FULL, stops_at: None },
            false => Self { goes_on_at: threshold - SHORT, stops_at: Some(threshold + ROUNDING) },
        })
    }
}

/// What each route says in a turn after the event, and the first size at which the client stopped.
fn run(set_up: &SetUp) -> (Vec<(&'static str, String)>, Option<u64>) {
    let mut session = Session::start(set_up);
    session.rig.script([say("Ready.", 20_000).output(0)]);
    session.rig.turn("begin");
    session.go_through(&set_up.event);

    let (rig, gate) = (&session.rig, Gate::default());
    rig.script([session.step(22_000), session.step(23_000).behind(&gate)]);
    rig.submit("go");
    let is_current = |row: &str| row.contains(" 22k/");
    let recorded = || std::fs::read_to_string(rig.transcripts().pop().unwrap()).unwrap();
    rig.wait_until("the first call", |_| {
        rig.has_run_its_script() && recorded().contains("22000.txt")
    });
    // A row that was drawn before the transcript had the reply cannot know who gave it.
    let _ = std::fs::remove_file(rig.home.join("statusline"));
    let screen = rig.wait_until("the rows", |screen| {
        screen.lines().iter().any(|it| is_current(it)) && is_current(&session.printed("statusline"))
    });
    let mut said = vec![
        ("after-tools", session.printed("post-tool-use")),
        ("status-line", session.printed("statusline")),
        ("plugin", screen.line_with(" 22k/").unwrap()),
    ];
    // That line is about the first model, whose threshold this turn never reaches.
    if set_up.event != Event::Fallback {
        said.push(("at-prompt", session.printed("prompt-submit")));
    }

    let claims = said.iter().filter_map(|(_, text)| Claim::of(text));
    let sizes =
        BTreeSet::from_iter(claims.flat_map(|it| it.stops_at.into_iter().chain([it.goes_on_at])));
    let (asked, compacted) = (rig.requests().len(), rig.compactions().len());
    rig.script(sizes.iter().map(|size| session.step(*size)).chain([say("Done.", 20_000)]));
    gate.open();
    rig.wait_until("the end", |screen| {
        rig.compactions().len() > compacted
            || rig.has_run_its_script()
            || screen.contains("limit reached")
    });
    let compaction = rig.compactions().get(compacted).map(|it| it.arrived);
    let sent = rig.requests()[asked..]
        .iter()
        .filter(|it| compaction.is_none_or(|at| it.arrived < at))
        .count();
    (said, [23_000].into_iter().chain(sizes).nth(sent))
}

#[test]
fn every_figure_without_a_mark_is_right_and_the_plugins_has_none() {
    let seeds = std::env::var("CTXVIEW_TEST_SEEDS").unwrap_or("1 2 3 4 5 6".into());
    let mut failed = Vec::new();
    for seed in seeds.split_whitespace().map(|seed| seed.parse().unwrap()) {
        let set_up = SetUp::drawn(seed);
        let Ok((said, stopped)) = std::panic::catch_unwind(|| run(&set_up)) else {
            println!("seed {seed}: run=unfinished\n{set_up:?}");
            failed.push(seed);
            continue;
        };
        let is_right = |claim: Claim| {
            let has_stopped = |size| stopped.is_some_and(|at| at <= size);
            !has_stopped(claim.goes_on_at) && claim.stops_at.is_none_or(has_stopped)
        };
        let verdict = |(route, text): &(&str, String)| match Claim::of(text).map(is_right) {
            Some(true) => format!("{route}=exact"),
            Some(false) => format!("{route}=wrong"),
            None if text.contains('~') => format!("{route}=marked"),
            None => format!("{route}=silent"),
        };
        let verdicts = Vec::from_iter(said.iter().map(verdict)).join(" ");
        println!("seed {seed}: {verdicts}");
        // The engine says nothing of a fallback model, so the window of an unknown one stays a guess.
        let is_unknown = |(route, text): &(&str, String)| *route == "plugin" && text.contains("/~");
        let is_excused = set_up.event == Event::Fallback && said.iter().any(is_unknown);
        if verdicts.contains("wrong") || !verdicts.contains("plugin=exact") && !is_excused {
            println!("{set_up:?}\n{said:#?}\nThe client stopped at {stopped:?}");
            failed.push(seed);
        }
    }
    assert!(failed.is_empty(), "seeds {failed:?}");
}
