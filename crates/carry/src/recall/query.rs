//! The words to look for, and where a text has them.

use std::ops::Range;
use std::rc::Rc;

use anyhow::ensure;
use ctxview_digest::text::among;
use ctxview_transcript::conversation::ResultFilter;
use memchr::memmem::Finder;

/// The terms that a text has are a `u32` with one bit for each.
const MOST_TERMS: usize = 32;
/// A term's later places in one text are not weighed.
const MOST_PLACES: usize = 60;

/// These say nothing of what a description is about.
const FILLERS: &str = "a an and are as at be by did do does for from had has have how i in is it its of on or \
    that the their then there this to was we were what when where which who why with you about \
    after asked decided said wanted";
/// A query with one of these words asks for a cause, and a text with one of those gives one.
const ASKING_WHY: &str = "why cause caused reason";
const SAYING_WHY: [&str; 7] =
    ["cause", "the reason", "the issue", "the problem", "the bug", "found it", "found the"];
/// A query with one of these words asks what the user said.
const ASKING_THE_USER: &str = "user user's";
/// A query with one of these words asks for the result of a call that failed.
const ASKING_FOR_AN_ERROR: &str = "error errors";
const ENDINGS: [&str; 5] = ["ing", "ed", "es", "s", "e"];

#[derive(Debug, Clone)]
pub struct Query {
    pub terms: Vec<Term>,
    /// All the words in the order given, if there are several.
    phrase: Option<Term>,
    is_ascii: bool,
    asks_why: bool,
    pub asks_the_user: bool,
    pub asks_for_an_error: bool,
}

/// A word, or a phrase that was in quotation marks.
#[derive(Debug, Clone)]
pub struct Term {
    pub typed: String,
    /// Its words in lower case. A plain word has lost its ending, so `stalled` also finds `stalls`.
    words: Vec<String>,
    first: Finder<'static>,
}

impl Query {
    pub fn of(line: &str) -> anyhow::Result<Self> {
        let has_marks = line.matches('"').count().is_multiple_of(2);
        let mut terms = Vec::new();
        for (at, part) in line.split(|c| c == '"' && has_marks).enumerate() {
            match at % 2 {
                0 => terms.extend(part.split_whitespace().map(|word| (word, false))),
                _ => {
                    terms.extend(Some((part.trim(), true)).filter(|(phrase, _)| !phrase.is_empty()))
                }
            }
        }
        ensure!(
            !terms.is_empty(),
            "there is nothing to look for; give words, a quoted phrase or a turn's number"
        );
        let phrase = (terms.len() > 1)
            .then(|| Term::new(&Vec::from_iter(terms.iter().map(|it| it.0)).join(" "), true));
        let has = |words| terms.len() > 1 && terms.iter().any(|(word, _)| among(words, word));
        let [asks_why, asks_the_user, asks_for_an_error] =
            [ASKING_WHY, ASKING_THE_USER, ASKING_FOR_AN_ERROR].map(has);
        let is_filler = |(word, is_quoted): &(&str, bool)| !is_quoted && among(FILLERS, word);
        if !terms.iter().all(is_filler) {
            terms.retain(|term| !is_filler(term));
        }
        ensure!(
            terms.len() <= MOST_TERMS,
            "the query has over {MOST_TERMS} words; give a few of them, or put it in quotation marks"
        );
        let is_exact = terms.len() == 1;
        let terms = terms
            .into_iter()
            .map(|(text, is_quoted)| Term::new(text, is_quoted || is_exact))
            .collect();
        Ok(Self {
            terms,
            phrase,
            is_ascii: line.is_ascii(),
            asks_why,
            asks_the_user,
            asks_for_an_error,
        })
    }

    /// Keeps the results that have one of the terms. Any other is cut to one character, because
    /// ranking counts the texts that are not empty.
    pub fn filter(&self) -> ResultFilter {
        let query = self.clone();
        Rc::new(move |_, text| {
            let (text, mut folded) = (text(), String::new());
            query.fold(&text, &mut folded);
            if query.terms_in(&folded) == 0 { text.chars().take(1).collect() } else { text }
        })
    }

