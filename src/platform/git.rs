//! Running git, and what its own files say of a folder.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::files;

/// git, for reading only. A repository's own settings could name a program to run as its file monitor.
pub fn command(folder: &Path, args: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]);
    git.args(args).current_dir(folder).stdin(Stdio::null());
    git
}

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

    /// If this worktree is linked: the root of the main one, or a bare repository's own folder.
    pub fn main_root(&self) -> Option<PathBuf> {
        let shared = self.git_dir.ancestors().nth(2).filter(|_| self.is_linked())?;
        let root = shared.parent().filter(|_| shared.ends_with(".git")).unwrap_or(shared);
        // The link may be relative. Windows would resolve it to a `\\?\` path.
        root.canonicalize().ok().filter(|_| cfg!(unix)).or_else(|| std::path::absolute(root).ok())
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
    let mut start = Vec::with_capacity(256);
    files::open(path).ok()?.take(4096).read_to_end(&mut start).ok()?;
    files::decode(&start).lines().next().map(str::to_owned)
}
