//! What to call a session.

use rustc_hash::FxHashMap;

use super::record::Record;
use super::skim::Raw;
use crate::PLAN_PROMPT;

/// The most characters that are kept.
const LONGEST: usize = 100;
/// A prompt with fewer characters, such as a greeting, says too little of the work.
const TELLING: usize = 16;
/// What the client puts before a plan that opens a session, and what plans put before their names.
const OPENERS: [&str; 4] = [PLAN_PROMPT, "#", "Plan:", "Implementation Plan:"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Title {
    source: Source,
    pub text: String,
}

/// The greater gives the better title.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    ShortPrompt,
    Prompt,
    /// Old clients write the titles of other sessions too.
    Summary,
    Client,
    User,
}

#[derive(Debug, Default)]
pub struct Titles {
    best: Option<Title>,
    /// By a hash of the record that each one ends at.
    summaries: FxHashMap<u64, String>,
    /// The records so far, since a summary may come before or after its own.
    records: Vec<u64>,
}

impl Titles {
    pub fn add(&mut self, record: &Record<'_>) {
        let field = |name| record.whole.field(name).text().unwrap_or_default();
        match record.kind.quoted() {
            Some(b"custom-title") => self.offer(Source::User, &field("customTitle")),
            Some(b"ai-title") => self.offer(Source::Client, &field("aiTitle")),
            Some(b"summary") => {
                self.summaries
                    .insert(record.whole.field("leafUuid").hash(), field("summary").into());
            }
            _ => {}
        }
    }

    pub fn reach(&mut self, uuid: Raw<'_>) {
        self.records.extend(uuid.quoted().map(|_| uuid.hash()));
    }

    pub fn prompt(&mut self, record: &Record<'_>) {
        if self.best.as_ref().is_some_and(|best| best.source >= Source::Prompt) {
            return;
        }
        let texts = record.content.blocks.iter().map(|block| block.content.text);
        for text in texts.chain([record.content.text]).filter_map(Raw::text) {
            let text = typed(&text);
            match text.chars().nth(TELLING) {
                Some(_) => return self.offer(Source::Prompt, &text),
                None if self.best.is_none() => self.offer(Source::ShortPrompt, &text),
                None => {}
            }
        }
    }

    pub fn finish(mut self) -> Option<Title> {
        if let Some(summary) =
            self.records.iter().rev().find_map(|uuid| self.summaries.remove(uuid))
        {
            self.offer(Source::Summary, &summary);
        }
        self.best
    }

    /// Of two from one source, the later holds.
    fn offer(&mut self, source: Source, text: &str) {
        let words = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
        let mut characters = words.flat_map(str::chars);
        let mut text: String = characters.by_ref().take(LONGEST).collect();
        text.extend(characters.next().map(|_| "..."));
        if !text.is_empty() && self.best.as_ref().is_none_or(|best| best.source <= source) {
            self.best = Some(Title { source, text });
        }
    }
}

/// What the user wrote in a record: nothing where it is the client's text, or a bare command.
fn typed(text: &str) -> String {
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        Some(rest.split_once(&format!("</{tag}>"))?.0.trim())
    };
    let text = text.trim_start();
    if text.starts_with("<command-") {
        // The client's own commands open with their name, and those that prompt Claude do not.
        let name = inside("command-name").filter(|_| text.starts_with("<command-message"));
        return name.map_or_else(String::new, |name| {
            format!("{name} {}", inside("command-args").unwrap_or_default())
        });
    }
    if text.starts_with("<pasted_content") {
        let last_tag = text.rsplit_once("</pasted_content").map_or("", |(_, rest)| rest);
        return last_tag.split_once('>').map_or("", |(_, after)| after).to_owned();
    }
    if text.starts_with('<') || text.starts_with("[Request interrupted") {
        return String::new();
    }
    let bare =
        OPENERS.iter().fold(text, |text, opener| text.trim_start_matches(opener).trim_start());
    if text.starts_with(OPENERS[0]) { bare.lines().next().unwrap_or(bare) } else { text }.to_owned()
}
