//! Running a command for its summary.

pub mod background;
mod job;
mod recorder;
mod report;
pub mod store;

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Context;
use ctxview_core::{Tokenizer, Tokens};
use job::Job;
pub use job::{Channel, NotStarted};
pub use recorder::Recorder;
pub use report::Report;

use crate::platform::{Env, files, process, shell};
use crate::savers::run::store::{Run, Status};
use crate::state::log;
use crate::state::savings::{self, Saver};

/// Output of up to this many bytes is left as it is.
pub const SHORT: usize = 4_000;

/// Past this many characters the client gives Claude only a preview of a command's output.
const CLIENT_LIMIT: u64 = 30_000;
const CLIENT_PREVIEW: u64 = 2_200;
/// The client cuts a failed command's output to this many.
const CLIENT_FAILURE_LIMIT: u64 = 10_000;

pub fn find(env: &Env, handle: &str) -> anyhow::Result<Run> {
    let missing =
        || format!("there is no {handle}; runs are kept for a week, and `run --list` names them");
    Run::find(env, handle).with_context(missing)
}

/// Runs a command and prints its output, or the summary if the output is long and that is shorter.
pub fn summarised(words: &[OsString], env: &Env) -> anyhow::Result<Status> {
    let job = Job::start(words, process::outputs_are_one(), env)?;
    let mut output = Output { words, env, held: Vec::new(), bytes: 0, recorder: None };
    let status = job.follow(|channel, bytes| {
        (bytes.is_empty() || output.take(channel, bytes).is_ok())
            && !matches!(&output.recorder, Some(Ok(recorder)) if recorder.run().is_asked_to_stop())
    });
    unless_lost(output.finish(status), status)
}

/// A command's status is kept even if nobody reads what it printed, but not if that could not be written.
pub fn unless_lost(printed: io::Result<()>, status: Status) -> anyhow::Result<Status> {
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).with_context(|| format!("cannot write the output of the command ({status})"))
        }
        _ => Ok(status),
    }
}

/// Runs a command and stores its output, however short.
pub fn recorded(words: &[OsString], env: &Env) -> anyhow::Result<Report> {
    let (mut recorder, job) = start(words, env)?;
    let status = job.follow(|channel, bytes| {
        recorder.push(channel, bytes);
        !recorder.run().is_asked_to_stop()
    });
    Ok(recorder.finish(status))
}

fn start(words: &[OsString], env: &Env) -> anyhow::Result<(Recorder, Job)> {
    let recorder = recorder_for(words, env).context(
        "cannot store the output; set CTXVIEW_STATE_DIR to a folder that can be written",
    )?;
    let job = Job::start(words, true, env).inspect_err(|_| recorder.run().clone().remove())?;
    Ok((recorder, job))
}

fn recorder_for(words: &[OsString], env: &Env) -> io::Result<Recorder> {
    let quoted = |word: &OsString| shell::quote(&word.to_string_lossy()).into_owned();
    Recorder::new(&words.iter().map(quoted).collect::<Vec<_>>().join(" "), env.session_id(), env)
}

/// Counts a summary against what the client would have let Claude see of output like `sample`.
pub fn count_saving(saver: Saver, report: &Report, summary: &str, sample: &str, env: &Env) {
    let seen = match (report.status.exit_code(), report.summary.bytes) {
        (0, bytes) if bytes > CLIENT_LIMIT => CLIENT_PREVIEW,
        (0, bytes) => bytes,
        (_, bytes) => bytes.min(CLIENT_FAILURE_LIMIT),
    };
    let tokens = |text: &str| -> Tokens { Tokenizer::default().estimate(text) };
    savings::record(env, saver, tokens(sample).scaled(seen, sample.len() as u64), tokens(summary));
}

struct Output<'a> {
    words: &'a [OsString],
    env: &'a Env,
    /// The output as it came, for as long as it may be what gets printed.
    held: Vec<(Channel, Vec<u8>)>,
    bytes: u64,
    /// Begun once the output is long. If it cannot be stored, all of it is passed on instead.
    recorder: Option<io::Result<Recorder>>,
}

impl Output<'_> {
    fn take(&mut self, channel: Channel, bytes: &[u8]) -> io::Result<()> {
        if self.recorder.is_none() && self.bytes + bytes.len() as u64 > SHORT as u64 {
            let mut recorder = recorder_for(self.words, self.env);
            match &mut recorder {
                Ok(recorder) => self.held.iter().for_each(|(at, held)| recorder.push(*at, held)),
                Err(error) => {
                    log::record(self.env, format_args!("cannot store a run: {error}"));
                    self.release()?;
                }
            }
            self.recorder = Some(recorder);
        }
        match &mut self.recorder {
            Some(Err(_)) => return pass_on(channel, bytes),
            Some(Ok(recorder)) => recorder.push(channel, bytes),
            None => {}
        }
        if self.bytes <= CLIENT_LIMIT {
            self.held.push((channel, bytes.to_vec()));
        }
        self.bytes += bytes.len() as u64;
        Ok(())
    }

    fn release(&mut self) -> io::Result<()> {
        self.held.drain(..).try_for_each(|(channel, bytes)| pass_on(channel, &bytes))
    }

    fn finish(mut self, status: Status) -> io::Result<()> {
        let Some(Ok(recorder)) = self.recorder.take() else { return self.release() };
        let report = recorder.finish(status);
        let text = report.text(self.env);
        let is_all_held = self.bytes <= CLIENT_LIMIT;
        if is_all_held && (text.len() as u64 >= self.bytes || report.storage_error.is_some()) {
            report.run.remove();
            return self.release();
        }
        if self.env.session_id().is_some() {
            let sample: Vec<u8> = self.held.into_iter().flat_map(|(_, bytes)| bytes).collect();
            count_saving(Saver::Run, &report, &text, &files::decode(&sample), self.env);
        }
        pass_on(Channel::Output, text.as_bytes())
    }
}

fn pass_on(channel: Channel, bytes: &[u8]) -> io::Result<()> {
    match channel {
        Channel::Output => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Channel::Error => io::stderr().write_all(bytes),
    }
}
