//! How the declarations of a file differ between two versions of it.

use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

use crate::file::{SourceFile, Symbol};
use crate::syntax::{Declaration, Kind, Role, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Changed,
    Removed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    pub status: Status,
    /// As it is now, or as it was if it is removed.
    #[serde(flatten)]
    pub symbol: Symbol,
    /// Given if the signature is what changed.
    pub old_signature: Option<String>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Changes {
    /// The added and changed in the order of the text, then the removed.
    pub declarations: Vec<Change>,
    /// Whether something outside every declaration changed, such as an import.
    pub is_rest_changed: bool,
}

/// A declaration changes when its own text does. A member's text is the member's alone, and a move
/// within the file, blank lines and line ends are no change.
pub fn changes(old: &SourceFile, new: &SourceFile) -> Changes {
    let (before, after) = (Version::of(old), Version::of(new));
    let mut partner_of_new = vec![None; new.declarations().len()];
    let mut is_old_taken = vec![false; old.declarations().len()];

    // Overloads share a name, so the surest pairs are made first.
    let likenesses: [fn(&Version, usize) -> u64; 3] = [
        |version, index| version.texts[index],
        |version, index| {
            hash(version.file.signature(&version.file.declarations()[index]).as_bytes(), 0)
        },
        |_, _| 0,
    ];
    for likeness in likenesses {
        let mut waiting: FxHashMap<(u64, u64), Vec<usize>> = FxHashMap::default();
        for index in (0..is_old_taken.len()).rev().filter(|index| !is_old_taken[*index]) {
            waiting
                .entry((before.identities[index], likeness(&before, index)))
                .or_default()
                .push(index);
        }
        for (index, partner) in
            partner_of_new.iter_mut().enumerate().filter(|(_, partner)| partner.is_none())
        {
            *partner = waiting
                .get_mut(&(after.identities[index], likeness(&after, index)))
                .and_then(Vec::pop);
            partner.iter().for_each(|taken| is_old_taken[*taken] = true);
        }
    }

    // The fields of a type that comes or goes are no news.
    let is_implied = |each: &Declaration, is_paired: &dyn Fn(usize) -> bool| {
        each.kind.is_data() && each.parent.is_some_and(|parent| !is_paired(parent as usize))
    };
    let mut declarations = Vec::new();
    for (index, each) in new.declarations().iter().enumerate() {
        let (status, was) = match partner_of_new[index] {
            Some(partner) if before.texts[partner] == after.texts[index] => continue,
            Some(partner) => (Status::Changed, Some(old.signature(&old.declarations()[partner]))),
            None if is_implied(each, &|parent| partner_of_new[parent].is_some()) => continue,
            None => (Status::Added, None),
        };
        let symbol = new.symbol(each);
        declarations.push(Change {
            status,
            old_signature: was.filter(|was| *was != symbol.signature),
            symbol,
        });
    }
    for (each, is_taken) in old.declarations().iter().zip(&is_old_taken) {
        if !is_taken && !is_implied(each, &|parent| is_old_taken[parent]) {
            declarations.push(Change {
                status: Status::Removed,
                symbol: old.symbol(each),
                old_signature: None,
            });
        }
    }
    Changes { declarations, is_rest_changed: before.rest != after.rest }
}

/// Hashes of the declarations of one version, by their index.
struct Version<'a> {
    file: &'a SourceFile<'a>,
    identities: Vec<u64>,
    texts: Vec<u64>,
    rest: u64,
}

impl<'a> Version<'a> {
    fn of(file: &'a SourceFile<'a>) -> Self {
        let all = file.declarations();
        let mut members: FxHashMap<Option<u32>, Vec<Span>> = FxHashMap::default();
        let mut identities: Vec<u64> = Vec::with_capacity(all.len());
        for each in all {
            members.entry(each.parent).or_default().push(each.span);
            let around = each.parent.map_or(0, |parent| identities[parent as usize]);
            identities.push(identity(file, each, around));
        }
        let own_text =
            |span, index| own_text(file, span, members.get(&index).map_or(&[], Vec::as_slice));
        let texts =
            all.iter().zip(0..).map(|(each, index)| own_text(each.span, Some(index))).collect();
        Self { file, identities, texts, rest: own_text(Span::new(0, file.text.len()), None) }
    }
}

/// What makes it the same declaration in two versions: its place, its name, and an `impl`'s trait.
fn identity(file: &SourceFile, declaration: &Declaration, around: u64) -> u64 {
    let is_impl = declaration.kind == Kind::Impl;
    let head = if is_impl { file.references_in(declaration.head) } else { &[] };
    let traits =
        head.iter().filter(|each| each.role() == Role::Implements).map(|each| file.word(*each));
    let names =
        declaration.owner.into_iter().chain([declaration.name]).map(|name| file.slice(name));
    let sort = u64::from(is_impl) + 2 * u64::from(declaration.kind.is_data());
    names.chain(traits).fold(around ^ sort, |seed, name| hash(name.as_bytes(), seed))
}

/// A hash of the lines of `span` that are outside its members.
fn own_text(file: &SourceFile, span: Span, members: &[Span]) -> u64 {
    let (mut from, mut seed) = (span.start, 0);
    let end = Span { start: span.end, end: span.end };
    for member in members.iter().chain([&end]) {
        let gap = file.slice(Span { start: from.min(member.start), end: member.start });
        // What separates members comes and goes with them.
        let gap = gap.trim_matches(|c: char| c.is_whitespace() || ",;".contains(c));
        for line in gap.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
            seed = hash(line.as_bytes(), seed);
        }
        from = from.max(member.end);
    }
    seed
}
