//! The declarations of a project, ranked by how many files refer to each.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::mentions::{Key, bare, folder, homes, invoked, key, mentions, within};
use crate::file::{Codebase, SourceFile, Symbol, is_test};
use crate::language::Reach;
use crate::syntax::{Declaration, Kind};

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
/// Code is built around its types. A function that many files call is more often a convenience,
/// and a member is told from its namesakes less surely.
const TYPE: f32 = 2.0;
const MEMBER: f32 = 0.5;
/// What a bare name is worth where a language would have imported it, and the import is not seen.
/// It may as well be the library's `json` or `Item`.
const UNIMPORTED: f32 = 0.1;

struct Candidate {
    ranked: Ranked,
    /// A file that has one of these names the candidate together with where it is.
    proofs: Vec<Key>,
    /// A file that has both of these may mean it, or any rival that has the same: a member's name
    /// and its type's, or twice a bare name.
    signs: [Key; 2],
    /// What such a file is worth.
    trust: f32,
    is_private: bool,
    weight: f32,
}

/// The declarations that can be used from other files, the most referred to first.
pub fn map(codebase: &impl Codebase) -> Vec<Ranked> {
    let files = codebase
        .scan(|_| true, |file| (is_test(file.in_project), mentions(file), candidates(file)));

    let mut files_with: FxHashMap<Key, Vec<u32>> = FxHashMap::default();
    let mut rivals: FxHashMap<_, f32> = FxHashMap::default();
    let mut claims: FxHashMap<Key, f32> = FxHashMap::default();
    for ((_, mentions, candidates), index) in files.iter().zip(0..) {
        mentions.iter().for_each(|key| files_with.entry(*key).or_default().push(index));
        for each in candidates.iter().filter(|each| !each.is_private) {
            *rivals.entry(each.signs).or_default() += each.weight;
            each.proofs.iter().for_each(|proof| *claims.entry(*proof).or_default() += 1.0);
        }
    }
    let worth: Vec<f32> =
        files.iter().map(|(is_test, ..)| if *is_test { TEST_REFERENCE } else { 1.0 }).collect();
    let with = |key: &Key| files_with.get(key).map_or(&[][..], Vec::as_slice);

    let mut scored: Vec<(f32, Ranked)> = Vec::new();
    for ((_, _, candidates), own) in files.into_iter().zip(0..) {
        let first = scored.len();
        for mut each in candidates {
            // Namesakes in files of one name share those files' references too.
            let mut sure: BTreeMap<u32, f32> = BTreeMap::new();
            for proof in each.proofs.iter().filter(|_| !each.is_private) {
                for file in with(proof).iter().filter(|file| **file != own) {
                    let share = sure.entry(*file).or_default();
                    *share = share.max(1.0 / claims[proof]);
                }
            }
            let share = if each.is_private { 0.0 } else { each.weight / rivals[&each.signs] };
            let mut sum: f32 = sure.iter().map(|(file, share)| worth[*file as usize] * share).sum();
            let mut others: f32 = sure.values().sum();
            for file in common(with(&each.signs[0]), with(&each.signs[1])) {
                if file == own {
                    sum += OWN_REFERENCE * each.trust;
                } else if !sure.contains_key(&file) {
                    sum += worth[file as usize] * share * each.trust;
                    others += share;
                }
            }
            each.ranked.referrers = others.round() as usize;
            scored.push(((sum + f32::EPSILON) * each.weight, each.ranked));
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

fn candidates(file: &SourceFile) -> Vec<Candidate> {
    let is_in_test = is_test(file.in_project);
    let stem = file.in_project.rsplit_once('.').map_or(file.in_project, |(stem, _)| stem);
    let homes: FxHashSet<Key> =
        homes(file, stem).filter(|home| *home != key(file, "src")).collect();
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
        let name = key(file, written);
        // A plain word in lower case is as likely to be somebody's variable.
        let is_distinctive =
            written.trim_matches('_').contains(|c: char| c.is_uppercase() || c == '_');
        let parent = file.parent(each).filter(|parent| parent.kind.has_methods());
        // A trait's methods are as public as the trait.
        let shown = parent.filter(|parent| parent.kind == Kind::Trait).unwrap_or(each);
        let reach = (file.language.reach)(file.slice(shown.head), written);
        let mut scopes = if owner.is_some() || reach == Reach::Folder {
            FxHashSet::default()
        } else {
            homes.clone()
        };
        scopes.extend((owner.is_none() && file.language.shares_folder).then(|| folder(file)));
        let signs = match owner {
            Some(owner) => [name, key(file, owner)],
            None if is_distinctive && written.len() > 1 => [bare(name); 2],
            None => [invoked(name); 2],
        };
        let of_kind = match each.kind {
            _ if owner.is_some() => MEMBER,
            Kind::Type => 1.0,
            kind if kind.is_type() => TYPE,
            _ => 1.0,
        };
        Candidate {
            ranked: Ranked {
                symbol: file.symbol(each),
                parent: parent.map(|parent| file.symbol(parent)),
                referrers: 0,
            },
            proofs: scopes.into_iter().map(|scope| within(scope, name)).collect(),
            signs,
            trust: if owner.is_none() && file.language.names_its_sources {
                UNIMPORTED
            } else {
                1.0
            },
            is_private: reach == Reach::File,
            weight: of_kind * if is_in_test { TEST_DECLARATION } else { 1.0 },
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
