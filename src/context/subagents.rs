//! The transcripts of a session's subagents.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::host::{ids, paths};
use crate::platform::files;

/// The id in a transcript's name.
pub fn id_of(transcript: &Path) -> Option<&str> {
    transcript.file_name()?.to_str()?.strip_prefix("agent-")?.strip_suffix(".jsonl")
}

/// The one whose id starts like this.
pub fn starting(session: &Path, start: &str) -> Result<PathBuf> {
    let start = start.trim().to_lowercase();
    let start = start.strip_prefix("agent-").unwrap_or(&start);
    let id = |path: &PathBuf| id_of(path).unwrap_or_default().to_owned();
    ids::starting(start, paths::subagent_transcripts(session), id)?.with_context(|| {
        format!("this session has no subagent whose id starts with {start:?}; `ctxview context details` lists them")
    })
}

/// The transcript of the session that a subagent's is filed under.
pub fn session_of(transcript: &Path) -> Option<PathBuf> {
    let folder = transcript.ancestors().find(|folder| folder.ends_with("subagents"))?;
    Some(folder.parent()?.with_extension("jsonl"))
}

/// Its type and its errand, as the client noted them beside the transcript.
pub fn title(transcript: &Path) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Noted {
        agent_type: String,
        description: String,
    }
    let noted: Noted = files::read_json(&transcript.with_extension("meta.json"))?;
    Some(format!("{}: {}", noted.agent_type, noted.description))
}
