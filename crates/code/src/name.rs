//! The name that a question asks about.

use std::fmt;
use std::str::FromStr;

use crate::file::SourceFile;
use crate::syntax::Declaration;

/// A name, with the types or modules that it was qualified by: `parse`, `Parser.parse`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    pub qualifiers: Vec<String>,
    pub last: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected a name such as `parse` or `Parser.parse`; `code find` takes a part of one, and `code grep` any text"
)]
pub struct NotAName;

/// How well a declaration answers to a name. The better comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    /// The qualifiers are the declarations directly around it.
    Direct,
    /// The qualifiers are among those and the folders and file that it is in.
    Loose,
}

impl FromStr for Name {
    type Err = NotAName;

    /// Takes a name as each language would write it: `a.b`, `a::b`, `a->b`, `A#b`, `(*A).b`, `b()`.
    fn from_str(text: &str) -> Result<Self, NotAName> {
        let text = text.trim();
        let is_operator = |(at, word): &(usize, &str)| {
            let symbol = text[at + word.len()..].chars().next();
            symbol.is_some_and(|c| !c.is_alphanumeric() && !"_.:".contains(c))
                && !text[..*at].ends_with(is_in_name)
        };
        let operator = text.match_indices("operator").find(is_operator).map(|(at, _)| at);
        let (path, operator) = text.split_at(operator.unwrap_or(text.len()));
        let path = path.trim_end_matches("()").trim_end_matches('!');
        let path = without_type_arguments(&path.replace("->", ".").replace("::", "."));

        let mut parts: Vec<&str> = Vec::new();
        for part in path.split('.').filter(|part| !part.is_empty()) {
            let part = part.strip_prefix('(').map_or(part, |part| part.trim_matches(['*', ')']));
            match part.trim_start_matches("r#").split_once('#') {
                Some((owner, member)) if !owner.is_empty() => parts.extend([owner, member]),
                _ => parts.push(part.trim_start_matches("r#")),
            }
        }
        if !parts.iter().all(|part| !part.is_empty() && part.chars().all(is_in_name)) {
            return Err(NotAName);
        }
        let last = if operator.is_empty() { parts.pop().ok_or(NotAName)? } else { operator };
        parts.retain(|part| !["crate", "self", "super", "this", "prototype"].contains(part));
        Ok(Self { qualifiers: parts.into_iter().map(Into::into).collect(), last: last.into() })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.qualifiers.iter().try_for_each(|qualifier| write!(f, "{qualifier}."))?;
        f.write_str(&self.last)
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_$#~-".contains(c) || !c.is_ascii()
}

fn without_type_arguments(path: &str) -> String {
    let mut depth = 0_usize;
    let outside = |c: &char| {
        let was_inside = depth > 0;
        depth = (depth + usize::from(*c == '<')).saturating_sub(usize::from(*c == '>'));
        !was_inside && depth == 0
    };
    path.chars().filter(outside).collect()
}

impl Name {
    pub(crate) fn fit(&self, file: &SourceFile, declaration: &Declaration) -> Option<Fit> {
        if file.slice(declaration.name) != self.last {
            return None;
        }
        let scopes = file.scopes(declaration);
        let wanted = || self.qualifiers.iter().rev();
        if wanted().len() <= scopes.len() && wanted().zip(scopes.iter().rev()).all(|(a, b)| a == b)
        {
            return Some(Fit::Direct);
        }
        // A crate's folder has hyphens where its name has underscores.
        let path = file.in_project.replace('-', "_");
        let mut around = path.split(['/', '.']).chain(scopes.iter().flat_map(|s| s.split("::")));
        let mut qualifiers = self.qualifiers.iter().map(|qualifier| qualifier.replace('-', "_"));
        qualifiers.all(|wanted| around.any(|scope| scope == wanted)).then_some(Fit::Loose)
    }

    /// The declarations of a file that answer to this name.
    pub(crate) fn matches<'a>(
        &'a self,
        file: &'a SourceFile,
    ) -> impl Iterator<Item = (Fit, &'a Declaration)> {
        file.declarations().iter().filter_map(|each| Some((self.fit(file, each)?, each)))
    }
}

/// Of things that each have a rank, those with the lowest.
pub(crate) fn best<R: Ord + Copy, T>(ranked: impl IntoIterator<Item = (R, T)>) -> Vec<T> {
    let ranked: Vec<(R, T)> = ranked.into_iter().collect();
    let lowest = ranked.iter().map(|(rank, _)| *rank).min();
    ranked.into_iter().filter(|(rank, _)| Some(*rank) == lowest).map(|(_, thing)| thing).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_s_spelling_is_the_same_name() {
        let expected = Name { qualifiers: vec!["A".into()], last: "b".into() };
        let spellings =
            ["A.b", " A::b() ", "A->b", "A#b", "(*A).b", "crate::A<T, U>::r#b", "A.prototype.b"];
        for spelling in spellings {
            assert_eq!(spelling.parse(), Ok(expected.clone()), "{spelling}");
        }
    }

    #[test]
    fn odd_members_keep_their_spelling() {
        for last in ["#b", "~A", "operator()", "operator<", "operator->", "operators", "operator"] {
            assert_eq!(format!("A::{last}").parse::<Name>().unwrap().last, last);
        }
    }

    #[test]
    fn a_pattern_or_a_phrase_is_not_a_name() {
        for text in ["", ".", "a.*", "fn a", "a|b", "src/a.rs", "A#"] {
            assert_eq!(text.parse::<Name>(), Err(NotAName), "{text}");
        }
    }
}
