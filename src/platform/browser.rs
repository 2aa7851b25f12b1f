//! Opening a file in the user's browser.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{detach, shell};
use crate::platform::Env;

/// An opener that is still running after this long has become the browser.
const PATIENCE: Duration = Duration::from_millis(1_500);

/// Whether some program took the file, which must have an absolute path.
pub fn open(file: &Path, env: &Env) -> bool {
    openers(file, std::env::consts::OS, env).iter().any(|words| {
        let Some((program, arguments)) = words.split_first() else { return false };
        let found = program.to_str().and_then(|name| shell::find_program(name, env));
        start(Command::new(found.map_or(program.clone(), Into::into)).args(arguments))
    })
}

/// The commands to try, in order.
fn openers(file: &Path, os: &str, env: &Env) -> Vec<Vec<OsString>> {
    let with =
        |words: &[&str], file: OsString| words.iter().map(Into::into).chain([file]).collect();
    let on_windows = |file| with(&["rundll32.exe", "url.dll,FileProtocolHandler"], file);
    let chosen = env.var_os("BROWSER").into_iter().flat_map(std::env::split_paths);
    let mut openers: Vec<_> = chosen.filter_map(|line| from_variable(&line, file)).collect();
    match os {
        "macos" => openers.push(with(&["open"], file.into())),
        "windows" => openers.push(on_windows(file.into())),
        _ => {
            if let Some(distribution) = env.var("WSL_DISTRO_NAME") {
                openers.push(with(&["wslview"], file.into()));
                openers.push(on_windows(seen_from_windows(file, distribution).into()));
            }
            // With no display, xdg-open falls back on a text browser that nobody would see.
            if env.var_os("DISPLAY").or(env.var_os("WAYLAND_DISPLAY")).is_some() {
                openers.push(with(&["xdg-open"], file.into()));
                openers.push(with(&["gio", "open"], file.into()));
            }
        }
    }
    openers
}

/// One entry of `BROWSER`: a program, or a command line in which `%s` may stand for the file.
fn from_variable(line: &Path, file: &Path) -> Option<Vec<OsString>> {
    if line.is_file() {
        return Some(vec![line.into(), file.into()]);
    }
    let words = shlex::split(line.to_str()?).filter(|words| !words.is_empty())?;
    let last = (!words.iter().any(|word| word.contains("%s"))).then(|| file.into());
    let filled = words.iter().map(|word| word.replace("%s", &file.to_string_lossy()).into());
    Some(filled.chain(last).collect())
}

fn seen_from_windows(file: &Path, distribution: &str) -> String {
    let path = file.to_string_lossy().replace('/', r"\");
    match path.strip_prefix(r"\mnt\").and_then(|rest| rest.split_once('\\')) {
        Some((drive, rest)) if drive.len() == 1 => format!(r"{drive}:\{rest}"),
        _ => format!(r"\\wsl$\{distribution}{path}"),
    }
}

fn start(command: &mut Command) -> bool {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let Ok(mut child) = detach::spawn_group(command) else { return false };
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Ok(Some(status)) = child.try_wait() {
            return status.success();
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn tried(file: &str, os: &str, vars: &[(&str, &str)]) -> Vec<String> {
        let line = |words: Vec<OsString>| words.join("|".as_ref()).into_string().unwrap();
        openers(Path::new(file), os, &Env::of(vars)).into_iter().map(line).collect()
    }

    #[test]
    fn each_system_has_its_opener_and_a_bare_console_has_none() {
        assert_eq!(tried("/a b.html", "macos", &[]), ["open|/a b.html"]);
        assert_eq!(
            tried(r"C:\a&b", "windows", &[]),
            [r"rundll32.exe|url.dll,FileProtocolHandler|C:\a&b"]
        );
        assert_eq!(tried("/a", "linux", &[("DISPLAY", ":0")]), ["xdg-open|/a", "gio|open|/a"]);
        assert!(tried("/a", "linux", &[]).is_empty());
    }

    #[test]
    fn wsl_hands_windows_a_path_that_it_can_follow() {
        let last = |file| tried(file, "linux", &[("WSL_DISTRO_NAME", "Debian")]).remove(1);
        assert!(last("/home/a.html").ends_with(r"|\\wsl$\Debian\home\a.html"));
        assert!(last("/mnt/c/Users/a.html").ends_with(r"|c:\Users\a.html"));
    }

    #[test]
    fn the_users_choice_comes_first() {
        assert_eq!(
            tried("/a b", "macos", &[("BROWSER", "one --tab=%s -q:two")]),
            ["one|--tab=/a b|-q", "two|/a b", "open|/a b"]
        );
    }
}
