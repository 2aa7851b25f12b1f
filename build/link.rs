//! Links the binary so that it starts as quickly as `cat`, however it is installed.
//!
//! Loading shared libraries and patching addresses takes longer than all of the hot path's own
//! work. `crt-static` would avoid that, but it needs flags that `cargo install` does not take from
//! a package. So on glibc the linker is told directly, where a trial shows that it can.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, io};

const LAYOUT: &str = include_str!("cold.ld");

/// The libraries that rustc asks for, and the archives that stand in for each.
const ARCHIVES: [(&str, &[&str]); 7] = [
    ("c", &["c", "gcc", "gcc_eh"]),
    ("dl", &["dl"]),
    ("gcc_s", &["gcc_eh"]),
    ("m", &["m"]),
    ("pthread", &["pthread"]),
    ("rt", &["rt"]),
    ("util", &["util"]),
];

pub fn for_a_quick_start(out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=CTXVIEW_PLAIN_LINK");
    if var("CARGO_CFG_TARGET_OS") != "linux" || !var("CTXVIEW_PLAIN_LINK").is_empty() {
        return Ok(());
    }
    // Cargo keeps paths into this folder right when a checkout is moved, and no others.
    let script = out.join("cold.ld");
    fs::write(&script, LAYOUT)?;
    let layout = format!("-Wl,-T,{}", script.display());
    let is_static = var("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    let wishes = [
        if is_static {
            Vec::new()
        } else {
            static_arguments(out).unwrap_or_else(|| vec!["-no-pie".to_owned()])
        },
        vec![layout],
    ];
    let mut arguments = Vec::new();
    for wish in wishes {
        let tried = [arguments.clone(), wish].concat();
        if links_and_runs(&tried, out)? {
            arguments = tried;
        }
    }
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}

/// A folder that the linker searches first, in which each library is a script that names its archives.
/// `None` where the system has no static glibc.
fn static_arguments(out: &Path) -> Option<Vec<String>> {
    let compiler = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".to_owned());
    let locate = |name: &&str| {
        let found =
            Command::new(&compiler).arg(format!("-print-file-name=lib{name}.a")).output().ok()?;
        let path = String::from_utf8(found.stdout).ok()?;
        Path::new(path.trim()).is_file().then(|| format!("\"{}\" ", path.trim()))
    };
    let folder = out.join("static");
    fs::create_dir_all(&folder).ok()?;
    for (library, archives) in ARCHIVES {
        let paths: String = archives.iter().map(locate).collect::<Option<_>>()?;
        fs::write(folder.join(format!("lib{library}.a")), format!("GROUP({paths})")).ok()?;
    }
    Some(vec!["-static".to_owned(), "-no-pie".to_owned(), format!("-L{}", folder.display())])
}

/// With the user's own linker and flags, on a program that uses threads and child processes.
fn links_and_runs(arguments: &[String], out: &Path) -> io::Result<bool> {
    const TRIAL: &str = r#"fn main() {
        let child = std::thread::spawn(|| std::process::Command::new("sh").args(["-c", ":"]).status());
        assert!(child.join().unwrap().unwrap().success());
    }"#;
    let (source, program) = (out.join("trial.rs"), out.join("trial"));
    fs::write(&source, TRIAL)?;
    let mut rustc = Command::new(var("RUSTC"));
    rustc.arg(&source).arg("-o").arg(&program).args(["--target", &var("TARGET")]);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| {
        command.stderr(Stdio::null()).status().is_ok_and(|status| status.success())
    };
    Ok(succeeds(&mut rustc) && succeeds(&mut Command::new(program)))
}

fn var(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
