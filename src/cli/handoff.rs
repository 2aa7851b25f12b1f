//! `ctxview handoff`: a note to start a fresh session from.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use anyhow::Context;
use ctxview_carry::deliver::{Freshness, Pending};
use ctxview_carry::note::{self, Written};
use ctxview_carry::receipt::Receipt;
use ctxview_carry::store::{Address, Notes};
use ctxview_carry::{Carrier, Session, history_filter};
use ctxview_core::{Tokenizer, counted};
use ctxview_meter::text::{ago, harmless_json, one_line};
use ctxview_transcript::files::short_id;
use serde_json::{Value, json};

use super::which::Which;
use crate::host::paths;
use crate::platform::{Env, files};
use crate::term::format::Format;
use crate::{carrier, gauge, relay};

/// Write a note to start a fresh session from
///
/// The note has the task or the approved plan, your later requests, Claude's last reply, open to-do
/// items, the last builds and tests, commits and the files changed. It is made from the transcript
/// with no model call, stays within 10,000 characters, and has secrets masked.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("action").args(["save", "list", "discard"]))]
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
    /// Cancel the delivery of the waiting notes. Their files are kept
    #[arg(long)]
    pub discard: bool,
    /// Print the note as Markdown, or inside a JSON object
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: Args, env: &Env) -> anyhow::Result<()> {
    let carrier = &carrier::for_command(env, Some(history_filter()));
    let action = if args.list || args.discard { waiting } else { note };
    let (text, json) = action(&args, carrier, env)?;
    match args.format {
        Format::Text => write!(io::stdout(), "{text}")?,
        Format::Json => writeln!(io::stdout(), "{}", harmless_json(&json.to_string()))?,
    }
    Ok(())
}

fn note(args: &Args, carrier: &Carrier, env: &Env) -> anyhow::Result<(String, Value)> {
    let transcript = &args.which.resolve(env)?;
    let own_words = if args.save { piped_text()? } else { String::new() };
    let folder = note::folder(env, Some(transcript), &paths::project(env), &env.cwd);
    let session = Session { transcript, end: gauge::end_of(env, transcript) };
    let markdown = note::write(carrier, session, Written { state: &own_words, request: "" })?;
    let tokens = Tokenizer::Current.estimate(&markdown);
    let mut json = json!({"markdown": markdown, "tokens": tokens, "saved": null});
    if !args.save {
        return Ok((markdown, json));
    }

    let (notes, address) =
        (Notes::of(env), Address::now(env, &paths::session_of(transcript), &folder));
    let path = notes.place(&address);
    let place = match notes.save(&markdown, &address) {
        Ok(path) => shown(&path),
        Err(_) if relay::is_available(transcript, env) => {
            // The receipt must reach the transcript, and standard output may be redirected or be
            // JSON.
            writeln!(io::stderr(), "{}", Receipt::line(carrier, address, &own_words)?)?;
            "in this session's transcript, since the sandbox lets no file be written".to_owned()
        }
        Err(error) => return Err(error),
    };
    let text = format!(
        "Saved a handoff note of about {tokens} tokens: {place}\nThe session after /clear, or the next one started in {}, gets it once.\n",
        shown(&folder)
    );
    json["saved"] = path.to_string_lossy().into();
    Ok((text, json))
}

fn piped_text() -> anyhow::Result<String> {
    const MOST: u64 = 1 << 20;
    let mut bytes = Vec::new();
    if !io::stdin().is_terminal() {
        io::stdin().take(MOST).read_to_end(&mut bytes).context("cannot read standard input")?;
    }
    Ok(files::decode(&bytes))
}

fn waiting(args: &Args, carrier: &Carrier, env: &Env) -> anyhow::Result<(String, Value)> {
    let transcript = paths::current_transcript(env).ok();
    let folder = note::folder(env, transcript.as_deref(), &paths::project(env), &env.cwd);
    relay::collect_recent(carrier, &folder, transcript.as_deref(), env)?;
    let notes = Notes::of(env);
    let mut all = notes.waiting();
    let elsewhere = all.iter().filter(|note| !notes.is_for(note, &folder)).count();
    // The transcript may have been deleted, so `Which::resolve` cannot be used here.
    let of_file = args.which.transcript.as_deref().map(|path| paths::session_of(path).into_owned());
    let start = args.which.session.clone().or(of_file).unwrap_or_default().trim().to_lowercase();
    all.retain(|note| notes.is_for(note, &folder) && note.session.starts_with(&start));

    let (mut text, mut rows) = (String::new(), Vec::new());
    for note in all {
        let Pending { note, task, age, freshness, .. } =
            Pending::read(carrier, note).context("cannot read a waiting note")?;
        let moved = args.discard.then(|| notes.set_aside(&note)).transpose();
        let moved = moved.context("cannot discard the note; make the state folder writable")?;
        let path = moved.flatten().unwrap_or(note.path);
        let state = match freshness {
            _ if args.discard => ": discarded, and kept at",
            Freshness::Current => "",
            Freshness::Behind => ": older than its session's end",
            Freshness::Overtaken => ": its session went on working, so Claude will not get it",
            Freshness::Old => ": over a day old, so Claude will not get it",
        };
        let id = one_line(&short_id(&note.session));
        text +=
            &format!("\"{task}\", saved {} by session {id}{state}\n  {}\n", ago(age), shown(&path));
        let saved = jiff::Timestamp::try_from(note.saved).unwrap_or_default().to_string();
        rows.push(json!({"task": task, "session": note.session, "saved": saved, "standing": freshness, "path": path.to_string_lossy()}));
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
