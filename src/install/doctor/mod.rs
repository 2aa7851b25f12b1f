//! Examining an installation. Each check is a function from the [`Machine`] to its findings.

mod hooks;
mod options;
mod parts;
mod state;
mod threshold;

use std::path::PathBuf;

use ctxview_meter::client::Version;
use ctxview_meter::gauge::Snapshot;
use serde::Serialize;
use serde_json::Value;
pub use state::clear_log;

use super::config::Listing;
use super::report::{self, Finding, Status};
use super::{Places, client, obstacles, plugin};
use crate::gauge;
use crate::host::settings_edit::{self, Document, Unparsed};
use crate::host::{paths, settings};
use crate::platform::{Env, files};

const CHECKS: [fn(&Machine) -> Vec<Finding>; 13] = [
    parts::binary,
    parts::client,
    settings_files,
    parts::plugin,
    parts::status_line,
    parts::row,
    hooks::check,
    threshold::check,
    options::values,
    options::reach,
    options::prices,
    state::folder,
    state::errors,
];

const SET_UP: &str = "Run `ctxview setup`.";

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    version: &'static str,
    pub problems: usize,
    threshold: threshold::Summary,
    pub findings: Vec<Finding>,
}

pub fn examine(env: &Env) -> anyhow::Result<Diagnosis> {
    let machine = Machine::of(env)?;
    let mut findings: Vec<Finding> = CHECKS.iter().flat_map(|check| check(&machine)).collect();
    report::make_runnable(&mut findings, env);
    Ok(Diagnosis {
        version: env!("CARGO_PKG_VERSION"),
        problems: findings.iter().filter(|finding| finding.status == Status::Problem).count(),
        threshold: threshold::Summary::of(machine.snapshot()),
        findings,
    })
}

/// What the checks look at, gathered once.
struct Machine<'a> {
    env: &'a Env,
    places: Places,
    client: Option<Version>,
    /// The nearest first, and the user's last.
    files: Vec<File>,
    listing: Listing,
    new_session: Snapshot,
    /// The one that this runs in, else the folder's last.
    session: Option<Snapshot>,
}

struct File {
    path: PathBuf,
    /// Empty if the file cannot be read, as it then is to Claude Code.
    settings: Document,
    error: Option<anyhow::Error>,
    /// The value for which Claude Code skips it.
    fault: Option<String>,
}

impl File {
    fn read(path: PathBuf) -> Self {
        match (settings_edit::read(&path), settings::fault_in(&path)) {
            (Ok(settings), None) => Self { path, settings, error: None, fault: None },
            (read, fault) => Self { path, settings: Document::empty(), error: read.err(), fault },
        }
    }
}

impl<'a> Machine<'a> {
    fn of(env: &'a Env) -> anyhow::Result<Self> {
        let (places, project) = (Places::of(env)?, paths::project(env));
        let user = File::read(places.settings());
        let listing = Listing::of(&user.settings, &project, env);
        let nearer = [settings::managed_files(), settings::project_files(env, &project)].concat();
        // In the home folder, the project's file is the user's.
        let nearer =
            nearer.into_iter().filter(|path| path.exists() && !files::same_file(path, &user.path));
        let mut files: Vec<File> = nearer.map(File::read).collect();
        files.push(user);
        let transcript = paths::current_transcript(env).ok();
        Ok(Self {
            env,
            places,
            client: client::version(env),
            files,
            listing,
            new_session: gauge::peek(env, None, &project, None),
            session: transcript.map(|path| gauge::peek(env, Some(&path), &project, None)),
        })
    }

    /// A setting's value, and the file that decides it.
    fn setting(&self, path: &[&str]) -> Option<(Value, &File)> {
        self.files.iter().find_map(|file| Some((file.settings.get(path)?, file)))
    }

    fn show(&self, file: &File) -> String {
        self.places.show(&file.path)
    }

    fn has_plugin(&self) -> bool {
        self.setting(&plugin::ENABLED).is_some_and(|(enabled, _)| enabled == true)
    }

    /// With settings that cannot be read, that a part seems to be missing is no news.
    fn is_readable(&self) -> bool {
        self.files.iter().all(|file| file.error.is_none() && file.fault.is_none())
    }

    fn is_in_session(&self) -> bool {
        self.env.session_id().is_some()
    }

    /// The reading that the user has in mind.
    fn snapshot(&self) -> &Snapshot {
        self.session.as_ref().filter(|_| self.is_in_session()).unwrap_or(&self.new_session)
    }
}

fn settings_files(machine: &Machine) -> Vec<Finding> {
    use obstacles::TOPIC;
    let of_file = |file: &File| {
        let name = machine.show(file);
        match file.error.as_ref().map(|error| (error.downcast_ref::<Unparsed>(), error)) {
            Some((Some(it), _)) => {
                Finding::problem(TOPIC, format!("{name}, {}", it.fault), obstacles::SKIPPED)
            }
            Some((None, error)) => {
                Finding::problem(TOPIC, format!("{error:#}"), "Make it a file that you can read.")
            }
            None if let Some(fault) = &file.fault => obstacles::skipped(&name, fault),
            None if file.path.exists() => Finding::fine(TOPIC, name),
            None => Finding::fine(TOPIC, format!("none yet at {name}")),
        }
    };
    let mut findings: Vec<Finding> = machine.files.iter().rev().map(of_file).collect();
    findings.extend(obstacles::switches(machine.env, &machine.places));
    findings
}
