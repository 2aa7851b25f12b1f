//! What the scripted API answers, and that answer in the Messages API's two forms.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Reply {
    blocks: Vec<Value>,
    usage: Value,
    diagnostics: Value,
    pub(super) error: Option<(u16, Value)>,
    pub(super) addressee: Option<String>,
    pub(super) gate: Option<Gate>,
}

/// Holds a reply back until the test opens it, for looking at the screen during a turn.
#[derive(Debug, Clone, Default)]
pub struct Gate(Arc<AtomicBool>);

impl Gate {
    pub fn open(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub(super) fn is_open(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

/// Text that ends the turn. `held` is the sum of the three input counts; the output is 50 tokens.
pub fn say(text: &str, held: u64) -> Reply {
    blocks(vec![json!({"type": "text", "text": text})], held)
}

pub fn tool(name: &str, input: Value, held: u64) -> Reply {
    tools([(name, input)], held)
}

pub fn bash(command: &str, held: u64) -> Reply {
    tool("Bash", json!({"command": command}), held)
}

/// Sends a subagent off with this prompt, for [`Reply::to`].
pub fn agent(prompt: &str, held: u64) -> Reply {
    let task =
        json!({"description": "Look around", "prompt": prompt, "subagent_type": "general-purpose"});
    tool("Agent", task, held)
}

/// Several calls in one reply, which the client runs in parallel where it may.
pub fn tools<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>, held: u64) -> Reply {
    let call = |(name, input)| json!({"type": "tool_use", "id": fresh_id("toolu"), "name": name, "input": input});
    blocks(calls.into_iter().map(call).collect(), held)
}

/// A reply of any content blocks.
fn blocks(blocks: Vec<Value>, held: u64) -> Reply {
    let (fresh, written) = (held.min(3), held.saturating_sub(3).min(500));
    let usage = json!({
        "input_tokens": fresh,
        "cache_creation_input_tokens": written,
        "cache_read_input_tokens": held - fresh - written,
        "output_tokens": 50,
    });
    let diagnostics = Value::Null;
    Reply { blocks, usage, diagnostics, error: None, addressee: None, gate: None }
}

/// An HTTP error, with one of the API's error types.
pub fn error(status: u16, kind: &str, message: &str) -> Reply {
    let body = json!({"type": "error", "error": {"type": kind, "message": message}});
    Reply { error: Some((status, body)), ..blocks(Vec::new(), 0) }
}

impl Reply {
    pub fn output(self, tokens: u64) -> Self {
        self.usage(json!({"output_tokens": tokens}))
    }

    /// Adds or replaces fields of the usage object.
    pub fn usage(mut self, fields: Value) -> Self {
        for (key, value) in fields.as_object().expect("an object") {
            self.usage[key] = value.clone();
        }
        self
    }

    /// With the API's own reason for a cache miss.
    pub fn diagnosed(self, reason: &str) -> Self {
        Self { diagnostics: json!({"cache_miss_reason": {"type": reason}}), ..self }
    }

    /// For the subagent whose prompt contains `marker`, and for nobody else.
    pub fn to(self, marker: &str) -> Self {
        Self { addressee: Some(marker.to_owned()), ..self }
    }

    pub fn behind(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    pub(super) fn message(&self, model: &str) -> Value {
        let calls = self.blocks.iter().any(|block| block["type"] == "tool_use");
        json!({
            "id": fresh_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": self.blocks,
            "stop_reason": if calls { "tool_use" } else { "end_turn" },
            "stop_sequence": null,
            "usage": self.usage,
            "diagnostics": self.diagnostics,
        })
    }

    /// The message as server-sent events.
    pub(super) fn stream(&self, model: &str) -> String {
        let mut opening = self.message(model);
        let stop = json!({"stop_reason": opening["stop_reason"].take(), "stop_sequence": null});
        opening["content"] = json!([]);
        opening["usage"]["output_tokens"] =
            json!(self.usage["output_tokens"].as_u64().min(Some(1)));

        let mut stream = event("message_start", json!({"message": opening}));
        for (index, block) in self.blocks.iter().enumerate() {
            let (empty, delta) = split(block.clone());
            stream +=
                &event("content_block_start", json!({"index": index, "content_block": empty}));
            if let Some(delta) = delta {
                stream += &event("content_block_delta", json!({"index": index, "delta": delta}));
            }
            stream += &event("content_block_stop", json!({"index": index}));
        }
        stream += &event("message_delta", json!({"delta": stop, "usage": self.usage}));
        stream + &event("message_stop", json!({}))
    }
}

/// A block as it opens, and the delta that fills it.
fn split(mut block: Value) -> (Value, Option<Value>) {
    let delta = if let Some(text) = block.get_mut("text") {
        Some(json!({"type": "text_delta", "text": std::mem::replace(text, json!(""))}))
    } else {
        block.get_mut("input").map(|input| {
            let whole = std::mem::replace(input, json!({})).to_string();
            json!({"type": "input_json_delta", "partial_json": whole})
        })
    };
    (block, delta)
}

fn event(name: &str, mut data: Value) -> String {
    data["type"] = json!(name);
    format!("event: {name}\ndata: {data}\n\n")
}

fn fresh_id(prefix: &str) -> String {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    format!("{prefix}_{:024}", NEXT.fetch_add(1, Ordering::Relaxed))
}
