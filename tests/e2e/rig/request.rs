//! A request that the client sent, and ways to search what the model would read in it.

use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Request {
    pub body: Value,
    pub arrived: std::time::Instant,
    /// The marker of the subagent that sent it, if a reply was addressed to that one.
    pub agent: Option<String>,
}

impl Request {
    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().map_or(&[], Vec::as_slice)
    }

    /// The system prompt, the tools and the messages: every string, one after another.
    pub fn text(&self) -> String {
        text_of(["system", "tools", "messages"].map(|part| &self.body[part]))
    }

    /// What follows the model's last reply: the prompt or the tool results, and hooks' lines.
    pub fn new_text(&self) -> String {
        let since = self.messages().rsplit(|message| message["role"] == "assistant").next();
        text_of(since.unwrap_or_default())
    }

    /// Each occurrence of `start` in the whole request, to the end of its line.
    pub fn lines(&self, start: &str) -> Vec<String> {
        lines_from(&self.text(), start)
    }

    /// The same, in [`Self::new_text`] alone.
    pub fn new_lines(&self, start: &str) -> Vec<String> {
        lines_from(&self.new_text(), start)
    }

    /// The text of each tool result that is new in this request.
    pub fn tool_results(&self) -> Vec<String> {
        let new = self.messages().rsplit(|message| message["role"] == "assistant").next();
        let blocks = new.into_iter().flatten().filter_map(|message| message["content"].as_array());
        let results = blocks.flatten().filter(|block| block["type"] == "tool_result");
        results.map(|result| text_of([&result["content"]])).collect()
    }

    pub(super) fn opening(&self) -> String {
        text_of(self.messages().iter().take_while(|message| message["role"] != "assistant"))
    }

    pub(super) fn is_compaction(&self) -> bool {
        self.new_text().contains("detailed summary of the")
    }

    /// Titles and the like are asked for with no tools.
    pub(super) fn is_housekeeping(&self) -> bool {
        self.body["tools"].as_array().is_none_or(Vec::is_empty)
    }
}

fn lines_from(text: &str, start: &str) -> Vec<String> {
    text.lines().filter_map(|line| Some(line[line.find(start)?..].to_owned())).collect()
}

fn text_of<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    fn gather<'a>(value: &'a Value, strings: &mut Vec<&'a str>) {
        match value {
            Value::String(text) => strings.push(text),
            Value::Array(items) => items.iter().for_each(|item| gather(item, strings)),
            Value::Object(fields) => fields
                .iter()
                .filter(|(key, _)| !["type", "role", "cache_control"].contains(&key.as_str()))
                .for_each(|(_, field)| gather(field, strings)),
            _ => {}
        }
    }
    let mut strings = Vec::new();
    values.into_iter().for_each(|value| gather(value, &mut strings));
    strings.join("\n")
}
