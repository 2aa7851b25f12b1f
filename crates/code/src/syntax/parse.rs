//! Gets the most out of a text: tries each grammar that it may be in, and then mends it.

use std::borrow::Cow;
use std::path::Path;
use std::time::Instant;

use super::finish::Finds;
use super::mend::mends;
use super::{Reference, Span, Syntax, walk};
use crate::language::{Grammar, Language};
use crate::words;

/// A text with more commas is a generated table. Its tree would take a kilobyte for each.
const MOST_ITEMS: usize = 200_000;

/// Why a file has no syntax.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unparsed {
    #[error("not in a supported language")]
    Unsupported,
    #[error("too large to parse")]
    TooLarge,
    #[error("too slow to parse")]
    OutOfTime,
}

impl Syntax {
    /// Whatever parses of `text`, in the language of `path`. It gives up at `deadline`.
    pub fn parse(path: &Path, text: &str, deadline: Option<Instant>) -> Result<Self, Unparsed> {
        let language = Language::of(path).ok_or(Unparsed::Unsupported)?;
        let items = memchr::memchr_iter(b',', text.as_bytes()).count();
        if text.len() > Reference::LAST_OFFSET || items > MOST_ITEMS {
            return Err(Unparsed::TooLarge);
        }
        let mut blanks = (language.noise)(text);
        let mut source = overwritten(text, &blanks, &[]);

        let mut best: Option<(Finds, &Grammar)> = None;
        for grammar in language.grammars_for(path) {
            if best.as_ref().is_none_or(|(finds, _)| !finds.errors.is_empty()) {
                let attempt = (walk::finds(language, grammar, &source, deadline)?, grammar);
                best = best
                    .into_iter()
                    .chain([attempt])
                    .min_by_key(|(finds, _)| finds.unparsed_bytes());
            }
        }
        let (mut finds, grammar) = best.ok_or(Unparsed::Unsupported)?;

        if !finds.errors.is_empty()
            && let Some(mends) = mends(&source, &finds.brackets)
        {
            let all_blanks = [&blanks[..], &mends.blanks].concat();
            let mended = overwritten(text, &all_blanks, &mends.closers);
            let attempt = walk::finds(language, grammar, &mended, deadline)?;
            if attempt.unparsed_bytes() <= finds.unparsed_bytes() {
                (finds, source, blanks) =
                    (Finds { errors: vec![mends.first_slip], ..attempt }, mended, all_blanks);
            }
        }
        for blank in blanks {
            for name in words::in_c_code(&text[blank.range()]).map(|name| name.moved(blank.start)) {
                finds.add_unparsed_name(name, &text[name.range().end..]);
            }
        }
        Ok(finds.finish(text, &source))
    }
}

/// `text` with spaces for `blanks` and a `}` at each of `closers`. Every offset stays as it was.
fn overwritten<'a>(text: &'a str, blanks: &[Span], closers: &[usize]) -> Cow<'a, str> {
    if blanks.is_empty() && closers.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for blank in blanks {
        bytes[blank.range()]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
    }
    closers.iter().for_each(|at| bytes[*at] = b'}');
    String::from_utf8(bytes).map_or(text.into(), Cow::Owned)
}
