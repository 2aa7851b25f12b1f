//! The reading of one session: what the client says, what its transcript shows, and what was learned before.
//!
//! The status line and the mod bring figures of their own to [`Gauge::sight`]. Hooks and reports
//! have none, and [`Gauge::read`] what those two left and what the transcript has.

pub mod categories;
mod content;
mod history;
mod limit;
mod memory;
mod model;
mod sighting;
mod transcript;

use std::path::{Path, PathBuf};

use ctxview_core::schedule::Id;
use ctxview_core::{Content, Reading, Tokens};
use ctxview_transcript::tail::{Tail, Thread};

pub use memory::Memory;
pub use sighting::{Reported, Sighting};
pub use transcript::{last_id, wait_for_calls};

use crate::env::Env;
use crate::host::compaction::Setup;
use crate::host::global::Global;
use crate::host::paths;
use crate::host::settings::Settings;
use crate::host::version::Version;
use crate::state::{self, Locked, StateDir, log};
use memory::{Client, Stamp};
use transcript::Transcript;

/// Whose window is read.
#[derive(Debug, Default, Clone, Copy)]
pub struct Session<'a> {
    pub id: Option<&'a str>,
    /// For a subagent, its own file.
    pub transcript: Option<&'a Path>,
    pub agent: Option<&'a str>,
}

impl Session<'_> {
    pub fn thread(&self) -> Thread {
        if self.agent.is_some() { Thread::Subagent } else { Thread::Main }
    }

    fn record(&self, env: &Env) -> Option<PathBuf> {
        let name = self.agent.map_or("gauge.json".to_owned(), |agent| {
            format!("gauge-{}.json", state::file_name(agent))
        });
        Some(StateDir::of(env).session(self.id?).join(name))
    }
}

/// What a hook's payload says of the request that it follows.
#[derive(Debug, Default, Clone, Copy)]
pub struct Hint<'a> {
    pub model: Option<&'a str>,
    pub window: Option<Tokens>,
    pub calls: &'a [&'a str],
}

/// A reading, with what else the row and the reports show.
#[derive(Debug, Clone)]
pub struct Snapshot {
    pub reading: Reading,
    pub model: String,
    pub turns_left: Option<u64>,
    /// The highest `held` that has been seen.
    pub peak: Tokens,
    /// What the subagents' windows held at the last prompt, under `nudgeOn: total`.
    pub subagents: Tokens,
    pub theme: Option<String>,
}

#[derive(Debug)]
pub struct Gauge<'a> {
    env: &'a Env,
    settings: &'a Settings,
    session: Session<'a>,
    transcript: Option<Transcript<'a>>,
    pub memory: Memory,
    record: Option<Locked<Memory>>,
    /// Whether this process is a child of the session's client, and so shares its environment.
    is_inside: bool,
}

impl<'a> Gauge<'a> {
    /// From inside a session. Other processes wait until this is saved or dropped.
    pub fn open(env: &'a Env, settings: &'a Settings, session: Session<'a>) -> Self {
        let lock = |path: PathBuf| {
            Locked::<Memory>::open(&path)
                .inspect_err(|error| {
                    log::record(env, format!("cannot use {}: {error}", path.display()))
                })
                .ok()
        };
        let mut record = session.record(env).and_then(lock);
        if record.as_ref().is_some_and(Locked::was_damaged) {
            log::record(env, "a session's state was damaged, and has been started afresh");
        }
        let memory = record.as_deref_mut().map(std::mem::take).unwrap_or_default();
        let mut gauge =
            Self { record, is_inside: true, ..Self::new(env, settings, session, memory) };
        let pid = env.client_pid();
        if pid.is_some() && pid != gauge.memory.client.pid {
            let client = &mut gauge.memory.client;
            if client.pid.is_some() {
                *client = Client { is_successor: true, ..Client::default() };
            }
            client.pid = pid;
        }
        gauge.memory.client.version =
            gauge.memory.client.version.or_else(|| Version::of_parent(env));
        gauge
    }

    fn new(env: &'a Env, settings: &'a Settings, session: Session<'a>, mut memory: Memory) -> Self {
        let path = paths::global_config(env);
        memory.global = path.metadata().ok().map(|file| Stamp::of(&file)).map(|stamp| {
            let known = memory.global.take().filter(|(known, _)| *known == stamp);
            known.unwrap_or_else(|| (stamp, Global::read(&path)))
        });
        let transcript = session.transcript.and_then(|path| Transcript::at(path, session.thread()));
        Self { env, settings, session, transcript, memory, record: None, is_inside: false }
    }

