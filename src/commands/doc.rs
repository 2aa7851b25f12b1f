//! `ctxview doc`.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::cli::doc::Args;
use crate::env::Env;
use crate::savers::doc::{self, Ask, Request, Source};

pub fn run(args: Args, env: &Env) -> anyhow::Result<ExitCode> {
    let source = Source::open(&args.target, args.key.as_deref(), env)?;
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|it| it.to_string_lossy().into()).collect();
    let ask =
        if args.section.is_empty() { Ask::View(args.view) } else { Ask::Sections(&args.section) };
    let request = Request { args: &words, ask, since: args.since, format: args.format };
    io::stdout().write_all(doc::read(&source, &request, env)?.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
