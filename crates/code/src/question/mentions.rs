//! What a file shows of the declarations that it uses, as keys that the map can look up.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

use crate::file::{Receiver, SourceFile};
use crate::syntax::{Role, Span};

/// A name within one language.
pub type Key = u64;

/// How far from an imported name the rest of its statement is looked for.
const LONGEST_IMPORT: usize = 1_000;

pub fn key(file: &SourceFile, name: &str) -> Key {
    hash(name.as_bytes(), hash(file.language.name.as_bytes(), 0))
}

/// The key of a name that is written with no receiver.
pub fn bare(name: Key) -> Key {
    !name
}

/// The key of a bare name that is called or imported, and so is no variable.
pub fn invoked(name: Key) -> Key {
    name.rotate_left(1)
}

/// The key of a name together with where it comes from: a type, a module or a folder.
pub fn within(scope: Key, name: Key) -> Key {
    scope.rotate_left(17) ^ name
}

pub fn folder(file: &SourceFile) -> Key {
    !key(file, file.in_project.rsplit_once('/').map_or("", |(folder, _)| folder))
}

/// The last words of the parts of a path or an import, in which `shop_core`, `shop-core` and
/// `core` are the same.
pub fn homes<'a>(file: &'a SourceFile, path: &'a str) -> impl Iterator<Item = Key> + 'a {
    let parts = path.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
    let words = parts.filter_map(|part| part.rsplit(['_', '-']).next().filter(|it| !it.is_empty()));
    words.map(|word| key(file, word))
}

pub fn mentions(file: &SourceFile) -> Vec<Key> {
    let (mut mentions, folder) = (FxHashSet::default(), folder(file));
    for reference in &file.syntax.references {
        let (word, role) = (file.word(*reference), reference.role());
        let name = key(file, word);
        mentions.insert(name);
        match file.receiver(*reference) {
            _ if role == Role::Import => {
                let start = reference.offset() as usize;
                let around = import_around(file, Span::new(start, start + word.len()));
                let homes = around.into_iter().flat_map(|text| homes(file, text));
                mentions.extend(homes.map(|home| within(home, name)));
            }
            Receiver::None | Receiver::Written("crate" | "super", "::") => {}
            Receiver::Written(scope, _) => {
                mentions.extend(homes(file, scope).map(|home| within(home, name)));
                continue;
            }
            Receiver::Unknown => continue,
        }
        mentions.extend([bare(name), within(folder, name)]);
        mentions.extend((role != Role::Mention).then(|| invoked(name)));
    }
    mentions.into_iter().collect()
}

/// The parts of an import that say where a name comes from: before its list, and after `from`.
fn import_around<'a>(file: &SourceFile<'a>, name: Span) -> [&'a str; 2] {
    let (name, near) = (name.range(), |at| crate::words::boundary(file.text, at));
    let before = &file.text[near(name.start.saturating_sub(LONGEST_IMPORT))..name.start];
    let after = &file.text[name.end..near(name.end + LONGEST_IMPORT)];
    let opens = |line: &&str| ["use ", "import ", "from "].iter().any(|word| line.contains(word));
    let opening = before.rsplit('\n').find(opens).unwrap_or_default();
    let source = after.split_once(" from ").filter(|(list, _)| !list.contains([';', '=', '(']));
    [opening.split('{').next(), source.and_then(|(_, rest)| rest.lines().next())]
        .map(Option::unwrap_or_default)
}
