//! The declarations of one file.

use serde::Serialize;

use crate::file::{SourceFile, Symbol};
use crate::syntax::Declaration;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Item {
    #[serde(flatten)]
    pub symbol: Symbol,
    /// How many declarations it stands in.
    pub depth: usize,
}

/// Every declaration in the order of the text; fields and variants only `with_data`.
pub fn outline(file: &SourceFile, with_data: bool) -> Vec<Item> {
    let all = file.declarations();
    // A field that holds declarations stays, or they would seem to belong to the one before it.
    let has_members =
        |index: usize| all.get(index + 1).is_some_and(|next| next.parent == Some(index as u32));
    let listed = |(index, each): &(usize, &Declaration)| {
        with_data || !each.kind.is_data() || has_members(*index)
    };
    all.iter()
        .enumerate()
        .filter(listed)
        .map(|(_, each)| Item { symbol: file.symbol(each), depth: file.chain(each).count() - 1 })
        .collect()
}
