//! The declarations of a project, ranked by how many files refer to each.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

use crate::file::{Codebase, Receiver, SourceFile, Symbol, is_test};
use crate::syntax::{Declaration, Kind, Role};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Ranked {
    #[serde(flatten)]
    pub symbol: Symbol,
    /// The type or `impl` that it stands in.
    #[serde(skip)]
    pub parent: Option<Symbol>,
    /// How many other files seem to refer to it.
    pub referrers: usize,
}

/// What a test's reference or declaration is worth, beside one in the product.
const TEST_REFERENCE: f32 = 0.3;
const TEST_DECLARATION: f32 = 0.1;
/// What a use within the declaring file is worth: enough to rank a project of one file.
const OWN_REFERENCE: f32 = 0.2;
const MEMBER: f32 = 0.7;

/// A name within one language.
type Key = u64;

/// The key of a name that is written with no receiver.
fn bare(name: Key) -> Key {
    !name
}

/// The key of a bare name that is called or imported, and so is no variable.
fn invoked(name: Key) -> Key {
    name.rotate_left(1)
}

struct Candidate {
    ranked: Ranked,
    name: Key,
    /// A file refers to the candidate if it has its name and one of these: its type or its module.
    contexts: Vec<Key>,
    /// Or if it has this alone.
    proof: Option<Key>,
    weight: f32,
}

impl Candidate {
    /// Candidates that cannot be told apart share their references.
    fn rivalry(&self) -> (Key, Option<Key>) {
        (self.name, self.contexts.first().copied().filter(|_| self.proof.is_none()))
    }
}

/// The declarations that can be used from other files, the most referred to first.
pub fn map(codebase: &impl Codebase) -> Vec<Ranked> {
    let files = codebase
        .scan(|_| true, |file| (is_test(file.in_project), mentions(file), candidates(file)));

    let mut files_with: FxHashMap<Key, Vec<u32>> = FxHashMap::default();
    let mut rivals: FxHashMap<_, f32> = FxHashMap::default();
    for ((_, mentions, candidates), index) in files.iter().zip(0..) {
        mentions.iter().for_each(|key| files_with.entry(*key).or_default().push(index));
        candidates
            .iter()
            .for_each(|each| *rivals.entry(each.rivalry()).or_default() += each.weight);
    }
    let worth: Vec<f32> =
        files.iter().map(|(is_test, ..)| if *is_test { TEST_REFERENCE } else { 1.0 }).collect();
    let with = |key: &Key| files_with.get(key).map_or(&[][..], Vec::as_slice);

    let mut scored: Vec<(f32, Ranked)> = Vec::new();
    for ((_, _, candidates), own) in files.into_iter().zip(0..) {
        let first = scored.len();
        for mut each in candidates {
            let mut referrers: Vec<u32> = each.proof.iter().flat_map(with).copied().collect();
            for context in &each.contexts {
                referrers.extend(common(with(&each.name), with(context)));
            }
            referrers.sort_unstable();
            referrers.dedup();
            let sum: f32 = referrers
                .iter()
                .map(|file| if *file == own { OWN_REFERENCE } else { worth[*file as usize] })
                .sum();
            let share = each.weight / rivals[&each.rivalry()];
            let others = referrers.iter().filter(|file| **file != own).count();
            each.ranked.referrers = (others as f32 * share).round() as usize;
            scored.push(((sum + f32::EPSILON) * share * each.weight, each.ranked));
        }
        // Each further line of one file tells less than the first line of another.
        scored[first..].sort_by(|a, b| b.0.total_cmp(&a.0));
        for ((score, _), place) in scored[first..].iter_mut().zip(1_u32..) {
            *score /= (place as f32).sqrt();
        }
    }
    // A positive float's bits are in the same order as its value.
    scored.sort_by_cached_key(|(score, _)| std::cmp::Reverse(score.to_bits()));
    scored.into_iter().map(|(_, ranked)| ranked).collect()
}

/// What two sorted lists both have.
fn common<'a>(a: &'a [u32], b: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    short.iter().copied().filter(|each| long.binary_search(each).is_ok())
}

fn keys(file: &SourceFile) -> impl Fn(&str) -> Key + use<> {
    let language = hash(file.language.name.as_bytes(), 0);
    move |name| hash(name.as_bytes(), language)
}

fn mentions(file: &SourceFile) -> Vec<Key> {
    let key = keys(file);
    let mut mentions = FxHashSet::default();
    for reference in &file.syntax.references {
        let name = key(file.word(*reference));
        mentions.insert(name);
        let role = reference.role();
        if role == Role::Import
            || matches!(
                file.receiver(*reference),
                Receiver::None | Receiver::Written("crate" | "super", "::")
            )
        {
            mentions.insert(bare(name));
            mentions.extend((role != Role::Mention).then(|| invoked(name)));
        }
    }
    mentions.into_iter().collect()
}

fn candidates(file: &SourceFile) -> Vec<Candidate> {
    let key = keys(file);
    let is_in_test = is_test(file.in_project);
    let stem = file.in_project.rsplit_once('.').map_or(file.in_project, |(stem, _)| stem);
    let modules: Vec<Key> = stem.rsplit('/').take(2).map(&key).collect();
    let is_reachable = |each: &&Declaration| {
        let hides =
            |outer: &Declaration| outer.kind.is_callable() || file.slice(outer.name) == "tests";
        !each.kind.is_data()
            && !matches!(each.kind, Kind::Impl | Kind::Module | Kind::Constructor)
            && !file.chain(each).skip(1).any(hides)
            && !file.slice(each.name).starts_with("__")
    };
    let described = |each: &Declaration| {
        let (written, owner) = (file.slice(each.name), file.owner(each));
        let name = key(written);
        // A plain word in lower case is as likely to be somebody's variable.
        let is_distinctive =
            written.trim_matches('_').contains(|c: char| c.is_uppercase() || c == '_');
        let parent = file.parent(each).filter(|parent| parent.kind.has_methods());
        Candidate {
            ranked: Ranked {
                symbol: file.symbol(each),
                parent: parent.map(|parent| file.symbol(parent)),
                referrers: 0,
            },
            name,
            contexts: owner.map_or_else(|| modules.clone(), |owner| vec![key(owner)]),
            proof: owner.is_none().then(|| {
                if is_distinctive && written.len() > 1 { bare(name) } else { invoked(name) }
            }),
            weight: if is_in_test { TEST_DECLARATION } else { 1.0 }
                * if owner.is_some() { MEMBER } else { 1.0 },
        }
    };
    // Overloads, and a function with its prototype, are one thing to a reader.
    let mut reachable: Vec<&Declaration> =
        file.declarations().iter().filter(is_reachable).collect();
    reachable.sort_by_key(|each| each.is_prototype);
    let mut seen = FxHashSet::default();
    let is_first = |each: &&Declaration| seen.insert((file.owner(each), file.slice(each.name)));
    reachable.into_iter().filter(is_first).map(described).collect()
}
