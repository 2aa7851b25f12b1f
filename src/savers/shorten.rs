//! Replacing a long Bash result with its summary and a handle to the whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader};

use serde_json::Value;

use super::run::{self, Channel, Recorder, SHORT};
use crate::platform::Env;
use crate::platform::words::{calls, is_ctxview};
use crate::savers::run::store::Status;
use crate::state::savings::Saver;

/// A command that ends in one of these has asked for just the lines that it wants.
const CUTTERS: &[&str] = &["head", "tail", "sed"];

/// The client's fields for output that it moved to a file. With them it would show its own preview.
const MOVED: [&str; 2] = ["persistedOutputPath", "persistedOutputSize"];

/// `response` with the summary in place of the output, if that is an improvement.
pub fn replacement(
    command: &str,
    mut response: Value,
    session: Option<&str>,
    env: &Env,
) -> io::Result<Option<Value>> {
    let [stdout, stderr] = ["stdout", "stderr"].map(|it| response[it].as_str().unwrap_or_default());
    let is_plain_success = ["interrupted", "isImage"].iter().all(|it| response[it] != true)
        && ["backgroundTaskId", "returnCodeInterpretation"].iter().all(|it| response[it].is_null());
    let length = stdout.len() + stderr.len();
    if length <= SHORT || !is_plain_success || is_wanted_whole(command) {
        return Ok(None);
    }
    let moved = response[MOVED[0]].as_str().map(File::open).transpose()?;
    let mut recorder = Recorder::new(command, session, env)?;
    match moved {
        Some(file) => {
            let mut file = BufReader::with_capacity(64 << 10, file);
            while let bytes @ [_, ..] = file.fill_buf()? {
                let count = bytes.len();
                recorder.push(Channel::Output, bytes);
                file.consume(count);
            }
        }
        None => recorder.push(Channel::Output, stdout.as_bytes()),
    }
    recorder.push(Channel::Error, stderr.as_bytes());
    let report = recorder.finish(Status::Exited { code: 0 });
    let summary = format!("ctxview shortened this output. {}", report.text(env));
    if summary.len() >= length || report.storage_error.is_some() {
        report.run.remove();
        return Ok(None);
    }
    run::count_saving(Saver::Shorten, &report, &summary, stdout, env);
    (response["stdout"], response["stderr"]) = (summary.into(), "".into());
    if let Some(fields) = response.as_object_mut() {
        fields.retain(|name, _| !MOVED.contains(&name.as_str()));
    }
    Ok(Some(response))
}

/// ctxview's own answers above all: a handle must lead to the text, and not to another summary.
fn is_wanted_whole(command: &str) -> bool {
    let calls = calls(command);
    let mut printing = calls
        .iter()
        .filter(|it| !it.diverted && !["cd", "echo"].contains(&&*it.program))
        .peekable();
    calls.iter().any(|call| is_ctxview(&call.program))
        || printing.peek().is_some() && printing.all(|call| CUTTERS.contains(&&*call.program))
}
