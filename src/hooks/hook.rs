//! What every hook is given, and what it can answer.

use std::cell::{Cell, OnceCell};
use std::path::PathBuf;

use ctxview_digest::text::first_units;
use ctxview_meter::client::Settings;
use ctxview_meter::client::payload::HookPayload;
use ctxview_meter::gauge::Snapshot;
use ctxview_meter::lines::{Nudge, Remedies};
use ctxview_meter::options::Options;
use ctxview_meter::plugin_jobs::PluginJob;
use serde_json::{Value, json};

use crate::gauge::{Gauge, Session};
use crate::host::settings;
use crate::platform::Env;
use crate::saver_entry::SaverHook;

/// Claude Code cuts off a longer `additionalContext`. It counts in UTF-16.
const LONGEST_CONTEXT: usize = 10_000;

pub struct Hook<'a> {
    pub env: &'a Env,
    pub payload: &'a HookPayload<'a>,
    pub options: Options,
    pub project: PathBuf,
    pub user_settings: Cell<Settings>,
    pub settings: OnceCell<Settings>,
}

impl Hook<'_> {
    /// Reads the other sources of settings, which a hook with nothing to say never needs.
    pub fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| {
            settings::with_project(self.user_settings.take(), self.env, &self.project)
        })
    }

    pub fn main_thread(&self) -> Session<'_> {
        Session {
            project: &self.project,
            id: self.payload.session_id.as_deref(),
            transcript: self.payload.transcript_path.as_deref(),
            agent: None,
        }
    }

    pub fn for_savers(&self) -> SaverHook<'_> {
        SaverHook {
            env: self.env,
            payload: self.payload,
            options: &self.options,
            project: &self.project,
        }
    }

    pub fn remedies<'p>(&self, command: &'p str) -> Remedies<'p> {
        Remedies { command: Some(command), can_compact: PluginJob::Compact.is_claimed(self.env) }
    }

    /// Returns `None` if the memory cannot be stored, because the nudge would then come at every
    /// prompt.
    pub fn nudge_due(&self, snapshot: &Snapshot, gauge: &Gauge) -> Option<Nudge> {
        let given = gauge.remembers().then_some(gauge.memory.climb)?;
        Nudge::due(snapshot, &self.options, given, (self.env, self.settings()))
    }
}

/// All that a hook can say. It has no way to block, deny or allow.
#[derive(Debug, Default)]
pub struct Reply {
    /// For Claude. These lines are sent as one message.
    pub context: Vec<String>,
    /// For the user alone.
    pub notice: Option<String>,
    /// In place of a tool's output.
    pub tool_output: Option<Value>,
}

impl Reply {
    pub fn printed(self, event: &str) -> String {
        let mut output = Value::Null;
        let context =
            (!self.context.is_empty()).then(|| within_limit(self.context.join("\n")).into());
        for (key, value) in
            [("additionalContext", context), ("updatedToolOutput", self.tool_output)]
        {
            if let Some(value) = value {
                output["hookSpecificOutput"]["hookEventName"] = json!(event);
                output["hookSpecificOutput"][key] = value;
            }
        }
        if let Some(notice) = self.notice {
            output["systemMessage"] = json!(notice);
        }
        if output.is_null() { String::new() } else { format!("{output}\n") }
    }
}

fn within_limit(mut context: String) -> String {
    const CUT: &str = "\n(cut for length)";
    let at = first_units(&context, LONGEST_CONTEXT - CUT.len());
    if at < context.len() {
        context.truncate(context[..at].rfind('\n').unwrap_or(at));
        context.push_str(CUT);
    }
    context
}
