//! The two settings that may be in `~/.claude.json`, a file of up to several megabytes.

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::Path;

use serde::{Deserialize, Serialize};

const KEYS: [&str; 2] = ["\"autoCompactEnabled\"", "\"theme\""];

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Global {
    pub auto_compact_enabled: Option<bool>,
    pub theme: Option<String>,
}

impl Global {
    /// In a fixed amount of memory. A file that cannot be read says nothing.
    pub fn read(path: &Path) -> Self {
        let parse = || {
            let mut file = File::open(path).ok()?;
            // The client rewrites the file often, and a search is many times cheaper than a parse.
            crate::search::has_any(&mut file, &KEYS).ok()?.then_some(())?;
            file.rewind().ok()?;
            let mut source = BufReader::new(file);
            if io::BufRead::fill_buf(&mut source).ok()?.starts_with("\u{feff}".as_bytes()) {
                source.seek_relative(3).ok()?;
            }
            serde_json::from_reader(source).ok()
        };
        parse().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_top_level_keys_count_wherever_they_fall() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for padding in 32_730..32_770 {
            let text = format!(
                "\u{feff}{{\"a\":\"{}\",\"autoCompactEnabled\":false}}",
                "x".repeat(padding)
            );
            std::fs::write(&file, text).unwrap();
            assert_eq!(Global::read(file.path()).auto_compact_enabled, Some(false));
        }
        std::fs::write(&file, r#"{"projects": {"autoCompactEnabled": false}}"#).unwrap();
        assert_eq!(Global::read(file.path()), Global::default());
    }
}
