//! What is known of each language: a file here, and a line in [`LANGUAGES`].
//!
//! A language describes its grammar with tables and two functions, not with tree-sitter queries,
//! which take longer to compile than a whole question may take to answer.

mod c;
mod go;
mod java;
mod javascript;
mod preprocessor;
mod python;
mod rust;

use std::path::Path;

use tree_sitter::Node;

use crate::syntax::{Found, Role, Site, Span};

static LANGUAGES: &[&Language] = &[
    &c::C, // and C++
    &go::GO,
    &java::JAVA,
    &javascript::JAVASCRIPT, // and TypeScript
    &python::PYTHON,
    &rust::RUST,
];

/// A language, or a family whose files refer to each other's declarations.
#[derive(Debug)]
pub struct Language {
    pub name: &'static str,
    pub(crate) grammars: &'static [Grammar],
    /// What a node declares.
    pub(crate) declare: fn(Site) -> Option<Found>,
    /// What a name is doing. It is asked of the widest node that the name is the tail of.
    pub(crate) role: fn(Site) -> Option<Role>,
    /// Kinds of node, each with the field that names the whole: `c` in `a.b.c` or `a::c<T>`.
    pub(crate) tails: &'static [(&'static str, &'static str)],
    /// Kinds of token that are names, besides the identifiers.
    pub(crate) names: &'static [&'static str],
    /// Kinds of node that belong to the declaration after them, as a comment does.
    pub(crate) attributes: &'static [&'static str],
    pub(crate) imports: &'static [&'static str],
    /// The part of a node that the grammar leaves as mere tokens, but that may hold declarations.
    pub(crate) embedded: fn(Site) -> Option<Span>,
    /// The names in a token that the grammar does not look into.
    pub(crate) hidden_names: fn(Site) -> Vec<Span>,
    /// Stretches of a text that would mislead the grammar, and are blanked out before parsing.
    pub(crate) noise: fn(&str) -> Vec<Span>,
    /// From where a declaration can be referred to, going by its head and its name.
    pub(crate) reach: fn(&str, &str) -> Reach,
    /// Whether a name from elsewhere comes with an import or a prefix that says from where.
    pub(crate) names_its_sources: bool,
    /// Whether the files of a folder use each other's names without that.
    pub(crate) shares_folder: bool,
    /// Whether a method can be called by its bare name, from inside its type.
    pub(crate) has_implicit_receiver: bool,
    /// Whether a type implements an interface just by having its methods.
    pub(crate) has_implicit_interfaces: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    File,
    Folder,
    Project,
}

#[derive(Debug)]
pub(crate) struct Grammar {
    extensions: &'static [&'static str],
    pub(crate) load: fn() -> tree_sitter::Language,
}

impl Language {
    /// For a language to take the fields from that it has no use for.
    const PLAIN: Self = Self {
        name: "",
        grammars: &[],
        declare: |_| None,
        role: |_| Some(Role::Mention),
        tails: &[],
        names: &[],
        attributes: &[],
        imports: &[],
        embedded: |_| None,
        hidden_names: |_| Vec::new(),
        noise: |_| Vec::new(),
        reach: |head, _| if head.starts_with("private ") { Reach::File } else { Reach::Project },
        names_its_sources: true,
        shares_folder: false,
        has_implicit_receiver: false,
        has_implicit_interfaces: false,
    };

    /// The language of a file, by its extension alone. No grammar is loaded.
    pub fn of(path: &Path) -> Option<&'static Self> {
        LANGUAGES.iter().copied().find(|language| language.grammars_for(path).next().is_some())
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        LANGUAGES.iter().copied()
    }

    /// The grammars that a file may be written in, the likeliest first.
    pub(crate) fn grammars_for(&self, path: &Path) -> impl Iterator<Item = &'static Grammar> {
        let extension = path.extension().unwrap_or_default();
        self.grammars.iter().filter(move |grammar| {
            grammar.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
        })
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The name that a type or a path ends in, by a language's [`Language::tails`].
fn tail<'a>(node: Node<'a>, tails: &[(&str, &str)]) -> Node<'a> {
    let inner = |node: &Node<'a>| match tails.iter().find(|(kind, _)| *kind == node.kind())? {
        (_, "") => node.named_child(0),
        (_, field) => node.child_by_field_name(field),
    };
    std::iter::successors(Some(node), inner).last().unwrap_or(node)
}
