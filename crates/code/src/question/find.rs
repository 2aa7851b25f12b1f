//! The declarations whose names have a given part.

use std::str::FromStr;

use regex::{Regex, RegexBuilder};

use super::leading::{Leading, Sieve};
use super::symbol::Doubt;
use crate::file::{Codebase, Symbol};
use crate::syntax::Kind;

/// A part of a name, whatever its letter case and underscores. `*` stands for any letters, `|`
/// divides alternatives, and `Type.part` asks for the members of types with that in their name.
#[derive(Debug, Clone)]
pub struct NamePattern(Vec<Alternative>);

#[derive(Debug, Clone)]
struct Alternative {
    name: Regex,
    scope: Option<Regex>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected a part of a name, such as `pars`, `get*id`, `load|save` or `Parser.next`; `code grep` takes any text"
)]
pub struct NotANamePattern;

impl FromStr for NamePattern {
    type Err = NotANamePattern;

    fn from_str(text: &str) -> Result<Self, NotANamePattern> {
        // As one who is used to grep would write them.
        let text = text.trim().replace(".*", "*").replace("\\|", "|").replace("::", ".");
        let alternative = |text: &str| match text.rsplit_once('.') {
            Some((scope, name)) => Ok(Alternative { name: part(name)?, scope: Some(part(scope)?) }),
            None if text.is_empty() => Err(NotANamePattern),
            None => Ok(Alternative { name: part(text)?, scope: None }),
        };
        text.split('|').map(alternative).collect::<Result<_, _>>().map(Self)
    }
}

fn part(text: &str) -> Result<Regex, NotANamePattern> {
    let mut source = String::new();
    for c in text.chars().filter(|c| *c != '_') {
        match c {
            '*' => source += r"\S*",
            _ if c.is_alphanumeric() || "$#.".contains(c) => {
                source += &format!("{}_*", regex::escape(c.encode_utf8(&mut [0; 4])));
            }
            _ => return Err(NotANamePattern),
        }
    }
    RegexBuilder::new(&source).case_insensitive(true).build().map_err(|_| NotANamePattern)
}

/// The product's before the tests', and of each the whole names first, then those that start with
/// the part, then the rest. Only the first `most` are kept.
pub fn find(codebase: &impl Codebase, pattern: &NamePattern, most: usize) -> Leading<Symbol> {
    let may_hold = |text: &str, Alternative { name, scope }: &Alternative| {
        name.is_match(text) && scope.as_ref().is_none_or(|scope| scope.is_match(text))
    };
    let sieve = Sieve::new(most);
    let counts = codebase.scan(
        |text| pattern.0.iter().any(|it| may_hold(text, it)),
        |file| {
            let named = file.declarations().iter().filter(|each| each.kind != Kind::Impl);
            let matches = named.filter_map(|each| {
                let written = file.slice(each.name).trim_start_matches('_');
                let is_in_scope = |scope: &Regex| scope.is_match(&file.scopes(each).join("."));
                let fits = pattern.0.iter().filter_map(|Alternative { name, scope }| {
                    let at = name.find(written)?;
                    let fit = (at.start() > 0, at.len() < written.len());
                    scope.as_ref().is_none_or(is_in_scope).then_some(fit)
                });
                let fit = fits.min()?;
                Some(((Doubt::of(file, each), fit), file.symbol(each)))
            });
            sieve.add(file, matches)
        },
    );
    sieve.finish(&counts)
}
