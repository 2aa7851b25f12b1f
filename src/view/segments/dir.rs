//! The name of the current folder.

use super::Facts;

pub fn text(facts: &Facts) -> Option<String> {
    let folder = facts.folder()?;
    if Some(folder) == facts.env.home.as_deref() {
        return Some("~".to_owned());
    }
    Some(folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned())
}
