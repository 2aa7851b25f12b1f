//! The branch, and what has changed in the worktree, in one line.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use ctxview_digest::text::{clip, counted};

use crate::git::Worktree;
use crate::view::text::one_line;

/// A session's start waits for this.
const PATIENCE: Duration = Duration::from_secs(2);
const MOST_PATHS: usize = 12;
const LONGEST_NAME: usize = 120;

/// `None` outside a repository. If git is missing or slow, only the branch.
pub fn describe(project: &Path) -> Option<String> {
    let worktree = Worktree::around(project)?;
    let branch_alone = || Some(format!("Git: on {}.", tidy(&worktree.branch()?)));
    status(project).as_deref().and_then(in_words).or_else(branch_alone)
}

fn tidy(name: &str) -> String {
    clip(&one_line(name.trim()), LONGEST_NAME).into_owned()
}

fn status(project: &Path) -> Option<String> {
    let mut git = Command::new("git");
    // A repository's own settings could name a program to run as its file monitor.
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]);
    git.args(["status", "--porcelain", "--branch"]).current_dir(project);
    let mut git =
        git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (mut output, (sender, receiver)) = (git.stdout.take()?, mpsc::channel());
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(output.read_to_end(&mut bytes).map(|_| bytes))
    });
    let status = receiver.recv_timeout(PATIENCE).inspect_err(|_| drop(git.kill()));
    git.wait().ok().filter(|exit| exit.success())?;
    Some(String::from_utf8_lossy(&status.ok()?.ok()?).into_owned())
}

fn in_words(status: &str) -> Option<String> {
    let mut lines = status.lines();
    let branch = match lines.next()?.strip_prefix("## ")? {
        "HEAD (no branch)" => "a detached HEAD".to_owned(),
        line => {
            let line = line.trim_start_matches("No commits yet on ");
            let name = line.split("...").next().unwrap_or(line);
            let distance = line.rfind(" [").map_or("", |at| &line[at..]);
            format!("branch {}{distance}", tidy(name))
        }
    };
    let count = lines.clone().count();
    if count == 0 {
        return Some(format!("Git: on {branch}, with a clean worktree."));
    }
    let mut paths: Vec<String> = lines.take(MOST_PATHS).map(tidy).collect();
    paths.extend((count > MOST_PATHS).then(|| format!("and {} more", count - MOST_PATHS)));
    Some(format!("Git: on {branch}, with {}: {}", counted(count, "changed path"), paths.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_the_branch_line_is_read() {
        for (line, words) in [
            ("## fix...origin/fix [ahead 2]", "branch fix [ahead 2]"),
            ("## No commits yet on main", "branch main"),
            ("## HEAD (no branch)", "a detached HEAD"),
        ] {
            assert_eq!(in_words(line).unwrap(), format!("Git: on {words}, with a clean worktree."));
        }
    }

    #[test]
    fn a_dozen_paths_are_named_and_the_rest_counted() {
        let of = |count: usize| in_words(&format!("## main\n{}", " M a\n".repeat(count))).unwrap();
        assert!(of(12).ends_with("M a") && of(13).ends_with("M a, and 1 more"));
    }
}
