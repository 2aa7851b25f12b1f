//! Where Claude Code keeps its settings and transcripts.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use ctxview_meter::client::payload::{HookPayload, StatusPayload};
use ctxview_transcript::tail;

use crate::platform::{Env, files};

/// A longer folder name is cut here, and the client adds a hash of its own.
const LONGEST_FOLDER_NAME: usize = 200;

/// `~/.claude`, or `CLAUDE_CONFIG_DIR`.
pub fn config_dir(env: &Env) -> PathBuf {
    env.path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| files::home(env).join(".claude"))
}

pub fn user_settings(env: &Env) -> PathBuf {
    config_dir(env).join("settings.json")
}

/// `~/.claude.json`, the client's own notebook.
pub fn global_config(env: &Env) -> PathBuf {
    env.path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| files::home(env)).join(".claude.json")
}

/// The folder that the session around this process was started in, or else the current one.
pub fn project(env: &Env) -> PathBuf {
    env.path("CLAUDE_PROJECT_DIR").unwrap_or_else(|| env.cwd.clone())
}

pub fn project_of_status_line(payload: &StatusPayload, env: &Env) -> PathBuf {
    let stated = payload.workspace.project_dir.clone().or_else(|| env.path("CLAUDE_PROJECT_DIR"));
    stated.or_else(|| payload.cwd.clone()).unwrap_or_else(|| env.cwd.clone())
}

/// `cwd` follows a `cd` in the Bash tool, so it is only the second choice.
pub fn project_of_hook(payload: &HookPayload, env: &Env) -> PathBuf {
    env.path("CLAUDE_PROJECT_DIR")
        .or_else(|| payload.cwd.clone())
        .unwrap_or_else(|| env.cwd.clone())
}

/// The folder that holds a folder of transcripts for each project.
pub fn projects(env: &Env) -> PathBuf {
    config_dir(env).join("projects")
}

/// The client counts in UTF-16, so a character beyond it becomes two dashes.
fn folder_name(project: &Path) -> String {
    let plain = |unit: u16| {
        u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from)
    };
    project.to_string_lossy().encode_utf16().map(plain).collect()
}

/// The folder of a project's transcripts.
pub fn transcripts_of(env: &Env, project: &Path) -> Option<PathBuf> {
    folders_named_for(env, project).into_iter().next()
}

/// Several, if other projects' paths are the same as far as a name goes.
fn folders_named_for(env: &Env, project: &Path) -> Vec<PathBuf> {
    let (projects, name) = (projects(env), folder_name(project));
    if name.len() <= LONGEST_FOLDER_NAME {
        return vec![projects.join(name)];
    }
    let same_start = |folder: &PathBuf| {
        folder
            .file_name()
            .is_some_and(|found| found.to_string_lossy().starts_with(&name[..LONGEST_FOLDER_NAME]))
    };
    files::children(&projects).filter(same_start).collect()
}

/// A project's last changed session. `/srv/文档` and `/srv/项目` keep theirs in one folder, as do
/// `/srv/a-b` and `/srv/a/b`, and only the records tell whose each is.
fn newest_session_of(env: &Env, project: &Path) -> Option<PathBuf> {
    let is_anothers = |transcript: &Path| {
        let file = files::open(transcript).ok()?;
        let cwd = tail::last_folder(&file, file.metadata().ok()?.len()).ok()??;
        let cwd = Path::new(&cwd);
        Some(!cwd.starts_with(project) && project_of(transcript, cwd).is_some())
    };
    let own = |folder: &PathBuf| {
        newest_transcripts(folder).into_iter().find(|path| is_anothers(path) != Some(true))
    };
    folders_named_for(env, project).iter().filter_map(own).max_by_key(|path| changed(path))
}

/// The folder that a transcript's session started in, though its shell may have moved below it since.
pub fn project_of<'a>(transcript: &Path, cwd: &'a Path) -> Option<&'a Path> {
    let filed_under = transcript.parent()?.file_name()?.to_str()?;
    cwd.ancestors().filter(|folder| folder.is_absolute()).find(|folder| {
        let name = folder_name(folder);
        let start = name.get(..LONGEST_FOLDER_NAME).filter(|start| start.len() < name.len());
        start.map_or(name == filed_under, |start| filed_under.starts_with(start))
    })
}

