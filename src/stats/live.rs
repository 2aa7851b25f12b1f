//! The sessions that are running now.
//!
//! Claude Code keeps a record of each of its processes in `sessions/<pid>.json` in its config
//! folder. It rewrites the record at `/clear` and at each change of status, and removes it on
//! exit, though not when it is killed.

use std::path::Path;

use ctxview_core::Reading;
use ctxview_meter::row::Figures;
use serde::{Deserialize, Serialize};

use crate::gauge;
use crate::host::paths;
use crate::platform::{Env, files, liveness, unix_ms};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Process {
    pid: u32,
    session_id: String,
    cwd: String,
    proc_start: Option<String>,
    name: Option<String>,
    status: Option<String>,
    status_updated_at: Option<u64>,
    started_at: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct Live {
    #[serde(rename = "session")]
    pub id: String,
    pub pid: u32,
    pub name: Option<String>,
    pub folder: String,
    pub model: String,
    /// The client's own word, such as `busy` or `idle`.
    pub status: Option<String>,
    pub idle_seconds: Option<u64>,
    #[serde(flatten, serialize_with = "as_figures")]
    pub reading: Reading,
}

/// The least headroom first, and those with no reading last.
pub fn sessions(env: &Env) -> Vec<Live> {
    let records = files::children(&paths::config_dir(env).join("sessions"));
    let processes = records
        .filter(|path| path.extension().is_some_and(|ending| ending == "json"))
        .filter_map(|path| files::read_json::<Process>(&path))
        .filter(|process| liveness::is_running(process.pid, process.proc_start.as_deref()));
    let mut sessions: Vec<_> = processes.map(|process| live(process, env)).collect();
    sessions.sort_by_cached_key(|session| {
        let headroom = session.reading.fill().map(|fill| fill.headroom().tokens());
        (headroom.is_none(), headroom, session.pid, session.id.clone())
    });
    sessions
}

fn live(process: Process, env: &Env) -> Live {
    let Process { pid, session_id: id, cwd: folder, name, status, .. } = process;
    let transcript = paths::transcript_of(env, &id, Path::new(&folder));
    let written = || Some(unix_ms(transcript.as_ref()?.metadata().ok()?.modified().ok()?));
    let idle_since = match status.as_deref() {
        Some("busy") => Some(env.now_ms()),
        _ => process.status_updated_at.or_else(written).or(process.started_at),
    };
    // Before the first prompt there is no file, but its name still leads to what the row has seen.
    let awaited =
        || Some(paths::transcripts_of(env, Path::new(&folder))?.join(format!("{id}.jsonl")));
    let snapshot =
        gauge::peek(env, transcript.or_else(awaited).as_deref(), Path::new(&folder), None);
    let idle_seconds = idle_since.map(|since| env.now_ms().saturating_sub(since) / 1_000);
    Live {
        id,
        pid,
        name,
        folder,
        model: snapshot.model,
        status,
        idle_seconds,
        reading: snapshot.reading,
    }
}

fn as_figures<S: serde::Serializer>(reading: &Reading, serializer: S) -> Result<S::Ok, S::Error> {
    Figures::of(reading).serialize(serializer)
}
