//! The first entries of an answer, which may have more than would fit in memory.

use std::sync::{Arc, Mutex, PoisonError};

use crate::file::{SourceFile, is_test};

/// The start of a list.
#[derive(Debug)]
pub struct Leading<T> {
    pub entries: Vec<T>,
    /// How many entries the whole list has, and how many files they are in.
    pub total: usize,
    pub files: usize,
}

/// Takes the entries of files in any order, and keeps the first `most`: by their rank, then the
/// product's before the tests', then by path.
pub(super) struct Sieve<R, T> {
    most: usize,
    kept: Mutex<Vec<(Place<R>, T)>>,
}

type Place<R> = (R, bool, Arc<str>);

impl<R: Ord, T> Sieve<R, T> {
    pub fn new(most: usize) -> Self {
        Self { most, kept: Mutex::default() }
    }

    /// Returns how many there were.
    pub fn add(&self, file: &SourceFile, entries: impl Iterator<Item = (R, T)>) -> usize {
        let (is_test, path) = (is_test(file.in_project), Arc::<str>::from(file.in_project));
        let (mut own, mut count) = (Vec::new(), 0);
        for (rank, entry) in entries {
            count += 1;
            own.push(((rank, is_test, path.clone()), entry));
            self.thin(&mut own);
        }
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.append(&mut own);
        self.thin(&mut kept);
        count
    }

    /// `counts` are what [`Sieve::add`] returned.
    pub fn finish(self, counts: &[usize]) -> Leading<T> {
        let mut kept = self.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
        cut(&mut kept, self.most);
        Leading {
            entries: kept.into_iter().map(|(_, entry)| entry).collect(),
            total: counts.iter().sum(),
            files: counts.iter().filter(|count| **count > 0).count(),
        }
    }

    /// Only at twice the size, so that sorting is rare.
    fn thin(&self, list: &mut Vec<(Place<R>, T)>) {
        if list.len() / 2 >= self.most {
            cut(list, self.most);
        }
    }
}

/// The sort is stable, so the entries of a file stay in their order.
fn cut<P: Ord, T>(list: &mut Vec<(P, T)>, most: usize) {
    list.sort_by(|(one, _), (other, _)| one.cmp(other));
    list.truncate(most);
}
