//! What the plugin costs while nobody types: two real clients side by side, one with it and one
//! without. Linux only, since it reads /proc. The argument is the time to watch, in seconds.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use serde_json::json;

/// The client does work of its own for a while after it starts.
const SETTLING: Duration = Duration::from_secs(45);
const KEY: &str = "sk-ant-never-sent-since-nothing-is-typed";

struct Client {
    child: Box<dyn Child + Send + Sync>,
    _terminal: Box<dyn MasterPty + Send>,
    home: tempfile::TempDir,
}

/// Totals since the client started, and its memory now.
struct Sample {
    cpu_ms: f64,
    processes: usize,
    memory_mb: f64,
}

impl Client {
    fn start(claude: &str, has_plugin: bool) -> Result<Self> {
        let home = tempfile::tempdir()?;
        let folder = home.path().canonicalize()?;
        let first_run = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": [KEY[KEY.len() - 20..]]},
            "projects": {folder.to_string_lossy(): {"hasTrustDialogAccepted": true}},
        });
        fs::write(folder.join(".claude.json"), first_run.to_string())?;
        if has_plugin {
            install_plugin(&folder)?;
        }

        let mut command = CommandBuilder::new(claude);
        command.env_clear();
        command.cwd(&folder);
        command.env("HOME", &folder);
        command.env("CTXVIEW_BIN", folder.join("counted"));
        for (name, value) in [
            ("PATH", "/usr/bin:/bin"),
            ("TERM", "xterm-256color"),
            ("LANG", "C.UTF-8"),
            ("ANTHROPIC_API_KEY", KEY),
            ("ANTHROPIC_BASE_URL", "http://127.0.0.1:0"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1"),
        ] {
            command.env(name, value);
        }
        let pty = native_pty_system().openpty(PtySize { cols: 120, ..PtySize::default() })?;
        let mut output = pty.master.try_clone_reader()?;
        let child = pty.slave.spawn_command(command)?;
        let client = Self { child, _terminal: pty.master, home };

        let sign = if has_plugin { "auto-compact" } else { "❯" };
        let (seen, wait) = mpsc::channel();
        thread::spawn(move || {
            let (mut drawn, mut buffer) = (Vec::new(), [0; 8192]);
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                drawn.extend(&buffer[..count]);
                if String::from_utf8_lossy(&drawn).contains(sign) {
                    drawn.clear();
                    let _ = seen.send(());
                }
            }
        });
        wait.recv_timeout(Duration::from_secs(120)).with_context(|| format!("no {sign} drawn"))?;
        Ok(client)
    }

    fn sample(&self) -> Result<Sample> {
        let stat =
            fs::read_to_string(format!("/proc/{}/stat", self.child.process_id().unwrap_or(0)))?;
        let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
        let fields: Vec<f64> = fields.map(|field| field.parse().unwrap_or(0.0)).collect();
        let runs = fs::read_to_string(self.home.path().join("runs")).unwrap_or_default();
        Ok(Sample {
            // Its own time and its children's, in ticks of 10 ms.
            cpu_ms: fields[11..15].iter().sum::<f64>() * 10.0,
            processes: runs.lines().count(),
            memory_mb: fields[21] * 4096.0 / 1e6,
        })
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Installs a release archive, and a wrapper of the binary that counts its runs.
fn install_plugin(home: &Path) -> Result<()> {
    let script = r#"
        tar -xzf "$(CTXVIEW_DIST=$HOME sh "$0/scripts/dist" "$(uname -m)-unknown-linux-gnu")"
        printf '#!/bin/sh\necho >>"$HOME/runs"\nexec "$HOME/ctxview/libexec/ctxview" "$@"\n' >counted
        chmod +x counted && mkdir .claude"#;
    let mut install = ctxview_bench::shell(script, home);
    install.arg(std::env::current_dir()?).env("CTXVIEW_BIN", ctxview_bench::binary()?);
    ctxview_bench::time(&mut install)?;
    let source = json!({"source": "directory", "path": home.join("ctxview")});
    let settings = json!({
        "extraKnownMarketplaces": {"ctxview": {"source": source}},
        "enabledPlugins": {"ctxview@ctxview": true},
    });
    Ok(fs::write(home.join(".claude/settings.json"), settings.to_string())?)
}

fn main() -> Result<()> {
    let seconds: u64 = std::env::args().nth(1).map_or(Ok(120), |text| text.parse())?;
    let found = Command::new("sh").args(["scripts/client", "current"]).output()?;
    ensure!(found.status.success(), "{}", String::from_utf8_lossy(&found.stderr));
    let claude = String::from_utf8(found.stdout)?;

    let clients = [Client::start(claude.trim(), false)?, Client::start(claude.trim(), true)?];
    thread::sleep(SETTLING);
    let before = [clients[0].sample()?, clients[1].sample()?];
    thread::sleep(Duration::from_secs(seconds));

    println!("| Idle for {seconds} s | CPU | Of one core | Runs of ctxview | Memory |");
    println!("|---|---:|---:|---:|---:|");
    for (index, name) in ["Claude Code alone", "With the plugin"].into_iter().enumerate() {
        let after = clients[index].sample()?;
        let cpu = after.cpu_ms - before[index].cpu_ms;
        let (share, runs) =
            (cpu / seconds as f64 / 10.0, after.processes - before[index].processes);
        println!("| {name} | {cpu:.0} ms | {share:.2}% | {runs} | {:.0} MB |", after.memory_mb);
    }
    Ok(())
}
