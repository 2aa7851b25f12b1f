//! `ctxview handoff`: a note to start a fresh session from.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use ctxview_core::Tokenizer;
use ctxview_core::counted;
use ctxview_meter::text::one_line;
use serde_json::{Value, json};

use super::which::Which;
use crate::handoff::{self, Address, Notes, Pending, Standing, Subject, relay};
use crate::hooks;
use crate::host::{ids, paths};
use crate::platform::git::Worktree;
use crate::platform::{Env, files};
use crate::term::ago;
use crate::term::format::{Format, harmless_json};

/// Write a note to start a fresh session from
///
/// The note has the task or the approved plan, your later requests, Claude's last reply, open to-do
/// items, what failed and passed, commits and the files changed. It is made from the transcript
/// with no model call, stays within 10,000 characters, and has secrets masked.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("action").args(["save", "list", "discard", "request"]))]
#[command(after_help = "\
Examples:
  ctxview handoff > note.md
  echo 'The parser is done. Next: its error messages.' | ctxview handoff --save
  ctxview handoff --list")]
pub struct Args {
    #[command(flatten)]
    pub which: Which,
    /// Keep the note for the next session in this folder, with the text on standard input added
    #[arg(long)]
    pub save: bool,
    /// Show the notes that are waiting for a session in this folder
    #[arg(long)]
    pub list: bool,
    /// Give those notes to no session. Their files are kept
    #[arg(long)]
    pub discard: bool,
    /// Print what `/ctxview handoff` asks of Claude, or nothing if the window has no room for that
    #[arg(long, hide = true)]
    pub request: bool,
    /// The same, for `/ctxview fresh`
    #[arg(long, hide = true, requires = "request")]
    pub fresh: bool,
    /// Markdown, or an object that has it
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let (text, json) = match args {
        Args { request: true, .. } => request(&args, env),
        Args { list: true, .. } | Args { discard: true, .. } => waiting(&args, env)?,
        _ => note(&args, env)?,
    };
    match args.format {
        Format::Text => write!(io::stdout(), "{text}")?,
        Format::Json => writeln!(io::stdout(), "{}", harmless_json(&json.to_string()))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn request(args: &Args, env: &Env) -> (String, Value) {
    let request = handoff::request(args.which.resolve(env).ok().as_deref(), args.fresh, env);
    let json = json!({"request": request, "go_on": handoff::GO_ON});
    (request.map(|text| text + "\n").unwrap_or_default(), json)
}

fn note(args: &Args, env: &Env) -> anyhow::Result<(String, Value)> {
    let transcript = &args.which.resolve(env)?;
    let conversation = &handoff::read(transcript)
        .with_context(|| format!("cannot read {}", transcript.display()))?;
    let own_words = if args.save { own_words()? } else { String::new() };
    let branch =
        Worktree::around(&env.cwd).filter(|_| !args.which.is_named()).and_then(|it| it.branch());
    let folder = handoff::folder(Some(transcript), &paths::project(env), &env.cwd);
    let subject = Subject { transcript, conversation, branch: branch.as_deref() };
    let markdown = subject.note(&own_words, hooks::room_for_a_note(env), env)?;
    let tokens = Tokenizer::Current.estimate(&markdown);
    if !args.save {
        return Ok((
            markdown.clone(),
            json!({"markdown": markdown, "tokens": tokens, "saved": null}),
        ));
    }

    let (notes, address) =
        (Notes::of(env), Address::now(&paths::session_of(transcript), &folder, env));
    let path = notes.place(&address);
    let place = match notes.save(&markdown, &address) {
        Ok(()) => shown(&path),
        Err(_) if relay::is_available(transcript, env) => {
            // Standard output may be piped away, or be JSON.
            writeln!(io::stderr(), "{}", relay::receipt(address, &own_words, env)?)?;
            "in this session's transcript, since the sandbox lets no file be written".to_owned()
        }
        Err(error) => Err(error).context(
            "cannot save the note; make the state folder writable, or set CTXVIEW_STATE_DIR",
        )?,
    };
    let text = format!(
        "Saved a handoff note of about {tokens} tokens: {place}\nThe session after /clear, or the next one started in {}, gets it once.\n",
        shown(&folder)
    );
    Ok((text, json!({"markdown": markdown, "tokens": tokens, "saved": path.to_string_lossy()})))
}

fn own_words() -> anyhow::Result<String> {
    const MOST: u64 = 1 << 20;
    let mut bytes = Vec::new();
    if !io::stdin().is_terminal() {
        io::stdin().take(MOST).read_to_end(&mut bytes).context("cannot read standard input")?;
    }
    Ok(files::decode(&bytes))
}

fn waiting(args: &Args, env: &Env) -> anyhow::Result<(String, Value)> {
    let transcript = paths::current_transcript(env).ok();
    let folder = handoff::folder(transcript.as_deref(), &paths::project(env), &env.cwd);
    relay::collect_recent(&folder, transcript.as_deref(), hooks::room_for_a_note(env), env)?;
    let notes = Notes::of(env);
    let mut all = notes.waiting();
    let elsewhere = all.iter().filter(|note| !note.is_for(&folder)).count();
    // A note outlasts its transcript.
    let of_file = args.which.transcript.as_deref().map(|path| paths::session_of(path).into_owned());
    let start = args.which.session.clone().or(of_file).unwrap_or_default().trim().to_lowercase();
    all.retain(|note| note.session.starts_with(&start));

    let (mut text, mut rows) = (String::new(), Vec::new());
    for Pending { note, task, age, standing, .. } in handoff::pending(all, &folder, env) {
        let moved = args.discard.then(|| notes.set_aside(&note)).transpose();
        let moved = moved.context("cannot discard the note; make the state folder writable")?;
        let path = moved.flatten().unwrap_or(note.path);
        let state = match standing {
            _ if args.discard => ": discarded, and kept at",
            Standing::Current => "",
            Standing::Behind => ": older than its session's end",
            Standing::Overtaken => ": its session went on working, so Claude will not get it",
            Standing::Old => ": over a day old, so Claude will not get it",
        };
        let id = one_line(&ids::short(&note.session));
        text +=
            &format!("\"{task}\", saved {} by session {id}{state}\n  {}\n", ago(age), shown(&path));
        let saved = jiff::Timestamp::try_from(note.saved).unwrap_or_default().to_string();
        rows.push(json!({"task": task, "session": note.session, "saved": saved, "standing": standing, "path": path.to_string_lossy()}));
    }
    if rows.is_empty() {
        let whose = if start.is_empty() { "" } else { " of that session" };
        text = format!("No handoff note{whose} is waiting for {}.\n", shown(&folder));
    }
    if elsewhere > 0 {
        text += &format!("Waiting for other folders: {}.\n", counted(elsewhere, "note"));
    }
    Ok((text, json!({"notes": rows})))
}

fn shown(path: &Path) -> String {
    one_line(&path.to_string_lossy())
}
