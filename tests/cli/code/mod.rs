//! `ctxview code`.

mod answers;
mod changes;
mod files;
mod languages;
mod map;
mod samples;
mod search;
mod syntax;

use serde_json::Value;

use crate::support::{Machine, write};

fn project(files: &[(&str, &str)]) -> Machine {
    let machine = Machine::new();
    files.iter().for_each(|(path, text)| write(&machine.project.join(path), text));
    machine
}

/// The answer to a question, whose words are split at spaces.
fn ask(machine: &Machine, question: &str) -> String {
    machine.run(&arguments(question), "")
}

fn ask_json(machine: &Machine, question: &str) -> Value {
    serde_json::from_str(&ask(machine, &format!("{question} --format json"))).unwrap()
}

/// The answer to a question about a name that is not there.
fn miss(machine: &Machine, question: &str) -> String {
    let done = machine.command(&arguments(question)).assert().code(1).stderr("");
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

fn refusal(machine: &Machine, question: &str) -> String {
    machine.refusal(&arguments(question))
}

fn arguments(question: &str) -> Vec<&str> {
    ["code"].into_iter().chain(question.split(' ')).collect()
}

/// Some fields of each entry of a list, with spaces between them.
fn columns(list: &Value, keys: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row =
        |entry: &Value| keys.iter().map(|key| text(&entry[key])).collect::<Vec<_>>().join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

fn git(machine: &Machine, args: &[&str]) {
    let mut git = assert_cmd::Command::new("git");
    git.env_clear().envs(machine.vars.iter().cloned()).current_dir(&machine.project);
    git.args(["-c", "user.name=test", "-c", "user.email=test"]).args(args).assert().success();
}

fn commit_all(machine: &Machine) {
    git(machine, &["init", "--quiet"]);
    git(machine, &["add", "--all"]);
    git(machine, &["commit", "--quiet", "--allow-empty", "--message=step"]);
}
