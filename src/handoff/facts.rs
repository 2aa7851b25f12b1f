//! What a fresh session needs to know of an old one, picked out of its conversation.

use std::collections::HashMap;
use std::path::Path;

use ctxview_meter::client::results::{EDITORS, is_refusal};
use ctxview_transcript::conversation::{Call, Conversation, Item, Outcome, Source};
use serde::Serialize;
use serde_json::Value;

use super::{ARRIVAL, REQUEST, note};

/// Each list has its newest item last.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize)]
pub struct Facts {
    pub task: Option<String>,
    pub requests: Vec<String>,
    pub todos: Vec<Todo>,
    pub files: Vec<String>,
    pub failures: Vec<Failure>,
    pub branch: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Todo {
    #[serde(skip)]
    id: Option<String>,
    pub text: String,
    pub is_begun: bool,
}

/// A command whose last run failed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub command: String,
    pub output: String,
}

impl Facts {
    /// Files are named from `project`, where the next session starts.
    pub fn of(conversation: &Conversation, project: Option<&Path>) -> Self {
        let about = &conversation.about;
        // The client writes `HEAD` outside a repository too.
        let mut facts = Self {
            branch: about.git_branch.clone().filter(|name| !["", "HEAD"].contains(&name.as_str())),
            ..Self::default()
        };
        let mut calls = HashMap::new();
        let mut command = None;
        for entry in &conversation.entries {
            match &entry.item {
                Item::Prompt(prompt) => {
                    command = None;
                    facts.add_request(&prompt.text);
                }
                // A command is a request if Claude answers it, which `/model` and its like never are.
                Item::Command(text) => command = Some(&text.text),
                Item::Injected(Source::CommandOutput, _) => command = None,
                Item::Request(_) => {
                    command.take().into_iter().for_each(|text| facts.add_request(text))
                }
                Item::Injected(Source::Hook(_), text) if text.text.contains(ARRIVAL) => {
                    facts.task = facts.task.take().or_else(|| note::task_in(&text.text))
                }
                Item::Call(call) => drop(calls.insert(call.id.as_str(), call)),
                Item::Result(outcome) => {
                    if let Some(call) = calls.remove(outcome.call_id.as_str()) {
                        facts.add_call(call, outcome, project);
                    }
                }
                _ => {}
            }
        }
        facts
    }

    pub fn is_empty(&self) -> bool {
        *self == Self { branch: self.branch.clone(), ..Self::default() }
    }

    fn add_request(&mut self, text: &str) {
        let text = text.trim();
        match &self.task {
            _ if text.is_empty() || text.contains(REQUEST) => {}
            None => self.task = Some(text.to_owned()),
            Some(_) => move_to_end(&mut self.requests, text.to_owned()),
        }
    }

    fn add_call(&mut self, call: &Call, outcome: &Outcome, folder: Option<&Path>) {
        let (input, output) = (&call.input, outcome.text.text.as_str());
        match call.name.as_str() {
            "Bash" | "PowerShell" if !is_refusal(output) => {
                let command = text(&input["command"]);
                self.failures.retain(|failure| failure.command != command);
                self.failures.extend(
                    outcome.is_error.then(|| Failure { command, output: output.to_owned() }),
                );
            }
            _ if outcome.is_error => {}
            tool if EDITORS.contains(&tool) => {
                let path = Path::new(
                    input["file_path"]
                        .as_str()
                        .or(input["notebook_path"].as_str())
                        .unwrap_or_default(),
                );
                let short =
                    folder.and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
                move_to_end(&mut self.files, short.to_string_lossy().into_owned());
            }
            "TodoWrite" => {
                let open = input["todos"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter(|todo| todo["status"] != "completed");
                self.todos = open
                    .map(|todo| Todo {
                        id: None,
                        text: text(&todo["content"]),
                        is_begun: todo["status"] == "in_progress",
                    })
                    .collect();
            }
            "TaskCreate" => {
                // The id is in the result alone: `Task #3 created successfully`.
                let id = output.split_once('#').map(|(_, rest)| {
                    rest.chars().take_while(char::is_ascii_alphanumeric).collect()
                });
                self.todos.push(Todo { id, text: text(&input["subject"]), is_begun: false });
            }
            "TaskUpdate" => self.update_task(input),
            _ => {}
        }
    }

    fn update_task(&mut self, input: &Value) {
        let id = Some(text(&input["taskId"]));
        let status = input["status"].as_str();
        self.todos.retain(|todo| todo.id != id || !matches!(status, Some("completed" | "deleted")));
        for todo in self.todos.iter_mut().filter(|todo| todo.id == id) {
            todo.is_begun = status.map_or(todo.is_begun, |status| status == "in_progress");
            if let Some(subject) = input["subject"].as_str() {
                todo.text = subject.to_owned();
            }
        }
    }
}

fn text(value: &Value) -> String {
    if value.is_null() { String::new() } else { ctxview_meter::client::as_typed(value) }
}

fn move_to_end(list: &mut Vec<String>, item: String) {
    list.retain(|other| *other != item);
    list.extend((!item.is_empty()).then_some(item));
}
