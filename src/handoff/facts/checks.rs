//! What a line of shell is for: a build, a lint, a test run, a look around, or something else.

use crate::platform::words::{self, Call};

/// In the order in which they are usually run, so that a later one which passes speaks for a build.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Build,
    Lint,
    Test,
}

/// The names of programs, subcommands and scripts, up to any `:`, `-` or `.` in them.
const NAMES: [(Kind, &str); 3] = [
    (Kind::Build, "build compile tsc typecheck"),
    (
        Kind::Lint,
        "lint check clippy vet biome eslint flake8 golangci mypy pyright rubocop ruff shellcheck",
    ),
    (
        Kind::Test,
        "test tests ctest gotestsum jest mocha nextest phpunit playwright pytest rspec tox unittest vitest",
    ),
];

/// Programs whose first arguments name what they run.
const RUNNERS: &str = "bash bazel bun bundle cargo composer deno dotnet go gradle gradlew just make mise mix \
    mvn mvnw node npm nx pnpm poetry python python3 rake sh swift task turbo uv yarn zig";

/// Programs that only look, or set the scene. That one fails is an answer, not work left undone.
const LOOKERS: &str = "[ awk cat cd cut diff echo export false file find grep head jq ls printf pwd rg sed sleep \
    sort stat tail tee test tr true type uniq wc which xargs Get-ChildItem Get-Content Select-Object \
    Select-String Set-Location";
const GIT_LOOKERS: &str =
    "blame cat-file check-ignore diff grep log ls-files ls-tree rev-parse show status";

/// With one of these, a check's name is that of a package, or it checks nothing.
const PACKAGING: &str = "add get i info install remove rm uninstall update upgrade view why";
const DRY_FLAGS: &str = "--collect-only --help --list --listTests --no-run --version";

#[derive(Debug)]
pub struct Check {
    pub kind: Kind,
    /// The packages, files or tests that it is narrowed to.
    pub only: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Purpose {
    pub checks: Vec<Check>,
    /// Each other program that does something, with its subcommand: `git push`.
    pub actions: Vec<String>,
    /// Whether its status is that of a search, which fails when it finds nothing.
    pub ends_in_search: bool,
    /// Whether a filter may have dropped any line of its output.
    pub is_filtered: bool,
}

impl Purpose {
    pub fn of(command: &str) -> Self {
        // What follows is a document, whose lines are no commands.
        let line = command.split("<<").next().unwrap_or(command);
        let calls = words::calls(line.trim_end().trim_end_matches("\"$(cat"));
        let ends_in_search = calls.last().is_some_and(|call| is_among("grep rg", &call.program));
        let is_filtered =
            calls.iter().any(|call| is_among("awk grep rg wc Select-String", &call.program));
        let mut purpose = Self { ends_in_search, is_filtered, ..Self::default() };
        for call in calls.into_iter().map(unwrapped).filter(|call| !only_looks(call)) {
            match Check::of(&call) {
                Some(check) => purpose.checks.push(check),
                None => purpose.actions.push(action(&call)),
            }
        }
        purpose
    }
}

impl Check {
    fn of(call: &Call) -> Option<Self> {
        let kind = |word: &str| {
            let name = word.rsplit('/').next()?.split([':', '-', '.']).next()?;
            NAMES.iter().find(|(_, names)| is_among(names, name)).map(|(kind, _)| *kind)
        };
        let words: Vec<&str> = std::iter::once(&*call.program).chain(operands(call)).collect();
        let named = if is_among(RUNNERS, &call.program) { 4 } else { 1 };
        let (at, kind) =
            words.iter().take(named).enumerate().find_map(|(at, word)| Some((at, kind(word)?)))?;
        if words[..at].iter().any(|word| is_among(PACKAGING, word))
            || call.args.iter().any(|arg| is_among(DRY_FLAGS, arg))
        {
            return None;
        }
        let narrows = |word: &&str| {
            !is_among("run check", word) && word.starts_with(|c: char| !c.is_ascii_digit())
        };
        let only = words[at + 1..].iter().copied().filter(narrows).map(str::to_owned).collect();
        Some(Self { kind, only })
    }

    /// Whether it ran what an earlier command and its errors, given as one text, are about.
    pub fn reaches(&self, earlier: &str) -> bool {
        let is_named =
            |choice: &str| earlier.contains(choice.trim_matches(['.', '/', '^', '$', '*']));
        self.only.iter().all(|part| part.split('|').any(is_named))
    }
}

/// Whether a line may exit 0 after one of its commands has failed.
pub fn may_hide_its_status(command: &str) -> bool {
    command.contains(['|', ';', '\n'])
}

/// `sudo make` is `make`.
fn unwrapped(mut call: Call) -> Call {
    let is_known =
        |name: &str| [RUNNERS, LOOKERS, "git gh"].iter().any(|list| is_among(list, name));
    let wraps = |first: &String| is_among(RUNNERS, first) || first == "git";
    if !is_known(&call.program) && call.args.first().is_some_and(wraps) {
        call.program = call.args.remove(0);
    }
    call
}

fn only_looks(call: &Call) -> bool {
    let is_script =
        call.program == "test" && call.args.first().is_none_or(|arg| !arg.starts_with('-'));
    let asks_git =
        call.program == "git" && operands(call).take(2).any(|it| is_among(GIT_LOOKERS, it));
    asks_git || is_among(LOOKERS, &call.program) && !is_script
}

fn action(call: &Call) -> String {
    let is_a_word = |word: &&str| word.chars().all(|c| c.is_ascii_lowercase() || "-:".contains(c));
    let depth = if is_among(RUNNERS, &call.program) || call.program == "gh" { 2 } else { 1 };
    let words =
        std::iter::once(&*call.program).chain(operands(call).take(depth).take_while(is_a_word));
    Vec::from_iter(words).join(" ")
}

fn operands(call: &Call) -> impl Iterator<Item = &str> {
    call.args.iter().map(String::as_str).filter(|arg| !arg.starts_with('-'))
}

fn is_among(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_read_for_what_it_checks_and_what_it_does() {
        for (line, kinds, actions) in [
            ("cd web && npm run test:unit 2>&1 | tail", &[Kind::Test][..], &[][..]),
            ("cargo clippy && cargo build", &[Kind::Lint, Kind::Build], &[]),
            ("python -m pytest -q", &[Kind::Test], &[]),
            ("git add tests && git push -u origin test", &[], &["git add", "git push"]),
            ("test -f x && git log | grep build", &[], &[]),
            ("cat > run.sh <<EOF\nmake test\nEOF", &[], &[]),
        ] {
            let purpose = Purpose::of(line);
            assert_eq!(Vec::from_iter(purpose.checks.iter().map(|it| it.kind)), kinds, "{line}");
            assert_eq!(purpose.actions, actions, "{line}");
        }
    }
}