    /// Puts a text into `folded` in the form that terms are looked for in. Every byte keeps its
    /// place.
    pub fn fold(&self, text: &str, folded: &mut String) {
        folded.clear();
        if self.is_ascii || text.is_ascii() {
            folded.push_str(text);
            folded.make_ascii_lowercase();
        } else {
            folded.extend(text.chars().map(lower));
        }
    }

    /// A bit for each term that a folded text has.
    pub fn terms_in(&self, folded: &str) -> u32 {
        let present =
            self.terms.iter().enumerate().filter(|(_, term)| term.places(folded).next().is_some());
        present.map(|(at, _)| 1 << at).sum()
    }

    /// Whether the query asks for a cause, and a folded text seems to give one.
    pub fn is_explained_in(&self, folded: &str) -> bool {
        self.asks_why && SAYING_WHY.iter().any(|words| folded.contains(words))
    }

    pub fn phrase_in(&self, folded: &str) -> Option<Range<usize>> {
        self.phrase.as_ref()?.places(folded).next()
    }

    /// Each place of a term in a folded text, with the term's index, in the order of the text.
    pub fn places(&self, folded: &str) -> Vec<(Range<usize>, usize)> {
        let of_term = |(index, term): (usize, &Term)| {
            Vec::from_iter(term.places(folded).take(MOST_PLACES).map(|at| (at, index)))
        };
        let mut places = Vec::from_iter(self.terms.iter().enumerate().flat_map(of_term));
        places.sort_by_key(|(at, _)| at.start);
        places
    }
}

impl Term {
    fn new(typed: &str, is_exact: bool) -> Self {
        let folded = String::from_iter(typed.chars().map(lower));
        let words = match is_exact {
            true => Vec::from_iter(folded.split_whitespace().map(str::to_owned)),
            false => vec![stem(&folded).to_owned()],
        };
        Self { typed: typed.to_owned(), first: Finder::new(&words[0]).into_owned(), words }
    }

    /// The words of a phrase may have any spacing between them.
    fn places<'a>(&'a self, folded: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.first.find_iter(folded.as_bytes()).filter_map(move |start| {
            let follows = |rest: &'a str, word: &String| {
                Some(rest.trim_start())
                    .filter(|next| next.len() < rest.len())?
                    .strip_prefix(word.as_str())
            };
            let rest =
                self.words[1..].iter().try_fold(&folded[start + self.words[0].len()..], follows)?;
            Some(start..folded.len() - rest.len())
        })
    }
}

fn stem(word: &str) -> &str {
    let word =
        Some(word.trim_end_matches([',', '?', ';'])).filter(|it| !it.is_empty()).unwrap_or(word);
    let is_plain = word.bytes().all(|byte| byte.is_ascii_lowercase());
    let stems = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
    stems.into_iter().find(|stem| is_plain && stem.len() >= 4).unwrap_or(word)
}

/// The few letters whose lower case has another length in bytes stay as they are.
fn lower(letter: char) -> char {
    letter.to_lowercase().next().filter(|it| it.len_utf8() == letter.len_utf8()).unwrap_or(letter)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ctxview_testing::seeded(512))]

        #[test]
        fn a_query_finds_each_of_its_terms_in_itself(line in "(a|B|İ|ẞ|Ö|😀|\"|ing|the| |\n|\\.|,){0,14}") {
            let Ok(query) = Query::of(&line) else {
                prop_assert!(line.replace('"', "").trim().is_empty());
                return Ok(());
            };
            let mut folded = String::new();
            query.fold(&line, &mut folded);
            prop_assert_eq!(query.terms_in(&folded).count_ones() as usize, query.terms.len());
            prop_assert!(query.places(&folded).into_iter().all(|(at, _)| line.get(at).is_some()));
        }
    }
}
