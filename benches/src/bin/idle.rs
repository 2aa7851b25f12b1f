//! What the plugin costs while nobody types: two real clients side by side, one with it and one
//! without. Linux only, since it reads /proc. The argument is the time to watch, in seconds.

#[allow(dead_code, unused_imports)]
#[path = "../../../tests/e2e/rig/mod.rs"]
mod rig;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use ctxview_bench::{BINARY, CHECKOUT};
use rig::Rig;

/// The client does work of its own for a while after it starts.
const SETTLING: Duration = Duration::from_secs(45);

/// Totals since the client started, and its memory now.
struct Sample {
    cpu_ms: f64,
    runs: usize,
    memory_mb: f64,
}

/// With a wrapper in place of the binary, which counts its runs.
fn with_plugin() -> Result<Rig> {
    let rig = Rig::new().plugin();
    let wrapper = rig.bin.join("ctxview");
    fs::remove_file(&wrapper)?;
    fs::write(&wrapper, format!("#!/bin/sh\necho >>\"$HOME/runs\"\nexec '{BINARY}' \"$@\"\n"))?;
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755))?;
    Ok(rig)
}

fn sample(rig: &Rig) -> Result<Sample> {
    let process = rig.terminal().process_id().context("the client has no process")?;
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    let fields: Vec<f64> = fields.map(|field| field.parse().unwrap_or(0.0)).collect();
    Ok(Sample {
        // Its own time and its children's, in ticks of 10 ms.
        cpu_ms: fields[11..15].iter().sum::<f64>() * 10.0,
        runs: fs::read_to_string(rig.home.join("runs")).unwrap_or_default().lines().count(),
        memory_mb: fields[21] * 4096.0 / 1e6,
    })
}

fn main() -> Result<()> {
    let seconds: u64 = std::env::args().nth(1).map_or(Ok(120), |text| text.parse())?;
    let mut clients = [Rig::new(), with_plugin()?];
    clients.iter_mut().for_each(|client| client.start(&[]));
    clients[1].wait_for("auto-compact");
    thread::sleep(SETTLING);
    let before = [sample(&clients[0])?, sample(&clients[1])?];
    ensure!(before[1].runs > 0, "the session's first hook was not counted");
    thread::sleep(Duration::from_secs(seconds));

    println!("| Idle for {seconds} s | CPU | Of one core | Runs of ctxview | Memory |");
    println!("|---|---:|---:|---:|---:|");
    for (index, name) in ["Claude Code alone", "With the plugin"].into_iter().enumerate() {
        let after = sample(&clients[index])?;
        let cpu = after.cpu_ms - before[index].cpu_ms;
        let (share, runs) = (cpu / seconds as f64 / 10.0, after.runs - before[index].runs);
        println!("| {name} | {cpu:.0} ms | {share:.2}% | {runs} | {:.0} MB |", after.memory_mb);
    }
    Ok(())
}
