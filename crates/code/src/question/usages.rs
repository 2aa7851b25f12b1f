//! Where a name is used.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::symbol::{Doubt, borrows_name};
use crate::file::{Codebase, Receiver, SourceFile, Symbol};
use crate::name::{Fit, Name, best};
use crate::syntax::{Declaration, Kind, Reference, Role, Span};
use crate::words;

/// A line that uses a name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub path: String,
    /// The declaration that holds the line.
    pub holder: Option<String>,
    pub line: u32,
    pub role: Role,
    pub text: String,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Usages {
    /// The declarations of the name, the likeliest first.
    pub declarations: Vec<Symbol>,
    pub usages: Vec<Usage>,
    pub namesakes: Namesakes,
}

/// How far a qualified name could be told from other things with its last part.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Namesakes {
    /// How many other types have a member of the name.
    pub types: usize,
    /// How many lines were left out for using another's.
    pub lines_left_out: usize,
}

pub fn usages(codebase: &impl Codebase, name: &Name) -> Usages {
    search(codebase, name, |_, _| ()).0
}

/// The usages of a name, and what `study` makes of each of its likeliest declarations.
pub(super) fn search<T: Send>(
    codebase: &impl Codebase,
    name: &Name,
    study: impl Fn(&SourceFile, &Declaration) -> T + Sync,
) -> (Usages, Vec<T>) {
    let files = codebase.scan(words::finder(&name.last), |file| {
        let targets =
            name.matches(file).map(|(fit, each)| Target::of(file, each, fit, study(file, each)));
        let namesakes =
            file.declarations().iter().filter(|each| file.slice(each.name) == name.last);
        let owners = namesakes.filter_map(|each| file.owner(each)).map(str::to_owned);
        (targets.collect::<Vec<_>>(), owners.collect::<Vec<_>>(), sightings(file, name))
    });
    let (mut targets, mut owners, mut seen) = (Vec::new(), FxHashSet::default(), Vec::new());
    for (its_targets, its_owners, its_sightings) in files {
        targets.extend(its_targets.into_iter().map(|target| (target.rank, target)));
        owners.extend(its_owners);
        seen.push(its_sightings);
    }
    let mut targets = best(targets);
    targets.sort_by_key(|target| target.doubt);

    let sieve = name.qualifiers.last().map(|qualifier| Sieve {
        qualifier,
        owners,
        is_declared: !targets.is_empty(),
        is_method: targets.iter().all(|target| target.symbol.kind == Kind::Method),
        is_abstract: targets.iter().any(|target| target.is_abstract),
    });
    let mut found = Usages::default();
    if let Some(Sieve { owners, qualifier, is_declared: true, is_abstract: false, .. }) = &sieve {
        found.namesakes.types = owners.iter().filter(|owner| owner != qualifier).count();
    }
    found.usages.reserve(seen.iter().map(Vec::len).sum());
    for (usage, ways) in seen.into_iter().flatten() {
        match &sieve {
            Some(sieve) if !ways.iter().any(|way| sieve.keeps(way)) => {
                found.namesakes.lines_left_out += 1
            }
            _ => found.usages.push(usage),
        }
    }
    let mut studies = Vec::new();
    for target in targets {
        found.declarations.push(target.symbol);
        studies.push((target.doubt, target.study));
    }
    (found, best(studies))
}

struct Target<T> {
    symbol: Symbol,
    rank: (Fit, bool),
    doubt: Doubt,
    is_abstract: bool,
    study: T,
}

impl<T> Target<T> {
    fn of(file: &SourceFile, declaration: &Declaration, fit: Fit, study: T) -> Self {
        let around = file.parent(declaration).map(|parent| parent.kind);
        Self {
            symbol: file.symbol(declaration),
            rank: (fit, borrows_name(declaration)),
            doubt: Doubt::of(file, declaration),
            is_abstract: matches!(around, Some(Kind::Trait | Kind::Interface)),
            study,
        }
    }
}

/// Whose member a name is taken to be.
enum Way {
    /// Nobody's: no receiver is written or implied.
    Free,
    /// `Type::name`.
    Path(String),
    /// `word.name`, or `self.name` inside the type of that name.
    Through(String),
    Unknown,
}

impl Way {
    fn of(file: &SourceFile, reference: Reference) -> Self {
        let enclosing = || {
            let holder = file.holder(reference.offset())?;
            let owner = file.chain(holder).find_map(|each| file.owner(each));
            owner.map(|owner| Self::Through(owner.to_owned()))
        };
        // Python's `@name.setter` names a method with no receiver, from the class's own body.
        let is_in_head = || {
            let holder = file.holder(reference.offset());
            holder.is_some_and(|holder| {
                holder.kind.is_data() || reference.offset() < holder.name.start
            })
        };
        match file.receiver(reference) {
            Receiver::Written("self" | "this" | "Self" | "cls", _) => {
                enclosing().unwrap_or(Self::Unknown)
            }
            Receiver::Written("", _) | Receiver::Unknown => Self::Unknown,
            Receiver::Written(word, "::") => Self::Path(word.to_owned()),
            Receiver::Written(word, _) => Self::Through(word.to_owned()),
            Receiver::None if file.language.has_implicit_receiver => {
                enclosing().unwrap_or(Self::Unknown)
            }
            Receiver::None if is_in_head() => enclosing().unwrap_or(Self::Free),
            Receiver::None => Self::Free,
        }
    }
}

/// Drops the usages of `Type.name` that the text alone shows to be of another `name`.
struct Sieve<'a> {
    qualifier: &'a str,
    /// Every type that has a member of the name.
    owners: FxHashSet<String>,
    is_declared: bool,
    is_method: bool,
    /// Whether other types implement the target, so that their members are it as well.
    is_abstract: bool,
}

impl Sieve<'_> {
    fn keeps(&self, way: &Way) -> bool {
        match way {
            Way::Path(word) | Way::Through(word) if word == self.qualifier => true,
            _ if !self.is_declared => false,
            Way::Free => !self.is_method,
            Way::Path(word) | Way::Through(word) if self.owners.contains(word) => self.is_abstract,
            Way::Path(word) => self.is_abstract || !words::is_type_like(word),
            Way::Through(_) | Way::Unknown => true,
        }
    }
}

/// Each line of a file that has the name, with the ways that it has it if that matters.
fn sightings(file: &SourceFile, name: &Name) -> Vec<(Usage, Vec<Way>)> {
    let mut line_of = file.line_counter();
    let mut seen: Vec<(Usage, Vec<Way>)> = Vec::new();
    let mut held: (Option<&Declaration>, Option<String>) = (None, None);
    for reference in file.references_to(&name.last) {
        let (line, role) = (line_of(reference.offset()), reference.role());
        let way = (!name.qualifiers.is_empty()).then(|| Way::of(file, reference));
        let holder = file.holder(reference.offset());
        let is_same_holder = holder == held.0;
        if let Some((usage, ways)) =
            seen.last_mut().filter(|(usage, _)| is_same_holder && usage.line == line)
        {
            usage.role = usage.role.max(role);
            ways.extend(way);
            continue;
        }
        if !is_same_holder {
            held = (holder, holder.map(|holder| file.qualified(holder)));
        }
        let start = reference.offset() as usize;
        let text = file.snippet(Span::new(start, start + name.last.len()));
        let usage = Usage { path: file.path.to_owned(), holder: held.1.clone(), line, role, text };
        seen.push((usage, way.into_iter().collect()));
    }
    seen
}
