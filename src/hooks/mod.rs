//! One file per hook event. A new one is a file here and a line in [`EVENTS`].

mod lines;
mod post_tool_use;
mod pre_tool_use;
mod prompt_submit;
mod session_start;

use std::cell::{Cell, OnceCell};

use anyhow::ensure;
use serde_json::{Value, json};

use crate::env::Env;
use crate::gauge::Session;
use crate::host::payload::HookPayload;
use crate::host::settings::Settings;
use crate::options::Options;

/// The client cuts off a longer `additionalContext`.
const LONGEST_CONTEXT: usize = 10_000;

#[derive(Debug)]
pub struct Event {
    pub name: &'static str,
    pub help: &'static str,
    /// The client's events that it answers, the usual one first.
    pub answers: &'static [&'static str],
    reply: fn(&Hook) -> Reply,
}

pub static EVENTS: [Event; 5] = [
    Event {
        name: "post-tool-use",
        help: "For PostToolBatch, or PostToolUse and PostToolUseFailure: awareness, warnings, shortened output",
        answers: &["PostToolUse", "PostToolUseFailure", "PostToolBatch"],
        reply: post_tool_use::answer,
    },
    Event {
        name: "prompt-submit",
        help: "For UserPromptSubmit: awareness and the nudge",
        answers: &["UserPromptSubmit"],
        reply: prompt_submit::answer,
    },
    Event {
        name: "session-start",
        help: "For SessionStart: a saved handoff note, the savers' briefing, the repository map",
        answers: &["SessionStart"],
        reply: session_start::answer,
    },
    Event {
        name: "pre-tool-use",
        help: "For PreToolUse: the savers' advice",
        answers: &["PreToolUse"],
        reply: pre_tool_use::answer,
    },
    Event {
        name: "shorten",
        help: "For PostToolUse of Bash, beside post-tool-use on PostToolBatch: shortened output alone",
        answers: &["PostToolUse"],
        reply: post_tool_use::shorten,
    },
];

pub fn find(name: &str) -> Option<&'static Event> {
    EVENTS.iter().find(|event| event.name == name)
}

/// What a hook has to go on.
pub struct Hook<'a> {
    pub env: &'a Env,
    pub payload: &'a HookPayload<'a>,
    pub options: &'a Options,
    user_settings: Cell<Settings>,
    settings: OnceCell<Settings>,
}

impl<'a> Hook<'a> {
    pub fn new(
        env: &'a Env,
        payload: &'a HookPayload,
        options: &'a Options,
        user_settings: Settings,
    ) -> Self {
        Self {
            env,
            payload,
            options,
            user_settings: Cell::new(user_settings),
            settings: OnceCell::new(),
        }
    }

    /// All three files. A hook with nothing to say never opens the project's.
    pub fn settings(&self) -> &Settings {
        self.settings
            .get_or_init(|| self.user_settings.take().with_project(&self.payload.project(self.env)))
    }

    pub fn main_thread(&self) -> Session<'a> {
        Session {
            id: self.payload.session_id.as_deref(),
            transcript: self.payload.transcript_path.as_deref(),
            agent: None,
        }
    }
}

/// All that a hook can say. It has no way to block, deny or allow.
#[derive(Debug, Default)]
pub struct Reply {
    /// For Claude. What falls due together goes out as one message.
    pub context: Vec<String>,
    /// For the user alone.
    pub notice: Option<String>,
    /// In place of a tool's output.
    pub tool_output: Option<Value>,
}

impl Reply {
    pub fn saying(context: Option<String>) -> Self {
        Self { context: context.into_iter().collect(), ..Self::default() }
    }
}

impl Event {
    /// What goes to standard output.
    pub fn answer(&self, hook: &Hook) -> anyhow::Result<String> {
        let event = hook.payload.hook_event_name.as_deref().unwrap_or(self.answers[0]);
        ensure!(
            self.answers.contains(&event),
            "it is registered for {event}, and answers only {}",
            self.answers.join(", ")
        );
        let Reply { context, notice, tool_output } = (self.reply)(hook);
        let (mut output, mut specific) = (serde_json::Map::new(), serde_json::Map::new());
        if !context.is_empty() {
            specific
                .insert("additionalContext".to_owned(), within_limit(context.join("\n")).into());
        }
        specific.extend(tool_output.map(|output| ("updatedToolOutput".to_owned(), output)));
        if !specific.is_empty() {
            specific.shift_insert(0, "hookEventName".to_owned(), event.into());
            output.insert("hookSpecificOutput".to_owned(), specific.into());
        }
        output.extend(notice.map(|notice| ("systemMessage".to_owned(), notice.into())));
        Ok(if output.is_empty() { String::new() } else { format!("{}\n", json!(output)) })
    }
}

/// The client counts in UTF-16.
fn within_limit(mut context: String) -> String {
    const CUT: &str = "\n(cut for length)";
    let mut units = 0;
    let over = context.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > LONGEST_CONTEXT - CUT.len()
    });
    if let Some((at, _)) = over {
        context.truncate(context[..at].rfind('\n').unwrap_or(at));
        context.push_str(CUT);
    }
    context
}
