//! What setup put into the settings, so that uninstall takes out that and no more.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::host::settings_edit::{self, Document};
use crate::platform::files;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    changes: Vec<Change>,
    /// The commands of the hooks that setup registered.
    pub hooks: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Change {
    path: Vec<String>,
    /// How many keys of the path were there already.
    existed: usize,
    before: Option<Value>,
    after: Value,
}

impl Change {
    fn is_under(&self, start: &[&str]) -> bool {
        self.path.get(..start.len()).is_some_and(|path| path == start)
    }
}

impl Receipt {
    /// A missing or damaged one is empty: the status line and the plugin are known without it.
    pub fn load(path: &Path) -> Self {
        files::read_json(path).unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> anyhow::Result<()> {
        if *self == Self::load(path) {
            return Ok(());
        }
        settings_edit::write(path, &serde_json::to_vec_pretty(self)?)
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
        settings.set(path, value.clone())?;
        let path = path.iter().map(|key| (*key).to_owned()).collect();
        self.changes.push(Change { path, existed, before, after: value });
        Ok(())
    }

    /// Takes back the changes under `start`, except where the user has changed the value since.
    pub fn undo(&mut self, settings: &mut Document, start: &[&str]) -> anyhow::Result<()> {
        for change in self.changes.iter().rev().filter(|change| change.is_under(start)) {
            let path: Vec<&str> = change.path.iter().map(String::as_str).collect();
            if settings.get(&path).as_ref() != Some(&change.after) {
                continue;
            }
            match &change.before {
                Some(before) => settings.set(&path, before.clone())?,
                None => settings.remove(&path, change.existed),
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
    use serde_json::json;

    use super::*;

    #[test]
    fn undoing_restores_old_values_and_spares_the_users_later_changes() {
        let mut settings = Document::parse(br#"{"empty": {}, "old": 1}"#).unwrap();
        let mut receipt = Receipt::default();
        for (path, value) in [
            (&["empty", "a"][..], 2),
            (&["new", "a"], 2),
            (&["old"], 2),
            (&["old"], 3),
            (&["later"], 2),
        ] {
            receipt.set(&mut settings, path, json!(value)).unwrap();
        }
        settings.set(&["later"], json!(9)).unwrap();
        receipt.undo(&mut settings, &[]).unwrap();
        assert_eq!(settings.get(&[]), Some(json!({"empty": {}, "old": 1, "later": 9})));
    }
}
