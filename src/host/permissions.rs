//! The user's `deny` and `ask` permission rules. The client matches them against its own tools and
//! against whole command lines, so the savers must not become a way round them.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

use super::{paths, settings};
use crate::platform::{Env, files};

#[derive(Debug, Default, Clone)]
pub struct Rules {
    /// Each `Read(…)` rule, with the paths that it covers.
    reads: Vec<(String, Gitignore)>,
    /// What is inside each `Bash(…)` rule.
    commands: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    permissions: Permissions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Permissions {
    deny: Vec<String>,
    ask: Vec<String>,
}

impl Rules {
    pub fn of(project: &Path, env: &Env) -> Self {
        let of_project = settings::project_files(project).map(|path| (path, project.to_owned()));
        let of_user = (paths::user_settings(env), paths::config_dir(env));
        let mut rules = Self::default();
        for (path, root) in of_project.into_iter().chain([of_user]) {
            let file: File = files::read_json(&path).unwrap_or_default();
            for rule in file.permissions.deny.into_iter().chain(file.permissions.ask) {
                match rule.trim().strip_suffix(')').and_then(|rule| rule.split_once('(')) {
                    Some(("Bash", command)) => rules.commands.push(command.to_owned()),
                    Some(("Read", pattern)) => {
                        let covered = paths_of(pattern, &root, project, env);
                        rules.reads.extend(covered.map(|covered| (rule, covered)));
                    }
                    _ => {}
                }
            }
        }
        rules
    }

    /// The rule that keeps Claude from reading an absolute path unasked.
    pub fn on_reading(&self, path: &Path) -> Option<&str> {
        let covers = |covered: &Gitignore| {
            path.starts_with(covered.path())
                && covered.matched_path_or_any_parents(path, false).is_ignore()
        };
        self.reads.iter().find(|(_, covered)| covers(covered)).map(|(rule, _)| rule.as_str())
    }

    /// Whether any rule is about a program.
    pub fn name(&self, program: &str) -> bool {
        let mut words = self.commands.iter().flat_map(|rule| rule.split([' ', ':', '*', '/']));
        words.any(|word| word == program)
    }
}

/// A rule is a gitignore pattern. `//` starts it at the top, `~/` in the home folder, `/` at `root`
/// (where its settings belong), and anything else in the project.
fn paths_of(pattern: &str, root: &Path, project: &Path, env: &Env) -> Option<Gitignore> {
    let top = project.ancestors().last().map(PathBuf::from);
    let (base, pattern) = match pattern.split_at_checked(2) {
        Some(("//", _)) => (top?, &pattern[1..]),
        Some(("~/", _)) => (env.home.clone()?, &pattern[1..]),
        Some(("./", _)) => (project.to_owned(), &pattern[1..]),
        _ if pattern.starts_with('/') => (root.to_owned(), pattern),
        _ => (project.to_owned(), pattern),
    };
    GitignoreBuilder::new(base.canonicalize().ok()?).add_line(None, pattern).ok()?.build().ok()
}
