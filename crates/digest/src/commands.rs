//! Tells from its words whether a command installs, builds, tests or lints.

use crate::shell::Call;
use crate::text::among;

/// Programs, with the subcommands by which they do each job. With none listed, they always do it.
const PROGRAMS: &[(Job, &str, &str)] = &[
    (Job::Lint, "cargo", "check c clippy"),
    (Job::Lint, "go", "vet"),
    (Job::Lint, "ruff biome deno golangci-lint", "check lint run ci"),
    (Job::Lint, "tsc eslint oxlint stylelint mypy pyright pylint flake8 rubocop", ""),
    (Job::Lint, "phpstan shellcheck", ""),
    (Job::Install, "cargo go", "install fetch get"),
    (
        Job::Install,
        "pip pip3 pipx apt apt-get dnf yum apk brew gem conda mamba",
        "install reinstall",
    ),
    (Job::Install, "uv poetry pipenv bundle composer pod", "install sync"),
    (Job::Install, "docker podman docker-compose dotnet", "pull restore"),
    (Job::Install, "cmake", "--install"),
    (Job::BuildOrTest, "cargo", "test t build b nextest doc"),
    (Job::BuildOrTest, "go docker podman docker-compose", "test build"),
    (
        Job::BuildOrTest,
        "dotnet swift bazel stack cabal zig flutter dart deno mix",
        "build test compile",
    ),
    (Job::BuildOrTest, "next vite nuxt astro ng playwright cypress meson", "build test compile"),
    (Job::BuildOrTest, "cmake", "--build"),
    (
        Job::BuildOrTest,
        "pytest unittest tox nox jest vitest mocha ava rspec phpunit pest ctest",
        "",
    ),
    (Job::BuildOrTest, "gotestsum invoke-pester gcc g++ cc c++ clang clang++ javac rustc", ""),
    (Job::BuildOrTest, "webpack msbuild xcodebuild", ""),
];
/// Programs that run a task of the project's, which only its name describes.
const TASK_RUNNERS: &str = "npm pnpm yarn bun mise just task turbo nx rake composer";
/// These run several tasks at once, and build when none is named.
const BUILDERS: &str = "make gmake ninja mvn mvnw gradle gradlew sbt";
/// The first word of a task's name, such as `test` in `test:unit`.
const TASKS: [(Job, &str); 3] = [
    (Job::Install, "install i clean"),
    (
        Job::BuildOrTest,
        "test tests t e2e spec build compile ci all package verify validate assemble",
    ),
    (Job::Lint, "lint check typecheck clippy vet"),
];
/// Programs that run another one after a certain word, as in `uv run pytest`.
const LAUNCHERS: &[(&str, &str)] = &[
    ("uv poetry pipenv pdm hatch", "run"),
    ("bundle pnpm npm yarn", "exec"),
    ("python python3 py", "-m"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    Install,
    BuildOrTest,
    Lint,
}

/// Whether a call builds, tests or lints.
pub fn is_check(call: &Call) -> bool {
    jobs(&call.program, &call.args).1.iter().any(|job| *job > Some(Job::Install))
}

/// Returns the real program, such as `pytest` in `uv run pytest`, and the job of each task that it
/// runs. A job is `None` if it is not recognised.
pub fn jobs<'a>(program: &'a str, args: &'a [String]) -> (&'a str, Vec<Option<Job>>) {
    let launches =
        |word: &String| LAUNCHERS.iter().any(|(all, verb)| among(all, program) && word == verb);
    let are_flags =
        |it: &[String]| it.is_empty() || it[0].starts_with('-') && operands(it).is_empty();
    match args.iter().position(launches).map(|at| args.split_at(at)) {
        Some((before, [_, inner, rest @ ..])) if are_flags(before) => return jobs(inner, rest),
        _ if program == "docker" && args.first().is_some_and(|verb| verb == "compose") => {
            return jobs(program, &args[1..]);
        }
        _ => {}
    }
    let words = operands(args);
    let first =
        if program == "cmake" { args.first().map(|it| &**it) } else { words.first().copied() };
    let listed = PROGRAMS.iter().find(|(_, programs, subcommands)| {
        among(programs, program)
            && (subcommands.is_empty() || first.is_some_and(|it| among(subcommands, it)))
    });
    let found = match &words[..] {
        _ if listed.is_some() => vec![listed.map(|it| it.0)],
        [] if among(BUILDERS, program) => vec![Some(Job::BuildOrTest)],
        tasks if among(BUILDERS, program) => tasks.iter().map(|it| job_of_task(it)).collect(),
        ["run" | "run-script", task, ..] | [task, ..] if among(TASK_RUNNERS, program) => {
            // `yarn jest` runs the program of that name.
            let after = args.iter().position(|arg| arg == task).map_or(0, |at| at + 1);
            let Some(job) = job_of_task(task) else { return jobs(task, &args[after..]) };
            vec![Some(job)]
        }
        _ => vec![None],
    };
    (program, found)
}

fn job_of_task(task: &str) -> Option<Job> {
    let start = task.trim_start_matches(':').split([':', '-', '_']).next()?;
    // `bun test-api.ts` runs a script.
    let known = TASKS.iter().find(|(_, names)| among(names, start) && !task.contains(['.', '/']));
    known.map(|(job, _)| *job)
}

/// The arguments before `--`, without flags, variables, numbers and the values of common flags.
pub fn operands(args: &[String]) -> Vec<&str> {
    let takes_a_value = |flag: &str| among("-C -f -w -p --prefix --filter --cwd --workspace", flag);
    let is_operand = |at: &usize| {
        !args[*at].starts_with(|c: char| "-+$".contains(c) || c.is_ascii_digit())
            && !args[*at].contains('=')
            && !args[..*at].last().is_some_and(|flag| takes_a_value(flag))
    };
    let indexes = (0..args.len()).take_while(|at| args[*at] != "--");
    indexes.filter(is_operand).map(|at| args[at].as_str()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::calls;

    #[test]
    fn builds_tests_and_lints_are_checks() {
        let has_a_check = |line| calls(line).iter().any(is_check);
        for line in [
            "cd web && npm run test:unit | tail",
            "python -m pytest -xvs",
            "make fmt lint",
            "yarn jest",
            "pnpm exec vitest run",
            "pnpm --filter web exec playwright test",
        ] {
            assert!(has_a_check(line), "{line}");
        }
        for line in [
            "git add tests",
            "test -f x",
            "npm install -D jest",
            "cat >a <<E\nmake test\nE",
            "cargo run",
            "pnpm exec prisma studio",
            "pnpm exec spec-to-md api.yaml",
            "mise exec make -- cat Makefile",
            "python 01_tool.py -m pytest",
        ] {
            assert!(!has_a_check(line), "{line}");
        }
    }
}
