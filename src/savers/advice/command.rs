//! Commands that tend to print much.

use std::io;

use super::{Adviser, Kind};
use crate::host::guard::Guard;
use crate::platform::shell;
use crate::platform::words::{Call, calls};

const PACKAGE_SCRIPTS: &[&str] = &["test", "t", "build", "lint", "install", "ci", "typecheck"];

/// Each program, with the subcommands that make it noisy. With none listed, it always is.
const NOISY: &[(&[&str], &[&str])] = &[
    (&["cargo"], &["test", "t", "build", "b", "check", "clippy", "nextest", "bench"]),
    (&["go"], &["test", "build", "vet"]),
    (&["npm", "pnpm", "yarn", "bun"], PACKAGE_SCRIPTS),
    (&["python", "python3", "uv", "poetry"], &["pytest", "unittest"]),
    (&["pip", "pip3", "apt", "apt-get", "bundle"], &["install"]),
    (&["docker", "dotnet", "swift", "bazel"], &["build", "test"]),
    (&["cmake"], &["--build"]),
    (&["pytest", "tox", "jest", "vitest", "tsc", "rspec", "phpunit", "ctest"], &[]),
    (&["make", "ninja", "gcc", "g++", "clang", "clang++", "mvn", "gradle", "gradlew"], &[]),
];

fn is_noisy(call: &Call) -> bool {
    let has = |words: &[&str]| call.args.iter().take(3).any(|arg| words.contains(&arg.as_str()));
    let matches = |(programs, subcommands): &(&[&str], &[&str])| {
        programs.contains(&call.program.as_str()) && (subcommands.is_empty() || has(subcommands))
    };
    !call.diverted && !has(&["--version", "--help"]) && NOISY.iter().any(matches)
}

impl Adviser<'_> {
    pub(super) fn on_command(&self, line: &str) -> io::Result<Option<String>> {
        let calls = calls(line);
        let Some(noisy) = calls.iter().find(|call| is_noisy(call)) else {
            #[cfg(feature = "code")]
            return self.on_shell_search(&calls);
            #[cfg(not(feature = "code"))]
            return Ok(None);
        };
        self.once(Kind::NoisyCommand, || {
            // Behind `run`, a program would be out of reach of the user's rules about it.
            let guard = Guard::of(self.env);
            if calls.iter().any(|call| guard.rules().name(&call.program)) {
                return None;
            }
            Some(format!(
                "{} can print a lot. `{} run -- CMD` runs a command with the same exit status, and \
                 gives long output as its error lines, its closing lines and a handle to the whole.",
                noisy.program,
                shell::own_command(self.env)
            ))
        })
    }
}
