//! `ctxview handoff`: a note to start a fresh session from.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ctxview_core::Tokenizer;
use ctxview_transcript::conversation::Conversation;
use serde_json::json;

use crate::cli::Format;
use crate::cli::handoff::Args;
use crate::env::Env;
use crate::git::Worktree;
use crate::handoff::{self, Facts, Note};
use crate::host::{input, paths};
use crate::state::notes::Notes;
use crate::view::text::one_line;

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let mut out = io::stdout().lock();
    if args.request {
        writeln!(out, "{}", handoff::request(env))?;
        return Ok(ExitCode::SUCCESS);
    }
    let transcript = paths::chosen_transcript(env, args.transcript.as_deref())?;
    let conversation = File::open(&transcript)
        .and_then(|file| Conversation::read(file, Tokenizer::default()))
        .with_context(|| format!("cannot read {}", transcript.display()))?;
    let own_words = if args.save { own_words()? } else { String::new() };
    let cwd = conversation.about.cwd.as_deref().map(Path::new);
    let mut facts = Facts::of(
        &conversation,
        cwd.map(|cwd| handoff::project_of(&transcript, cwd).unwrap_or(cwd)),
    );
    ensure!(
        !facts.is_empty() || !own_words.trim().is_empty(),
        "{} has no conversation to hand over; name another with --transcript",
        transcript.display()
    );
    if args.transcript.is_none() {
        facts.branch =
            Worktree::around(&env.cwd).and_then(|worktree| worktree.branch()).or(facts.branch);
    }
    let note = Note::write(&facts, &own_words, env)?;

    let folder = handoff::folder_of_command(env, &transcript);
    let session = transcript.file_stem().unwrap_or_default().to_string_lossy();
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
    Ok(input::decode(bytes))
}
