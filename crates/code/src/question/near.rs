//! The declared names that come nearest to one that was not found.

use crate::file::{Codebase, Symbol, is_test};
use crate::name::Name;
use crate::syntax::Kind;
use crate::words;

const MOST: usize = 5;

pub fn near_names(codebase: &impl Codebase, name: &Name) -> Vec<Symbol> {
    let wanted = Wanted::new(&name.last);
    let has_near_word =
        |text: &str| words::all(text).any(|word| wanted.distance(&text[word.range()]).is_some());
    let found = codebase.scan(has_near_word, |file| {
        let near =
            file.declarations().iter().filter(|each| each.kind != Kind::Impl).filter_map(|each| {
                let distance = wanted.distance(file.slice(each.name))?;
                let is_stranger =
                    name.qualifiers.last().is_some_and(|owner| file.owner(each) != Some(owner));
                Some((
                    (is_stranger, distance, is_test(file.in_project), each.kind.is_data()),
                    file.symbol(each),
                ))
            });
        near.collect::<Vec<_>>()
    });
    let mut found: Vec<_> = found.into_iter().flatten().collect();
    found.sort_by_key(|(rank, _)| *rank);
    let mut nearest: Vec<Symbol> = Vec::new();
    for (_, symbol) in found {
        if nearest.len() < MOST && nearest.iter().all(|listed| listed.qualified != symbol.qualified)
        {
            nearest.push(symbol);
        }
    }
    nearest
}

/// A name to measure others against. Letter case and underscores make no difference.
struct Wanted {
    plain: String,
    letters: u64,
    most_edits: usize,
}

impl Wanted {
    fn new(name: &str) -> Self {
        let plain = plain(name);
        Self { letters: letters(name), most_edits: (plain.len() / 4).clamp(1, 3), plain }
    }

    /// The edits that make `word` the name. A longer word that holds the name comes after those.
    fn distance(&self, word: &str) -> Option<usize> {
        // Every word of a project comes here, and nearly all are turned away by these two.
        if word.len() + self.most_edits < self.plain.len()
            || (self.letters & !letters(word)).count_ones() as usize > self.most_edits
        {
            return None;
        }
        let word = plain(word);
        let longer_by = word.len().abs_diff(self.plain.len());
        let edits =
            (longer_by <= self.most_edits).then(|| strsim::osa_distance(&word, &self.plain));
        let holds = || self.plain.len() >= 3 && word.contains(&self.plain);
        edits
            .filter(|edits| *edits <= self.most_edits)
            .or_else(|| holds().then_some(self.most_edits + longer_by))
    }
}

fn plain(name: &str) -> String {
    name.bytes()
        .filter(|byte| *byte != b'_')
        .map(|byte| char::from(byte.to_ascii_lowercase()))
        .collect()
}

/// The set of a name's characters, near enough.
fn letters(name: &str) -> u64 {
    let bit = |byte: u8| u64::from(byte != b'_') << ((byte | 0x20).wrapping_sub(b'0') % 64);
    name.bytes().fold(0, |set, byte| set | bit(byte))
}
