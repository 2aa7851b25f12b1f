//! What the client adds to the conversation by itself.
//!
//! New clients record the text that each attachment became. For older ones it is put together
//! from the attachment's fields.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::keep::{Bulk, Sieve};
use super::message::{Author, Content};
use super::{AGENT_LIST, Item, Source, server_of};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Rendered<'a> {
    #[serde(borrow)]
    content: Content<'a>,
}

pub(super) fn items(attachment: &Value, rendered: &[Rendered], sieve: Sieve) -> Vec<Item> {
    let field = |name: &str| attachment[name].as_str().unwrap_or_default();
    let list = |name: &str| attachment[name].as_array().into_iter().flatten();
    let piece = |source, text: &str| sieve.injected(source, text);
    let each = |files: &str, name: &str, source: fn(String) -> Source| {
        let item = |file: &Value| piece(source(string(&file[name])), &string(&file["content"]));
        list(files).map(item).collect()
    };
    let whole = |source, fields: &Value| {
        let text = if rendered.is_empty() {
            sieve.part(Bulk::Injected(&source), &string(fields))
        } else {
            let texts: Vec<_> = rendered.iter().map(|part| part.content.text()).collect();
            let media = rendered.iter().map(|part| part.content.media()).sum();
            sieve.part(Bulk::Injected(&source), &texts.join("\n")).with_media(media)
        };
        Vec::from_iter((!text.tokens.is_zero()).then_some(Item::Injected(source, text)))
    };
    let content = &attachment["content"];
    match field("type") {
        "instructions" => each("files", "path", Source::Memory),
        "nested_memory" => whole(Source::Memory(field("path").into()), &content["content"]),
        "skill_listing" => whole(Source::SkillList, content),
        "invoked_skills" => each("skills", "name", Source::Skill),
        "file" => whole(Source::File(field("filename").into()), &content["file"]["content"]),
        "mcp_instructions_delta" => list("addedNames")
            .zip(list("addedBlocks"))
            .map(|(name, block)| piece(Source::Server(server_key(&string(name))), &string(block)))
            .collect(),
        "deferred_tools_delta" => {
            let mut by_server = BTreeMap::<_, Vec<_>>::new();
            for name in list("addedNames").filter_map(Value::as_str) {
                by_server.entry(server_of(name)).or_default().push(name);
            }
            let source = |server: Option<&str>| match server {
                Some(server) => Source::Server(server.to_owned()),
                None => Source::Reminder("deferred_tools".to_owned()),
            };
            by_server.into_iter().map(|(of, names)| piece(source(of), &names.join("\n"))).collect()
        }
        AGENT_LIST => {
            let mut by_origin = BTreeMap::<_, Vec<_>>::new();
            for (name, line) in list("addedTypes").zip(list("addedLines")) {
                let is_built_in = list("builtInTypes").any(|it| it == name);
                let origin = if is_built_in { "built_in_agents" } else { AGENT_LIST };
                by_origin.entry(origin).or_default().push(string(line));
            }
            let item = |(origin, lines): (&str, Vec<_>)| {
                piece(Source::Reminder(origin.to_owned()), &lines.join("\n"))
            };
            by_origin.into_iter().map(item).collect()
        }
        "queued_command" => {
            let author = match field("commandMode") {
                "prompt" | "" => Author::of(&attachment["origin"], attachment["isMeta"] == true),
                _ => Author::Task,
            };
            let prompt = attachment["prompt"].to_string();
            serde_json::from_str::<Content>(&prompt).unwrap_or_default().of_user(author, sieve)
        }
        // The plain output of any other hook is shown to the user alone.
        "hook_success" if !matches!(field("hookEvent"), "SessionStart" | "UserPromptSubmit") => {
            whole(Source::Hook(field("hookName").into()), &Value::Null)
        }
        "hook_system_message" => Vec::new(),
        kind if kind.starts_with("hook_") => whole(Source::Hook(field("hookName").into()), content),
        kind => {
            let fields = ["text", "content", "addedLines", "snippet"].map(|name| &attachment[name]);
            let recorded = fields.into_iter().find(|value| !value.is_null());
            whole(Source::Reminder(kind.to_owned()), recorded.unwrap_or(&Value::Null))
        }
    }
}

/// A string, or the strings of a list as lines.
fn string(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(lines) => {
            lines.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
        }
        _ => String::new(),
    }
}

/// A server's name as it stands in the names of its tools.
fn server_key(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
