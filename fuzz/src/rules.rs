//! The patterns of `Read(…)` rules are refused or matched, and what covers a file covers it
//! whatever is denied after it. A line is a pattern.

#![no_main]

#[path = "../../src/host/permissions/paths.rs"]
mod paths;

use std::path::Path;

use paths::{Bases, Covered, Patterns};

fn covered(lines: &[&str]) -> Option<Covered> {
    let [start, settings, home] = ["/no/home/shop", "/no/home/.claude", "/no/home"].map(Path::new);
    let (mut patterns, bases) = (Patterns::default(), Bases { start, settings, home: Some(home) });
    lines.iter().try_for_each(|line| patterns.add(line, line, bases))?;
    patterns.build()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines = Vec::from_iter(text.lines().take(4));
    let Some((last, earlier)) = lines.split_last() else { return };
    let Some((before, after)) = covered(earlier).zip(covered(&lines)) else { return };
    for file in ["/no/home/shop/.env", "/no/home/shop/a/b.key", "/no/home/.ssh/id", "/no/a"] {
        let [was, is] = [&before, &after].map(|rules| rules.rule_on(Path::new(file)).is_some());
        assert!(is || !was || last.starts_with('!'));
    }
});
