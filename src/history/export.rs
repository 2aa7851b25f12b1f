//! Rows for other programs: one per request, and any rows as JSON Lines or CSV.

use std::io::Write;

use anyhow::Result;
use ctxview_core::Tokens;
use ctxview_core::cost::Dollars;
use ctxview_transcript::billing::{Request, Role};
use jiff::civil::Date;
use serde::Serialize;
use serde_json::Value;

use super::History;
use super::group::as_text;
use crate::view::text::{harmless_json, one_line};

/// One request. It holds no text of the conversation.
#[derive(Debug, Default, Serialize)]
pub struct RequestRow<'a> {
    id: &'a str,
    time: Option<String>,
    #[serde(serialize_with = "as_text")]
    day: Option<Date>,
    session: &'a str,
    project: Option<&'a str>,
    thread: &'static str,
    model: &'a str,
    advisor: Option<&'a str>,
    held: Tokens,
    input: Tokens,
    cache_write: Tokens,
    cache_write_1h: Tokens,
    cache_read: Tokens,
    output: Tokens,
    web_searches: u64,
    fast: bool,
    regional: bool,
    cost_usd: Option<Dollars>,
    /// Whether `cost_usd` covers every pass.
    priced: bool,
}

impl<'a> RequestRow<'a> {
    pub fn of(request: &'a Request, history: &'a History) -> Self {
        let (session, tally) =
            (&history.sessions[history.session_of(request)], history.tally(request));
        let (context, charges) = (request.context(), tally.charges);
        let advisor = request.passes.iter().find(|pass| pass.model != context.model);
        Self {
            id: &request.id,
            time: request.time.map(|time| format!("{time:.3}")),
            day: history.day_of(request),
            session: &session.id,
            project: session.project.as_deref(),
            thread: match history.role_of(request) {
                Role::Main => "main",
                Role::Subagent => "subagent",
                Role::Client => "client",
            },
            model: &history.model(&context.model).name,
            advisor: advisor.map(|pass| history.model(&pass.model).name.as_str()),
            held: request.held(),
            input: charges.input,
            cache_write: charges.cache_write,
            cache_write_1h: charges.cache_write_1h,
            cache_read: charges.cache_read,
            output: charges.output,
            web_searches: charges.web_searches,
            fast: charges.fast,
            regional: charges.regional,
            cost_usd: tally.known_cost(),
            priced: tally.unpriced == 0,
        }
    }
}

pub fn json(out: &mut impl Write, report: &impl Serialize) -> Result<()> {
    Ok(writeln!(out, "{}", harmless_json(&serde_json::to_string_pretty(report)?))?)
}

pub fn json_lines(out: &mut impl Write, rows: impl Iterator<Item = impl Serialize>) -> Result<()> {
    for row in rows {
        writeln!(out, "{}", harmless_json(&serde_json::to_string(&row)?))?;
    }
    Ok(())
}

/// The header comes from the first row, or from `blank` if there is none.
pub fn csv<R: Serialize>(
    out: &mut impl Write,
    blank: Option<R>,
    rows: impl IntoIterator<Item = R>,
) -> Result<()> {
    let (mut writer, mut rows) = (csv::Writer::from_writer(out), rows.into_iter().peekable());
    if let Some(first) = rows.peek().or(blank.as_ref()) {
        writer.write_record(fields(first)?.keys()).map_err(cause)?;
    }
    for row in rows {
        writer.write_record(fields(&row)?.values().map(cell)).map_err(cause)?;
    }
    Ok(writer.flush()?)
}

fn fields(row: &impl Serialize) -> Result<serde_json::Map<String, Value>> {
    match serde_json::to_value(row)? {
        Value::Object(fields) => Ok(fields),
        other => anyhow::bail!("{other} is not a row"),
    }
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => {
            let text = one_line(text);
            let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
            if is_formula { format!("'{text}") } else { text }
        }
        other => other.to_string(),
    }
}

/// The error of the pipe itself, which a CSV error does not give as its source.
fn cause(error: csv::Error) -> anyhow::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        other => anyhow::anyhow!("cannot write CSV: {other:?}"),
    }
}
