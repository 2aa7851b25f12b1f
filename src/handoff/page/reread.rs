//! What can be read back out of a note, this version's or an earlier one's.

use super::{OWN_WORDS, PLAN, REQUESTS, SESSION, TASK};

pub fn task(note: &str) -> Option<String> {
    quotations(note, TASK).into_iter().next()
}

pub fn plan(note: &str) -> Option<String> {
    quotations(note, PLAN).into_iter().next()
}

pub fn requests(note: &str) -> Vec<String> {
    quotations(note, REQUESTS)
}

pub fn own_words(note: &str) -> String {
    // Release 0.1.0 did not quote them.
    let bare = || Vec::from_iter(under(note, OWN_WORDS)).join("\n").trim().to_owned();
    quotations(note, OWN_WORDS).into_iter().next().unwrap_or_else(bare)
}

/// The id of the session that it is about.
pub fn session(note: &str) -> Option<&str> {
    let head = note.lines().take_while(|line| !line.starts_with("## "));
    head.filter_map(|line| line.strip_prefix(SESSION)?.split('`').nth(1)).next()
}

/// The line that best says what it is about.
pub fn title(note: &str) -> Option<String> {
    let text = task(note).or_else(|| plan(note)).unwrap_or_else(|| own_words(note));
    let mut lines = text.lines().map(|line| line.trim_start_matches('#').trim());
    lines.find(|line| !line.is_empty()).map(str::to_owned)
}

fn under<'a>(note: &'a str, heading: &'a str) -> impl Iterator<Item = &'a str> {
    let from = note.lines().skip_while(move |line| *line != heading).skip(1);
    from.take_while(|line| !line.starts_with("## "))
}

fn quotations(note: &str, heading: &str) -> Vec<String> {
    let lines = Vec::from_iter(under(note, heading));
    let unquoted = |line: &&str| line[1..].strip_prefix(' ').unwrap_or(&line[1..]).to_owned();
    let blocks = lines.split(|line| !line.starts_with('>')).filter(|block| !block.is_empty());
    blocks.map(|block| Vec::from_iter(block.iter().map(unquoted)).join("\n")).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::Setting;
    use super::*;

    proptest! {
        #![proptest_config(ctxview_testing::seeded(128))]

        #[test]
        fn a_task_reads_back_whatever_headings_it_has(
            text in "a(é|> |>|\n|  |\n## Approved plan\n|\nSession: `x`){0,12}z",
        ) {
            let note = format!("# Handoff\n\n{TASK}\n\nThe user:\n{}\n", Setting::Quoted.apply(&text));
            prop_assert_eq!((task(&note), plan(&note), session(&note)), (Some(text), None, None));
        }
    }
}
