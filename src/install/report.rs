//! What `setup`, `uninstall` and `doctor` tell the user: a list of findings.

use std::io::{self, Write};

use ctxview_meter::text::Tone;
use serde::Serialize;

use super::Places;
use super::edit::Done;
use crate::platform::{Env, shell};
use crate::term::format::{self, Format};
use crate::term::{LongWords, Screen, wrap};

const TOPIC_COLUMNS: usize = 13;
const WIDEST: usize = 110;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Worth knowing, and perhaps meant.
    Note,
    Problem,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub status: Status,
    topic: &'static str,
    text: String,
    remedy: Option<String>,
}

impl Finding {
    pub fn fine(topic: &'static str, text: impl Into<String>) -> Self {
        Self { status: Status::Ok, topic, text: text.into(), remedy: None }
    }

    pub fn note(topic: &'static str, text: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: Status::Note, remedy: Some(remedy.into()), ..Self::fine(topic, text) }
    }

    pub fn problem(
        topic: &'static str,
        text: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { status: Status::Problem, ..Self::note(topic, text, remedy) }
    }
}

/// What came of `setup` or `uninstall`.
#[derive(Debug, Serialize)]
pub struct Outcome {
    pub changed: bool,
    pub findings: Vec<Finding>,
}

impl Outcome {
    /// With what happened to the settings file.
    pub(super) fn of(edited: Done<Vec<Finding>>, places: &Places) -> Self {
        let (mut findings, changed) = edited.value;
        if edited.changed {
            let backup = edited.backup.as_deref().and_then(|path| path.file_name());
            let backup = backup.map(|name| format!(", backed up as {}", name.display()));
            let text = places.show(&places.settings()) + &backup.unwrap_or_default();
            findings.push(Finding::fine("Settings", text));
        }
        Self { changed: changed || edited.changed, findings }
    }

    /// `done` closes the report if anything changed, and nothing stands in the way.
    pub fn print(
        mut self,
        is_dry_run: bool,
        done: &str,
        format: Format,
        env: &Env,
    ) -> anyhow::Result<()> {
        make_runnable(&mut self.findings, env);
        let has_problem = self.findings.iter().any(|it| it.status == Status::Problem);
        let closing = match (self.changed, is_dry_run) {
            (_, false) if has_problem => "ctxview will not run until that is corrected.",
            (false, _) => "Nothing changed, since there was nothing to do.",
            (true, true) => "This was a dry run: none of that has been done.",
            (true, false) => done,
        };
        print(&self, &self.findings, closing, format, env)
    }
}

/// Spells out the binary's path in remedies, if `ctxview` alone would not run it.
pub fn make_runnable(findings: &mut [Finding], env: &Env) {
    let own = format!("`{} ", shell::own_command(env));
    for remedy in findings.iter_mut().filter_map(|finding| finding.remedy.as_mut()) {
        *remedy = remedy.replace("`ctxview ", &own);
    }
}

/// Prints `report` as JSON, or its `findings` and a closing line as text.
pub fn print(
    report: &impl Serialize,
    findings: &[Finding],
    closing: &str,
    format: Format,
    env: &Env,
) -> anyhow::Result<()> {
    let text = match format {
        Format::Json => return format::json(&mut io::stdout(), report),
        Format::Text if findings.is_empty() => closing.to_owned(),
        Format::Text => format!("{}\n{closing}", Screen::of(env).list(findings)),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

impl Screen {
    fn list(&self, findings: &[Finding]) -> String {
        let glyph = |glyphs: [&'static str; 2]| glyphs[usize::from(self.glyphs.is_ascii())];
        let (mut page, mut last_topic) = (String::new(), "");
        for (at, finding) in findings.iter().enumerate() {
            let (mark, tone) = match finding.status {
                Status::Ok => (glyph(["✓", "+"]), Tone::Permission),
                Status::Note => ("!", Tone::Warning),
                Status::Problem => (glyph(["✗", "x"]), Tone::Error),
            };
            let topic = if finding.topic == last_topic { "" } else { finding.topic };
            last_topic = finding.topic;
            let margin = TOPIC_COLUMNS + 2;
            let text = self.hanging(&finding.text, margin);
            page += &format!("{} {topic:TOPIC_COLUMNS$}{text}\n", self.painter.in_tone(mark, tone));
            // Findings in a row that share a remedy have it once, after the last.
            let is_shared = findings
                .get(at + 1)
                .is_some_and(|next| (next.topic, &next.remedy) == (finding.topic, &finding.remedy));
            if let Some(remedy) = finding.remedy.as_ref().filter(|_| !is_shared) {
                let remedy = format!("{} {}", glyph(["→", ">"]), self.hanging(remedy, margin + 2));
                page += &format!("{:margin$}{}\n", "", self.painter.in_tone(&remedy, tone));
            }
        }
        page
    }

    /// A text that starts at `margin`, with its further lines indented as far. A command in
    /// backticks is never broken, so that it can be copied.
    pub fn hanging(&self, text: &str, margin: usize) -> String {
        let columns = self.rows.map_or(usize::MAX, |_| self.columns.clamp(40, WIDEST));
        wrap(text, columns.saturating_sub(margin), LongWords::Keep)
            .join(&format!("\n{:margin$}", ""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_line_up_and_wrap_without_breaking_a_command_or_passing_an_escape() {
        let look = Screen { columns: 44, rows: Some(24), ..Screen::new(false, &Env::of(&[])) };
        let findings = [
            Finding::fine("Options", "all \x1b[2Jgood"),
            Finding::problem(
                "Options",
                "a text that is too long for one line",
                "Then run `ctxview config list`.",
            ),
        ];
        let expected = [
            "✓ Options      all [2Jgood",
            "✗              a text that is too long for",
            "               one line",
            "               → Then run",
            "                 `ctxview config list`.",
        ];
        assert_eq!(Vec::from_iter(look.list(&findings).lines()), expected);
    }
}
