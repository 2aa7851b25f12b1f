//! `ctxview handoff`: a note to start a fresh session from.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ctxview_core::Tokenizer;
use ctxview_meter::text::one_line;
use ctxview_transcript::conversation::Conversation;
use serde_json::json;

use super::which::Which;
use crate::handoff::{self, Facts, Note, Notes};
use crate::host::paths;
use crate::platform::git::Worktree;
use crate::platform::{Env, files};
use crate::term::format::Format;

/// Write a note to start a fresh session from
///
/// The note has the task, the latest requests, open to-do items, the files changed, the last
/// commands that failed and the branch. It is made from the transcript with no model call, stays
/// under 2,000 tokens, and has secrets masked.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  ctxview handoff > note.md
  echo 'The parser is done. Next: its error messages.' | ctxview handoff --save")]
pub struct Args {
    #[command(flatten)]
    pub which: Which,
    /// Keep the note for the next session in this folder, with the text on standard input added
    #[arg(long)]
    pub save: bool,
    /// Print what `/ctxview handoff` asks of Claude
    #[arg(long, hide = true, exclusive = true)]
    pub request: bool,
    /// Markdown, or an object that has it
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    if args.request {
        writeln!(out, "{}", handoff::request(env))?;
        return Ok(ExitCode::SUCCESS);
    }
    let transcript = args.which.resolve(env)?;
    let conversation = File::open(&transcript)
        .and_then(|file| Conversation::read(file, Tokenizer::default()))
        .with_context(|| format!("cannot read {}", transcript.display()))?;
    let own_words = if args.save { own_words()? } else { String::new() };
    let cwd = conversation.about.cwd.as_deref().map(Path::new);
    let mut facts =
        Facts::of(&conversation, cwd.map(|cwd| paths::project_of(&transcript, cwd).unwrap_or(cwd)));
    ensure!(
        !facts.is_empty() || !own_words.trim().is_empty(),
        "{} has no conversation to hand over; name another with --transcript",
        transcript.display()
    );
    if !args.which.is_named() {
        facts.branch =
            Worktree::around(&env.cwd).and_then(|worktree| worktree.branch()).or(facts.branch);
    }
    let note = Note::write(&facts, &own_words, env)?;

    let folder = handoff::folder_of_command(env, &transcript);
    let session = paths::session_of(&transcript);
    let saved =
        args.save.then(|| Notes::of(env).save(&note.markdown, &folder, &session, env)).transpose();
    let saved = saved.context(
        "cannot save the note; make the state folder writable, or set CTXVIEW_STATE_DIR",
    )?;
    match (args.format, &saved) {
        (Format::Json, _) => writeln!(
            out,
            "{}",
            json!({"markdown": note.markdown, "tokens": note.tokens, "saved": saved.map(|path| path.to_string_lossy().into_owned())})
        )?,
        (Format::Text, None) => write!(out, "{}", note.markdown)?,
        (Format::Text, Some(path)) => {
            let [path, folder] = [path, &folder].map(|path| one_line(&path.to_string_lossy()));
            writeln!(out, "Saved a handoff note of about {} tokens: {path}", note.tokens)?;
            writeln!(
                out,
                "The session after /clear, or the next one started in {folder}, gets it once."
            )?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn own_words() -> anyhow::Result<String> {
    const MOST: u64 = 1 << 20;
    let mut bytes = Vec::new();
    if !io::stdin().is_terminal() {
        io::stdin().take(MOST).read_to_end(&mut bytes).context("cannot read standard input")?;
    }
    Ok(files::decode(&bytes))
}
