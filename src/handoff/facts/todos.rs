//! Claude's to-do list, under either of the client's sets of tools for it.

use std::collections::BTreeMap;

use ctxview_meter::client::as_typed;
use ctxview_transcript::conversation::Call;
use serde_json::Value;

pub const TOOLS: [&str; 3] = ["TodoWrite", "TaskCreate", "TaskUpdate"];

#[derive(Debug)]
pub struct Todo {
    pub text: String,
    pub is_begun: bool,
}

/// The open items by their ids, which count up: the shorter of two came first.
#[derive(Debug, Default)]
pub struct Todos(BTreeMap<(usize, String), Todo>);

impl Todos {
    /// Takes in a call that succeeded.
    pub fn add(&mut self, call: &Call, output: &str) {
        let input = &call.input;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let key = |id: String| (id.len(), id);
        match call.name.as_str() {
            "TodoWrite" => {
                let all = input["todos"].as_array().into_iter().flatten().enumerate();
                let item = |(at, todo): (usize, &Value)| {
                    let is_begun = todo["status"] == "in_progress";
                    (key(at.to_string()), Todo { text: text(&todo["content"]), is_begun })
                };
                self.0 = all.filter(|(_, todo)| todo["status"] != "completed").map(item).collect();
            }
            "TaskCreate" => {
                // The id is in the result alone: `Task #3 created successfully`.
                let number = output.split_once('#').map(|(_, rest)| {
                    rest.chars().take_while(char::is_ascii_alphanumeric).collect()
                });
                let todo = Todo { text: text(&input["subject"]), is_begun: false };
                self.0.insert(key(number.unwrap_or_else(|| call.id.clone())), todo);
            }
            "TaskUpdate" => {
                let (id, status) = (key(as_typed(&input["taskId"])), input["status"].as_str());
                if matches!(status, Some("completed" | "deleted")) {
                    self.0.remove(&id);
                } else if let Some(todo) = self.0.get_mut(&id) {
                    todo.is_begun = status.map_or(todo.is_begun, |status| status == "in_progress");
                    if let Some(subject) = input["subject"].as_str() {
                        subject.clone_into(&mut todo.text);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn open(self) -> Vec<Todo> {
        self.0.into_values().collect()
    }
}