    /// Whether the next run will know what this one learns.
    pub fn remembers(&self) -> bool {
        self.record.is_some()
    }

    /// With no figure from the client: what the status line or the mod last saw, unless the transcript is newer.
    pub fn read(&mut self, hint: Hint) -> (Snapshot, Tail) {
        let tail = self.tail();
        let version =
            tail.newest_reply().and_then(|reply| Version::parse(reply.client_version.as_deref()?));
        self.memory.client.version = self.memory.client.version.or(version);
        self.learn_history(&tail);
        if self.memory.client.is_successor {
            self.memory.client.resumed_at.get_or_insert(last_id(&tail));
        }

        let seen = self
            .memory
            .client
            .seen
            .as_ref()
            .filter(|seen| seen.after == transcript::state_id(&tail));
        let later = seen
            .map(|seen| seen.content)
            .filter(|content| *content != Content::Awaited || tail.reply().is_some());
        let model = self.model_in_use(hint, &tail, seen.is_some());
        self.use_model(model, &tail);
        // A reply whose calls have just run is the current one, whatever was seen since.
        let content = later.filter(|_| !transcript::made_any(&tail, hint.calls));
        let content = content.unwrap_or_else(|| self.recorded_content(&tail));
        self.check_window(content, &tail);
        (self.snapshot(content, None), tail)
    }

    /// Whether the transcript's last stretch has a record of the turn that this prompt began.
    pub fn has_recorded(&self, prompt_id: &str) -> bool {
        self.transcript.is_some_and(|transcript| {
            transcript.ends_near(&format!("\"{prompt_id}\"")).unwrap_or(false)
        })
    }

    /// Writes what has been learned, and lets the next process in. Returns whether that worked.
    pub fn save(self) -> bool {
        let Some(mut record) = self.record else { return false };
        let is_new = record.is_new();
        *record = self.memory;
        let saved = record.save().inspect_err(|error| {
            log::record(self.env, format!("cannot save a session's state: {error}"))
        });
        drop(record);
        if is_new {
            state::sweep(&StateDir::of(self.env), self.env.now);
        }
        saved.is_ok()
    }

    fn tail(&self) -> Tail {
        let read = |transcript: Transcript| {
            transcript.tail().inspect_err(|error| self.note_unreadable(transcript, error)).ok()
        };
        self.transcript.and_then(read).unwrap_or_default()
    }

    fn note_unreadable(&self, transcript: Transcript, error: &std::io::Error) {
        if self.is_inside {
            log::record(self.env, format!("cannot read {}: {error}", transcript.path.display()));
        }
    }

    fn setup(&self) -> Setup<'_> {
        static NONE: Global = Global { auto_compact_enabled: None, theme: None };
        let global = self.memory.global.as_ref().map_or(&NONE, |(_, global)| global);
        Setup {
            env: self.env,
            settings: self.settings,
            global,
            version: self.memory.client.version,
        }
    }

    fn snapshot(&mut self, content: Content, sighting: Option<&Sighting>) -> Snapshot {
        let reading = Reading { content, limit: self.limit(content, sighting) };
        if let Content::Known { held, .. } = content
            && !held.is_estimate()
        {
            self.memory.history.peak = self.memory.history.peak.max(held.tokens());
        }
        Snapshot {
            reading,
            model: self.model().id,
            turns_left: reading
                .fill()
                .and_then(|fill| self.memory.pace.turns_left(fill.headroom().tokens())),
            peak: self.memory.history.peak,
            subagents: self.memory.history.subagents,
            theme: self
                .settings
                .theme()
                .map(str::to_owned)
                .or_else(|| self.setup().global.theme.clone()),
        }
    }
}

/// The reading of any session, live or past, from outside it. Nothing is written.
///
/// With no transcript it is that of a session about to start in `project`, on `model` if one is given.
pub fn peek(env: &Env, transcript: Option<&Path>, project: &Path, model: Option<&str>) -> Snapshot {
    let settings = Settings::load(env, project);
    let env = env.overlaid(settings.variables());
    let id = transcript.and_then(|path| path.file_stem()?.to_str());
    let session = Session { id, transcript, agent: None };
    let memory = session.record(&env).and_then(|record| state::peek(&record)).unwrap_or_default();
    Gauge::new(&env, &settings, session, memory).read(Hint { model, ..Hint::default() }).0
}

/// A call, a prompt or a turn, as the schedules know it.
pub fn id_of(text: &str) -> Id {
    state::fingerprint(text.as_bytes())
}
