//! What is still there after a compaction: by ctxview, and by the client's summary alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Result;

use crate::transcript::{Transcript, squeezed};
use crate::{Bench, Share};

/// Of the rare words that each compaction dropped, this many are looked for, evenly spread.
const WORDS: usize = 15;
/// A word is rare if no more of the session's results have it.
const RARE: usize = 2;
const OPENING: usize = 100;

/// In ctxview's text, and in the summary.
type Both = [Share; 2];

#[derive(Default)]
pub struct Tally {
    compactions: usize,
    prompts: Both,
    openings: Both,
    /// From before the compaction before.
    older_prompts: Both,
    replies: Both,
    final_replies: Share,
    words: Both,
}

impl Tally {
    pub fn add(&mut self, session: &Transcript, bench: &Bench) -> Result<()> {
        let count = |both: &mut Both, pages: [&str; 2], text: &str| {
            both.iter_mut().zip(pages).for_each(|(share, page)| share.add(page.contains(text)));
        };
        let mut last = 0;
        for (at, summary) in session.compactions() {
            self.compactions += 1;
            session.write_until(at, &bench.transcript())?;
            let [card, note, summary] =
                [bench.card()?, bench.note()?, summary].map(|it| squeezed(&it));
            for (said, prompt) in session.prompts(at) {
                let prompt = squeezed(prompt);
                count(&mut self.prompts, [&card, &summary], &prompt);
                count(
                    &mut self.openings,
                    [&card, &summary],
                    &String::from_iter(prompt.chars().take(OPENING)),
                );
                if said < last {
                    count(&mut self.older_prompts, [&card, &summary], &prompt);
                }
            }
            if let Some(reply) = session.last_reply(at) {
                count(&mut self.replies, [&note, &summary], &squeezed(reply));
            }
            // By the session's end, more has been added to hide a word among.
            session.write_until(session.records.len(), &bench.transcript())?;
            for word in rare_words(session, last..at) {
                let matches = bench.field(
                    &format!("recall {word} --transcript session.jsonl --format json"),
                    "/matches",
                )?;
                let texts =
                    matches.as_array().into_iter().flatten().filter_map(|it| it["text"].as_str());
                count(&mut self.words, [&Vec::from_iter(texts).join(" "), &summary], &word);
            }
            last = at;
        }
        session.write_until(session.records.len(), &bench.transcript())?;
        if let Some(reply) = session.last_reply(session.records.len()) {
            self.final_replies.add(squeezed(&bench.note()?).contains(&squeezed(reply)));
        }
        Ok(())
    }
}

/// Words of six characters or more, from the results of this stretch of records.
fn rare_words(session: &Transcript, dropped: std::ops::Range<usize>) -> Vec<String> {
    let mut places = BTreeMap::<String, BTreeSet<usize>>::new();
    for (at, _, text) in session.results() {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for word in words.filter(|word| (6..=64).contains(&word.len())) {
            places.entry(word.to_owned()).or_default().insert(at);
        }
    }
    places.retain(|_, places| places.len() <= RARE && places.iter().any(|at| dropped.contains(at)));
    let step = (places.len() / WORDS).max(1);
    places.into_keys().skip(step / 2).step_by(step).take(WORDS).collect()
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "| At {} compactions | ctxview | The client's summary |\n|---|---|---|",
            self.compactions
        )?;
        for (what, [ours, theirs]) in [
            ("Earlier prompts in the card, whole", self.prompts),
            ("of which from before an earlier compaction", self.older_prompts),
            ("Earlier prompts in the card, by their first 100 characters", self.openings),
            ("Claude's last reply in the note, whole", self.replies),
            ("Rare words of dropped results, found by `recall`", self.words),
        ] {
            writeln!(f, "| {what} | {ours} | {theirs} |")?;
        }
        writeln!(
            f,
            "\nClaude's last reply in the note at a session's end, whole: {}",
            self.final_replies
        )
    }
}
