//! A home folder with a session in progress, of the size and shape that Claude Code leaves.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

const ID: &str = "0b7e5c1a-3f52-4d19-8a64-2c9d7e10f3b8";
const MODEL: &str = "claude-opus-5-6";
const WINDOW: u64 = 1_000_000;
const SOURCE: &str = "    let headroom = threshold.saturating_sub(\"carried\".len());\n";

#[derive(Debug)]
pub struct Session {
    pub home: PathBuf,
    project: PathBuf,
    transcript: PathBuf,
    turn: u64,
    held: u64,
    _root: tempfile::TempDir,
}

impl Session {
    /// With a transcript of at least `bytes`, a `~/.claude.json` of 3 MB, and these options stored.
    pub fn new(bytes: u64, options: &Value) -> Result<Self> {
        let root = tempfile::tempdir()?;
        let (home, project) = (root.path().join("home"), root.path().join("home/app"));
        let folder = project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let transcript = home.join(format!(".claude/projects/{folder}/{ID}.jsonl"));

        let rules: Vec<_> = (0..100).map(|number| format!("Bash(tool-{number} run:*)")).collect();
        let settings = json!({"permissions": {"allow": rules}, "theme": "dark", "pluginConfigs": {"ctxview@ctxview": {"options": options}}});
        write(&home.join(".claude/settings.json"), &format!("{settings:#}"))?;
        write(
            &project.join(".claude/settings.local.json"),
            &format!("{:#}", json!({"permissions": {"allow": rules[..30]}})),
        )?;
        write(
            &home.join(".claude.json"),
            &json!({"history": vec![SOURCE; 45_000], "autoCompactEnabled": true}).to_string(),
        )?;
        write(&project.join(".git/HEAD"), "ref: refs/heads/main\n")?;
        write(&transcript, "")?;

        let mut session = Self { home, project, transcript, turn: 0, held: 0, _root: root };
        session.take_turn(20_000, 40)?;
        while session.transcript.metadata()?.len() < bytes {
            // Now and then, a line of several megabytes.
            let lines = if session.turn % 700 == 300 { 60_000 } else { 100 };
            session.take_turn(20_000 + session.turn % 330 * 1_000, lines)?;
        }
        session.take_turn(350_000, 40)?;
        Ok(session)
    }

    /// Records a prompt, a reply that holds `held` and makes a call, and a result of `lines` lines.
    pub fn take_turn(&mut self, held: u64, lines: usize) -> Result<()> {
        (self.turn, self.held) = (self.turn + 1, held);
        let (turn, output) = (self.turn, SOURCE.repeat(lines));
        let call = json!({"type": "tool_use", "id": self.call(), "name": "Bash", "input": {"command": "cat src/lib.rs"}});
        let reply = json!({
            "id": format!("msg_{turn:024}"), "type": "message", "role": "assistant", "model": MODEL,
            "content": [call], "stop_reason": "tool_use", "usage": self.usage(),
        });
        let result =
            json!([{"tool_use_id": self.call(), "type": "tool_result", "content": output}]);
        let records = [
            json!({"type": "user", "message": {"role": "user", "content": "Go on with the next step."}}),
            json!({"type": "assistant", "message": reply, "apiBlockIndex": 0, "requestId": format!("req_{turn:024}")}),
            json!({"type": "user", "message": {"role": "user", "content": result}, "toolUseResult": {"stdout": output}}),
        ];
        let mut file = File::options().append(true).open(&self.transcript)?;
        for (place, record) in (turn * 3..).zip(records) {
            let common = json!({
                "parentUuid": format!("{:036}", place - 1), "isSidechain": false, "uuid": format!("{place:036}"),
                "timestamp": jiff::Timestamp::now().to_string(), "cwd": self.project, "sessionId": ID, "version": "2.1.358", "gitBranch": "main",
            });
            file.write_all(format!("{}\n", joined(common, record)).as_bytes())?;
        }
        Ok(())
    }

    /// What the client would now send for `statusline`, `UserPromptSubmit` or `PostToolBatch`.
    pub fn payload(&self, event: &str) -> Value {
        let common = json!({"session_id": ID, "transcript_path": self.transcript, "cwd": self.project, "prompt_id": format!("{:036}", self.turn)});
        let tool = json!({"tool_name": "Bash", "tool_input": {"command": "cat src/lib.rs"}, "tool_use_id": self.call()});
        let model = json!({"model": MODEL, "context_window": {"context_window_size": WINDOW}});
        let own = match event {
            "statusline" => return joined(common, self.status()),
            "UserPromptSubmit" => json!({"prompt": "Go on with the next step."}),
            _ => joined(
                model,
                json!({"tool_calls": [joined(tool, json!({"tool_response": SOURCE.repeat(20)}))]}),
            ),
        };
        joined(joined(common, json!({"hook_event_name": event})), own)
    }

    /// A line for `sh -c`, as the client would start it, with the payload for `event` on standard input.
    pub fn command(&self, line: &str, event: &str) -> Result<Command> {
        let mut command = crate::shell(line, &self.home);
        command
            .current_dir(&self.project)
            .env("CLAUDE_PROJECT_DIR", &self.project)
            .env("CLAUDE_PID", "1");
        command
            .env("TERM", "xterm-256color")
            .env("COLORTERM", "truecolor")
            .env("COLUMNS", "200")
            .stdin(self.input(event)?);
        Ok(command)
    }

    pub fn input(&self, event: &str) -> Result<File> {
        let mut file = tempfile::tempfile()?;
        file.write_all(format!("{}\n", self.payload(event)).as_bytes())?;
        std::io::Seek::rewind(&mut file)?;
        Ok(file)
    }

    fn call(&self) -> String {
        format!("toolu_{:024}", self.turn)
    }

    fn usage(&self) -> Value {
        json!({"input_tokens": 4, "cache_creation_input_tokens": 996, "cache_read_input_tokens": self.held - 1_000, "output_tokens": 0})
    }

    fn status(&self) -> Value {
        let used = (self.held as f64 / 4_000.0).round();
        json!({
            "model": {"id": MODEL, "display_name": "Opus 5.6"},
            "workspace": {"current_dir": self.project, "project_dir": self.project, "added_dirs": []},
            "version": "2.1.358",
            "output_style": {"name": "default"},
            "cost": {"total_cost_usd": 12.5, "total_duration_ms": 3_600_000, "total_api_duration_ms": 900_000, "total_lines_added": 420, "total_lines_removed": 37},
            "context_window": {
                "total_input_tokens": self.held, "total_output_tokens": 0, "context_window_size": WINDOW,
                "current_usage": self.usage(), "used_percentage": used as u64, "remaining_percentage": 100 - used as u64,
            },
            "exceeds_200k_tokens": self.held > 200_000,
            "prompt_cache": {"warm": true, "caching_observed": true, "ttl": "5m", "expires_at": jiff::Timestamp::now().as_second() + 300, "requests": self.turn},
        })
    }
}

fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (first.as_object_mut(), second) {
        fields.extend(more);
    }
    first
}

fn write(path: &Path, text: &str) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, text)?)
}
