//! What each agent of a session has been given, and which agent is about to call `doc`.

use std::io;
use std::path::PathBuf;

use ctxview_core::Tokens;
use ctxview_meter::fingerprint;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::platform::Env;
use crate::state::{Locked, StateDir, file_name};

/// The main conversation, or a subagent by its id.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    Main,
    Sub(String),
}

impl Agent {
    pub fn of(id: Option<&str>) -> Self {
        id.map_or(Self::Main, |id| Self::Sub(id.to_owned()))
    }
}

/// One answer of `doc`. The text itself is not kept.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Read {
    /// The view, sections and format that were asked for.
    pub call: String,
    pub hash: String,
    /// The name and fingerprint of every section that the text had, given or not.
    pub sections: Vec<(String, u64)>,
    /// Of the lines that were asked for, and what they cost.
    pub fingerprint: u64,
    pub tokens: Tokens,
    pub receipt: Receipt,
}

/// Enough to find an answer in a transcript, and to know that all of it arrived.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Receipt {
    /// How long the transcript was when the answer was given.
    pub offset: u64,
    opening: String,
    length: usize,
    fingerprint: u64,
}

impl Receipt {
    pub fn of(answer: &str, offset: u64) -> Self {
        let answer = answer.trim_end();
        let opening = answer.lines().next().unwrap_or_default().chars().take(60).collect();
        Self { offset, opening, length: answer.len(), fingerprint: fingerprint(answer.as_bytes()) }
    }

    pub fn is_in(&self, result: &str) -> bool {
        let answer_at = |(at, _)| result.as_bytes().get(at..at + self.length);
        let mut answers = result.match_indices(&self.opening).filter_map(answer_at);
        answers.any(|answer| fingerprint(answer) == self.fingerprint)
    }
}

/// A call of `doc` that a PreToolUse payload announced.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claim {
    /// `None` once it cannot be told from another agent's.
    pub agent: Option<Agent>,
    /// `None` if the shell has still to expand them.
    pub args: Option<Vec<String>>,
    pub tool_use_id: Option<String>,
    pub made_ms: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Claims {
    pub pending: Vec<Claim>,
    pub subagent_seen: bool,
}

pub fn claims(env: &Env, session: &str) -> io::Result<Locked<Claims>> {
    Locked::open(&StateDir::of(env).session(session).join("claims.json"))
}

/// A record of one agent's that lasts until the session's next compaction.
pub fn in_window<T: Serialize + DeserializeOwned + Default>(
    env: &Env,
    session: &str,
    agent: &Agent,
    key: &str,
) -> io::Result<Locked<T>> {
    Locked::open(&window(env, session).join(file_name(&format!("{agent:?} {key}")) + ".json"))
}

/// Notes a file that `code` has answered from, and says whether that is new in this window.
#[cfg(feature = "code")]
pub fn is_first_in_window(env: &Env, session: &str, file: &std::path::Path) -> io::Result<bool> {
    let mut files =
        in_window::<std::collections::BTreeSet<u64>>(env, session, &Agent::Main, "code")?;
    let is_first = files.insert(fingerprint(file.as_os_str().as_encoded_bytes()));
    files.save().map(|()| is_first)
}

pub fn forget_window(env: &Env, session: &str) -> io::Result<()> {
    match std::fs::remove_dir_all(window(env, session)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

fn window(env: &Env, session: &str) -> PathBuf {
    StateDir::of(env).session(session).join("window")
}