/// The id of the session that a transcript is of.
pub fn session_of(transcript: &Path) -> Cow<'_, str> {
    transcript.file_stem().unwrap_or_default().to_string_lossy()
}

/// The transcript of a session, looked for under `project` first.
pub fn transcript_of(env: &Env, session: &str, project: &Path) -> Option<PathBuf> {
    let name = format!("{}.jsonl", plain(session)?);
    let folders = transcripts_of(env, project)
        .into_iter()
        .chain(std::iter::once_with(|| files::children(&projects(env))).flatten());
    folders.map(|folder| folder.join(&name)).find(|path| path.is_file())
}

/// The sessions in a folder of transcripts, the last changed first.
pub fn newest_transcripts(folder: &Path) -> Vec<PathBuf> {
    let mut sessions: Vec<_> = files::children(folder).filter(|path| is_session(path)).collect();
    sessions.sort_by_cached_key(|path| Reverse(changed(path)));
    sessions
}

fn is_session(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "jsonl")
        && !session_of(path).starts_with("agent-")
}

fn changed(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// The one session, of any project, whose id starts like this.
pub fn transcript_starting(env: &Env, start: &str) -> anyhow::Result<PathBuf> {
    let all = files::children(&projects(env)).flat_map(|folder| files::children(&folder));
    let mut all = Vec::from_iter(all.filter(|path| is_session(path)));
    // A session that has moved may have left an older copy of itself behind.
    all.sort_by_cached_key(|path| Reverse(changed(path)));
    super::ids::session(start, all, |path| session_of(path).into_owned())
}

/// The session that a command runs in, else the newest of the current folder or of the nearest one
/// above it that has any.
pub fn current_transcript(env: &Env) -> anyhow::Result<PathBuf> {
    if let Some(session) = env.session_id() {
        return transcript_of(env, session, &project(env)).context("this session has no transcript yet; send a prompt first, or name a file with --transcript");
    }
    // A session in the home folder is not about every folder below it.
    let above = env
        .cwd
        .ancestors()
        .skip(1)
        .take_while(|folder| Some(*folder) != env.home.as_deref() && folder.parent().is_some());
    let newest = |folder| newest_session_of(env, folder);
    std::iter::once(env.cwd.as_path()).chain(above).find_map(newest).with_context(|| {
        format!("Claude Code has no session for {}; run this in a project's folder, or name a file with --transcript", env.cwd.display())
    })
}

/// The folder of a session's subagents' transcripts.
pub fn subagents_of(transcript: &Path) -> PathBuf {
    transcript.with_extension("").join("subagents")
}

/// That folder, and each workflow's in it.
fn subagent_folders(transcript: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = subagents_of(transcript);
    let workflows = folder.join("workflows");
    std::iter::once(folder)
        .chain(std::iter::once_with(move || files::children(&workflows)).flatten())
}

pub fn subagent_transcripts(transcript: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let all = subagent_folders(transcript).flat_map(|folder| files::children(&folder));
    all.filter(|path| path.extension().is_some_and(|ending| ending == "jsonl"))
        .filter(|path| session_of(path).starts_with("agent-"))
}

/// Where it is, or else where it will most likely be.
pub fn subagent_transcript(transcript: &Path, agent: &str) -> Option<PathBuf> {
    let name = format!("agent-{}.jsonl", plain(agent)?);
    let found =
        subagent_folders(transcript).map(|folder| folder.join(&name)).find(|it| it.exists());
    found.or_else(|| Some(subagents_of(transcript).join(name)))
}

/// An id that can go into a file name as it is.
fn plain(id: &str) -> Option<&str> {
    (!id.contains(['/', '\\', ':'])).then_some(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projects_folder_is_named_as_the_client_names_it() {
        assert_eq!(folder_name(Path::new("/srv/my_app.v2")), "-srv-my-app-v2");
        assert_eq!(folder_name(Path::new(r"C:\Work\é😀")), "C--Work----");
    }

    #[test]
    fn an_agent_id_cannot_lead_out_of_its_folder() {
        let transcript = Path::new("/p/s.jsonl");
        assert_eq!(
            subagent_transcript(transcript, "a1").unwrap(),
            Path::new("/p/s/subagents/agent-a1.jsonl")
        );
        assert_eq!(subagent_transcript(transcript, "x/../../../y"), None);
    }
}
