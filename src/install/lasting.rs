//! A copy of the binary, for when setup runs from a folder that a package manager may clear.

use std::path::Path;

use anyhow::Context;

use super::copies::Copy;
use crate::platform::files;

pub const FOLDER: &str = "bin/";

/// Every JavaScript package manager runs a package from a folder of this name, in its cache, in a
/// project, or under one version of Node.js. The rest are other caches.
const PASSING: [&str; 5] = ["node_modules", "_npx", ".cache", "Caches", "npm-cache"];

pub fn is_passing(binary: &Path) -> bool {
    let real = binary.canonicalize().unwrap_or_else(|_| binary.to_owned());
    real.iter().any(|name| PASSING.iter().any(|passing| name == *passing))
}

pub fn copy(own: &Path) -> anyhow::Result<Copy> {
    let read = || std::io::Result::Ok((files::read(own)?, own.metadata()?.permissions()));
    let (content, mode) = read().with_context(|| format!("cannot read {}", own.display()))?;
    Ok(Copy::new(name(), content, Some(mode)))
}

/// Its path within setup's folder.
pub fn name() -> String {
    format!("{FOLDER}ctxview{}", std::env::consts::EXE_SUFFIX)
}
