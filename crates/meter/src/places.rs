//! The names of the files that the binary and the mod share, within the state folder.

use crate::fingerprint;

/// The folder that all state is under, named for its format.
pub const FORMAT: &str = "v1";
/// The row is hidden for as long as this file is there.
pub const HIDDEN: &str = "data/hidden";
/// There once a binary has cleared old sessions away, as it will from then on.
pub const SWEPT: &str = "swept";

/// Of a session: the binary's record, the mod's last reading, and the engine's categories.
pub const RECORD: &str = "gauge.json";
pub const MOD_READING: &str = "mod.json";
pub const CATEGORIES: &str = "categories.json";

/// The variable that names the folder for programs' state, and where in the home folder it is otherwise.
pub fn state_home(system: &str) -> (&'static str, &'static str) {
    match system {
        "windows" => ("LOCALAPPDATA", "AppData/Local"),
        "macos" => ("XDG_STATE_HOME", "Library/Application Support"),
        _ => ("XDG_STATE_HOME", ".local/state"),
    }
}

/// A safe file name for an id, a path or any other key. A plain id stays as it is.
pub fn file_name(key: &str) -> String {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if (1..=64).contains(&key.len()) && key.chars().all(plain) {
        return key.to_owned();
    }
    let readable: Vec<char> =
        key.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    let tail: String = readable[readable.len().saturating_sub(40)..].iter().collect();
    format!("{tail}_{:016x}", fingerprint(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_is_a_path_stays_one_name() {
        for key in ["../../etc/passwd", "/", "..", "", r"C:\x", "a\0b", &"é".repeat(300)] {
            let name = file_name(key);
            assert!(
                name.len() <= 64
                    && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
                "{name}"
            );
        }
        assert_ne!(file_name("/a/b"), file_name("/a-b"));
    }
}
