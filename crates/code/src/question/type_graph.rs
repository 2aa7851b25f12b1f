//! Types and what they extend, learned a few names at a time so that few files are parsed.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::file::{Codebase, SourceFile, Symbol};
use crate::language::Language;
use crate::name::{Fit, Name};
use crate::syntax::{Declaration, Kind, Role};
use crate::vocabulary::Vocabulary;

/// A type, or an `impl` block for one.
#[derive(Debug, Clone)]
pub(super) struct Type {
    pub symbol: Symbol,
    pub language: &'static Language,
    /// What it says that it extends or implements.
    pub supertypes: Vec<(Role, String)>,
    /// How well it answers to the name that was asked about.
    pub fit: Option<Fit>,
}

impl Type {
    pub fn is_impl(&self) -> bool {
        self.symbol.kind == Kind::Impl
    }

    /// What tells it from a namesake in another package.
    pub fn home(&self) -> Home {
        (folder_of(&self.symbol.path).to_owned(), self.symbol.name.clone())
    }
}

/// A folder, and the name of a type there.
pub(super) type Home = (String, String);

/// The names of methods, each with how many parameters it has.
pub(super) type Methods = BTreeSet<(String, usize)>;

#[derive(Debug, Default)]
pub(super) struct TypeGraph {
    pub types: Vec<Type>,
    /// Only of languages with implicit interfaces.
    pub methods: BTreeMap<Home, Methods>,
    by_name: FxHashMap<String, Vec<usize>>,
    by_supertype: FxHashMap<String, Vec<usize>>,
    learned: FxHashSet<String>,
}

impl TypeGraph {
    /// Learns the types that have these names or extend them, and the methods of or with them.
    pub fn learn(
        &mut self,
        codebase: &impl Codebase,
        asked: &Name,
        names: impl IntoIterator<Item = String>,
    ) {
        let new: Vec<String> =
            names.into_iter().filter(|name| self.learned.insert(name.clone())).collect();
        if new.is_empty() {
            return;
        }
        let wanted: FxHashSet<&str> = new.iter().map(String::as_str).collect();
        let found = codebase.scan_for_any(&Vocabulary::of(&new.join(" ")), |file| {
            (types(file, asked, &wanted), methods(file, &wanted))
        });
        for (types, methods) in found {
            types.into_iter().for_each(|each| self.add(each));
            for (home, method) in methods {
                self.methods.entry(home).or_default().insert(method);
            }
        }
    }

    fn add(&mut self, new: Type) {
        if self.named(&new.symbol.name).any(|known| self.types[known].symbol == new.symbol) {
            return;
        }
        let index = self.types.len();
        self.by_name.entry(new.symbol.name.clone()).or_default().push(index);
        for (_, supertype) in &new.supertypes {
            self.by_supertype.entry(supertype.clone()).or_default().push(index);
        }
        self.types.push(new);
    }

    /// The types of a name, and the `impl` blocks for them.
    pub fn named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// The types that say that they extend or implement a name.
    pub fn extending(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_supertype.get(name).into_iter().flatten().copied()
    }

    /// The type that `user` most likely means by a name: the nearest to it in the tree of folders.
    pub fn resolve(&self, name: &str, user: usize) -> Option<usize> {
        let from = &self.types[user];
        let candidates = self.named(name).filter(|index| {
            *index != user
                && !self.types[*index].is_impl()
                && self.types[*index].language == from.language
        });
        candidates.min_by_key(|index| {
            let symbol = &self.types[*index].symbol;
            let shared = |a: &str, b: &str, by: char| {
                a.split(by).zip(b.split(by)).take_while(|(a, b)| a == b).count()
            };
            let nearness = (
                shared(&symbol.path, &from.symbol.path, '/'),
                shared(&symbol.qualified, &from.symbol.qualified, '.'),
            );
            std::cmp::Reverse(nearness)
        })
    }
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn types(file: &SourceFile, asked: &Name, wanted: &FxHashSet<&str>) -> Vec<Type> {
    let mut supertypes: FxHashMap<u32, Vec<(Role, &str)>> = FxHashMap::default();
    for reference in file.syntax.references.iter().filter(|each| each.role() >= Role::Extends) {
        if let Some(holder) = file.holder(reference.offset()) {
            supertypes
                .entry(holder.name.start)
                .or_default()
                .push((reference.role(), file.word(*reference)));
        }
    }
    let described = |each: &Declaration| {
        let supertypes = supertypes.get(&each.name.start).map_or(&[][..], Vec::as_slice);
        let mut names = supertypes.iter().map(|(_, name)| *name).chain([file.slice(each.name)]);
        names.any(|name| wanted.contains(name)).then(|| Type {
            symbol: file.symbol(each),
            language: file.language,
            supertypes: supertypes.iter().map(|(role, name)| (*role, (*name).to_owned())).collect(),
            fit: asked.fit(file, each),
        })
    };
    // An associated type in an `impl` only gives a value to a name of the trait's.
    let is_type = |each: &&Declaration| {
        each.kind.has_methods() && file.parent(each).is_none_or(|parent| parent.kind != Kind::Impl)
    };
    file.declarations().iter().filter(is_type).filter_map(described).collect()
}

fn methods(file: &SourceFile, wanted: &FxHashSet<&str>) -> Vec<(Home, (String, usize))> {
    if !file.language.has_implicit_interfaces {
        return Vec::new();
    }
    let described = |method: &Declaration| {
        let (owner, name) = (file.owner(method)?, file.slice(method.name));
        (wanted.contains(owner) || wanted.contains(name)).then(|| {
            let parameters = count_parameters(&file.text[method.name.range().end..]);
            ((folder_of(file.path).to_owned(), owner.to_owned()), (name.to_owned(), parameters))
        })
    };
    file.declarations()
        .iter()
        .filter(|each| each.kind == Kind::Method)
        .filter_map(described)
        .collect()
}

/// How many things are in the brackets that a text starts with.
fn count_parameters(text: &str) -> usize {
    let (mut depth, mut count, mut is_between) = (0, 0, true);
    for c in text.chars().filter(|c| !c.is_whitespace()) {
        match c {
            ')' | ']' | '}' if depth <= 1 => break,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 1 => is_between = true,
            _ => {
                count += usize::from(depth == 1 && std::mem::take(&mut is_between));
                depth += usize::from("([{".contains(c));
            }
        }
    }
    count
}
