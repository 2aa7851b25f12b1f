//! What setup wrote, so that uninstall takes out that and no more.
//!
//! An entry counts only while the settings hold exactly what it names. So a receipt may name too
//! much, as it does while an edit is under way, but never too little.

use std::io;
use std::path::Path;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::host::settings_edit::{self, Document};
use crate::platform::files;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    changes: Vec<Change>,
    pub registered: Vec<Hook>,
    pub files: Vec<Written>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Change {
    path: Vec<String>,
    /// How many keys of the path were there already.
    existed: usize,
    /// Whether the last of those held `null`.
    #[serde(default)]
    was_null: bool,
    before: Option<Value>,
    after: Value,
}

/// A hook in the settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub event: String,
    pub matcher: String,
    pub entry: Value,
}

/// A file in ctxview's folder beside the settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Written {
    /// Its path from there, with `/`.
    pub name: String,
    /// Release 0.1.0 noted none.
    pub fingerprint: Option<String>,
}

impl Change {
    fn is_under(&self, start: &[&str]) -> bool {
        self.path.get(..start.len()).is_some_and(|path| path == start)
    }
}

impl Receipt {
    /// With the JSON that it was read from.
    pub fn read(path: &Path) -> anyhow::Result<Option<(Self, Value)>> {
        let parse = |bytes: Vec<u8>| {
            let stored: Value = serde_json::from_str(&files::decode(&bytes))?;
            io::Result::Ok((Self::deserialize(&stored)?, stored))
        };
        match files::read(path).and_then(parse) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).with_context(|| {
                format!(
                    "cannot use {}, the record of what setup wrote. Correct it, or delete it and \
                     take ctxview out of the settings by hand. The cause",
                    path.display()
                )
            }),
        }
    }

    /// An empty one is no file.
    pub fn save(&self, path: &Path) -> anyhow::Result<()> {
        if *self == Self::default() {
            return super::copies::remove_file(path);
        }
        let text = serde_json::to_vec_pretty(self)?;
        if files::read(path).is_ok_and(|stored| stored == text) {
            return Ok(());
        }
        settings_edit::write(path, &text)
    }

    /// All that either names.
    pub fn and(&self, later: &Self) -> Self {
        fn both<T: Clone + PartialEq>(first: &[T], second: &[T]) -> Vec<T> {
            first.iter().chain(second.iter().filter(|it| !first.contains(it))).cloned().collect()
        }
        Self {
            changes: both(&self.changes, &later.changes),
            registered: both(&self.registered, &later.registered),
            files: both(&self.files, &later.files),
        }
    }

    /// Sets a value, and remembers what was there.
    pub fn set(
        &mut self,
        settings: &mut Document,
        path: &[&str],
        value: Value,
    ) -> anyhow::Result<()> {
        let before = settings.get(path);
        if before.as_ref() == Some(&value) {
            return Ok(());
        }
        let existed = (1..=path.len()).take_while(|n| settings.get(&path[..*n]).is_some()).count();
        let was_null = settings.get(&path[..existed]) == Some(Value::Null);
        settings.set(path, value.clone())?;
        let path = path.iter().map(|key| (*key).to_owned()).collect();
        self.changes.push(Change { path, existed, was_null, before, after: value });
        Ok(())
    }

    /// Puts what `other` set before the changes that this names.
    pub fn backdate(&mut self, other: Self) {
        self.changes.splice(..0, other.changes);
    }

    /// What setup has put at or under `start`, the earliest first.
    pub fn values(&self, start: &[&str]) -> impl Iterator<Item = &Value> {
        self.changes.iter().filter(move |it| it.is_under(start)).map(|change| &change.after)
    }

    /// Whether the value at `path` is setup's.
    pub fn wrote(&self, settings: &Document, path: &[&str]) -> bool {
        settings.get(path).is_some_and(|present| self.values(path).any(|value| *value == present))
    }

    /// Whether there was nothing at `path` before setup.
    pub fn made(&self, path: &[&str]) -> bool {
        self.changes.iter().any(|change| change.is_under(path) && change.existed < path.len())
    }

    /// Takes back the changes under `start`, except where the user has changed the value since.
    pub fn undo(&mut self, settings: &mut Document, start: &[&str]) -> anyhow::Result<()> {
        for change in self.changes.iter().rev().filter(|change| change.is_under(start)) {
            let path: Vec<&str> = change.path.iter().map(String::as_str).collect();
            if settings.get(&path).as_ref() != Some(&change.after) {
                continue;
            }
            let old = &path[..change.existed.min(path.len())];
            match &change.before {
                Some(before) => settings.set(&path, before.clone())?,
                None if change.was_null && old == path => settings.set(old, Value::Null)?,
                None => settings.remove(&path, change.existed),
            }
            if change.was_null && settings.get(old).is_some_and(|it| it == json!({})) {
                settings.set(old, Value::Null)?;
            }
        }
        self.forget(start);
        Ok(())
    }

    pub fn forget(&mut self, start: &[&str]) {
        self.changes.retain(|change| !change.is_under(start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undoing_restores_old_values_and_spares_the_users_later_changes() {
        let mut settings =
            Document::parse(br#"{"empty": {}, "old": 1, "none": null, "nil": null}"#).unwrap();
        let mut receipt = Receipt::default();
        for (path, value) in [
            (&["empty", "a"][..], 2),
            (&["new", "a"], 2),
            (&["none", "a"], 2),
            (&["nil"], 2),
            (&["old"], 2),
            (&["old"], 3),
            (&["later"], 2),
        ] {
            receipt.set(&mut settings, path, json!(value)).unwrap();
        }
        settings.set(&["later"], json!(9)).unwrap();
        receipt.undo(&mut settings, &[]).unwrap();
        assert_eq!(
            settings.get(&[]),
            Some(json!({"empty": {}, "old": 1, "none": null, "nil": null, "later": 9}))
        );
    }
}
