//! The declarations that a name may mean, with their source.

use crate::file::{Codebase, SourceFile, Symbol, is_test};
use crate::name::{Name, best};
use crate::syntax::{Declaration, Kind, Span};
use crate::words;

/// A declaration with its text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    pub symbol: Symbol,
    /// Its whole lines, from the comment above it.
    pub source: String,
    /// Whether its body is elsewhere.
    pub is_prototype: bool,
    /// What a type or a module declares, for when the source is too long to give.
    pub members: Vec<Symbol>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Lookup {
    /// What the name most likely means.
    pub best: Vec<Excerpt>,
    /// What else has the name: prototypes, fields, declarations in tests.
    pub others: Vec<Symbol>,
}

/// How unlikely a declaration is to be the one that its name means.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Doubt {
    is_in_test: bool,
    is_minor: bool,
    is_prototype: bool,
}

impl Doubt {
    pub fn of(file: &SourceFile, declaration: &Declaration) -> Self {
        let is_local = file.parent(declaration).is_some_and(|parent| parent.kind.is_callable());
        Self {
            is_in_test: is_test(file.in_project),
            is_minor: is_local || declaration.kind.is_data() || declaration.kind == Kind::Module,
            is_prototype: declaration.is_prototype,
        }
    }
}

/// Whether a declaration goes by the name of a type, and so is meant only where there is no type.
pub(super) fn borrows_name(declaration: &Declaration) -> bool {
    matches!(declaration.kind, Kind::Impl | Kind::Constructor)
}

pub fn symbol(codebase: &impl Codebase, name: &Name) -> Lookup {
    let found = codebase.scan(words::finder(&name.last), |file| {
        let matches = name.matches(file).map(|(fit, each)| {
            ((fit, borrows_name(each)), (Doubt::of(file, each), excerpt(file, each)))
        });
        matches.collect::<Vec<_>>()
    });
    let mut found = best(found.into_iter().flatten());
    found.sort_by_key(|(doubt, _)| *doubt);
    let Some((least, first)) =
        found.first().map(|(doubt, first)| (*doubt, first.symbol.qualified.clone()))
    else {
        return Lookup::default();
    };
    // A function's comment is often on its prototype.
    let explains = |doubt: Doubt, Excerpt { symbol, .. }: &Excerpt| {
        doubt == Doubt { is_prototype: true, ..least }
            && symbol.qualified == first
            && symbol.first_line < symbol.line
    };
    let mut lookup = Lookup::default();
    for (doubt, excerpt) in found {
        if doubt == least || explains(doubt, &excerpt) {
            lookup.best.push(excerpt);
        } else {
            lookup.others.push(excerpt.symbol);
        }
    }
    lookup
}

/// The innermost declaration that a line belongs to.
pub fn symbol_at(file: &SourceFile, line: u32) -> Option<Excerpt> {
    let holding = || {
        file.declarations().iter().filter(|each| (each.first_line..=each.end_line).contains(&line))
    };
    let named_there = holding().find(|each| each.line == line);
    Some(excerpt(file, named_there.or_else(|| holding().next_back())?))
}

/// The members of a type, wherever they are declared: in it, in `impl` blocks, or with a receiver.
pub fn members(codebase: &impl Codebase, name: &Name) -> Vec<Symbol> {
    let found = codebase.scan(words::finder(&name.last), |file| {
        let belongs = |member: &&Declaration| match member.owner {
            Some(owner) => file.slice(owner) == name.last,
            None => file.parent(member).is_some_and(|parent| name.fit(file, parent).is_some()),
        };
        file.declarations().iter().filter(belongs).map(|each| file.symbol(each)).collect::<Vec<_>>()
    });
    found.into_iter().flatten().collect()
}

fn excerpt(file: &SourceFile, declaration: &Declaration) -> Excerpt {
    /// Enough for indentation and a trailing comment, and no more of a minified line.
    const REACH: usize = 200;
    let lines = file.widen(declaration.span, REACH);
    let is_crowded = lines.start + REACH as u32 <= declaration.span.start
        || lines.end >= declaration.span.end + REACH as u32;
    let span: Span = if is_crowded { declaration.span } else { lines };
    let is_member = |inner: &&Declaration| {
        !declaration.kind.is_callable()
            && file.parent(inner).is_some_and(|parent| parent.span == declaration.span)
    };
    Excerpt {
        symbol: file.symbol(declaration),
        is_prototype: declaration.is_prototype,
        source: file.slice(span).trim_end().replace("\r\n", "\n"),
        members: file.inside(declaration).filter(is_member).map(|each| file.symbol(each)).collect(),
    }
}
