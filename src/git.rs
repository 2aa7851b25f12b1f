//! What git's own files say of a folder, with no git process.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Worktree {
    pub root: PathBuf,
    git_dir: PathBuf,
}

impl Worktree {
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|root| {
            let entry = root.join(".git");
            // In a linked worktree or a submodule, `.git` is a file that names the folder.
            let git_dir = if entry.metadata().ok()?.is_dir() {
                entry
            } else {
                root.join(first_line(&entry)?.strip_prefix("gitdir:")?.trim())
            };
            Some(Self { root: root.to_owned(), git_dir })
        })
    }

    /// Whether it was added with `git worktree`, beside the repository's main one.
    pub fn is_linked(&self) -> bool {
        self.git_dir.parent().is_some_and(|all| all.ends_with("worktrees"))
    }

    /// The file that changes when another branch is checked out.
    pub fn head(&self) -> PathBuf {
        self.git_dir.join("HEAD")
    }

    /// The branch, or the start of the commit's hash if none is checked out.
    pub fn branch(&self) -> Option<String> {
        let head = first_line(&self.head())?;
        let name = match head.strip_prefix("ref:").map(str::trim) {
            Some(reference) => reference.strip_prefix("refs/heads/").unwrap_or(reference),
            None => head.get(..7)?,
        };
        // A repository that keeps its references in a table has this stand-in.
        (name != ".invalid").then(|| name.to_owned())
    }
}

fn first_line(path: &Path) -> Option<String> {
    path.is_file().then_some(())?;
    let mut start = Vec::with_capacity(256);
    File::open(path).ok()?.take(4096).read_to_end(&mut start).ok()?;
    String::from_utf8_lossy(&start).lines().next().map(str::to_owned)
}
