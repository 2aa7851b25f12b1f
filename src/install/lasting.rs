//! A copy of the binary, for when setup runs from a folder that a package manager may clear.

use std::fs;
use std::path::Path;

use anyhow::Context;

use crate::host::settings_edit;
use crate::platform::files;

/// Every JavaScript package manager runs a package from a folder of this name, in its cache, in a
/// project, or under one version of Node.js. The rest are other caches.
const PASSING: [&str; 5] = ["node_modules", "_npx", ".cache", "Caches", "npm-cache"];

pub fn is_passing(binary: &Path) -> bool {
    let real = binary.canonicalize().unwrap_or_else(|_| binary.to_owned());
    real.iter().any(|name| PASSING.iter().any(|passing| name == *passing))
}

pub fn is_outdated(own: &Path, copy: &Path) -> bool {
    own != copy && files::read(own).ok() != files::read(copy).ok()
}

pub fn copy(own: &Path, copy: &Path) -> anyhow::Result<()> {
    let bytes = files::read(own).with_context(|| format!("cannot read {}", own.display()))?;
    set_aside(copy);
    settings_edit::write(copy, &bytes)?;
    fs::set_permissions(copy, own.metadata()?.permissions())
        .with_context(|| format!("cannot make {} a program", copy.display()))
}

/// What is left of a copy that is running goes at the next setup.
pub fn delete(copy: &Path) {
    set_aside(copy);
    let _ = fs::remove_file(copy);
    let _ = copy.parent().map(fs::remove_dir);
}

/// Windows lets a running program be renamed, but not replaced or removed.
fn set_aside(copy: &Path) {
    let old = copy.with_extension("old");
    if cfg!(windows) {
        let _ = fs::rename(copy, &old);
        let _ = fs::remove_file(old);
    }
}
