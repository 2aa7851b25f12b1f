//! The world outside the process, read once and passed in.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Debug, Clone)]
pub struct Env {
    vars: Vec<(OsString, OsString)>,
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    pub now: SystemTime,
}

impl Env {
    pub fn of_process() -> Self {
        Self {
            vars: std::env::vars_os().collect(),
            cwd: std::env::current_dir().unwrap_or_default(),
            home: std::env::home_dir(),
            now: SystemTime::now(),
        }
    }

    /// A machine with only these variables, whose home and current folder are `HOME` and `PWD`.
    #[cfg(test)]
    pub fn of(vars: &[(&str, &str)]) -> Self {
        let mut env = Self {
            vars: vars.iter().map(|(name, value)| (name.into(), value.into())).collect(),
            cwd: PathBuf::new(),
            home: None,
            now: SystemTime::now(),
        };
        env.home = env.path("HOME");
        env.cwd = env.path("PWD").unwrap_or_default();
        env
    }

    /// A variable that is set and not empty.
    pub fn var_os(&self, name: &str) -> Option<&OsStr> {
        let named = |key: &OsStr| key == name || cfg!(windows) && key.eq_ignore_ascii_case(name);
        let (_, value) = self.vars.iter().find(|(key, _)| named(key))?;
        (!value.is_empty()).then_some(value)
    }

    pub fn var(&self, name: &str) -> Option<&str> {
        self.var_os(name)?.to_str()
    }

    /// Every variable that is UTF-8 and not empty.
    pub fn vars(&self) -> impl Iterator<Item = (&str, &str)> {
        let set = self.vars.iter().filter(|(_, value)| !value.is_empty());
        set.filter_map(|(name, value)| Some((name.to_str()?, value.to_str()?)))
    }

    /// The same, with more variables that win over those already set.
    pub fn overlaid<'a>(&self, more: impl Iterator<Item = (&'a str, String)>) -> Self {
        let more = more.map(|(name, value)| (name.into(), value.into()));
        Self { vars: more.chain(self.vars.iter().cloned()).collect(), ..self.clone() }
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.var_os(name).map(PathBuf::from)
    }

    /// Whether a variable holds one of the words that Claude Code takes for yes.
    pub fn is_on(&self, name: &str) -> bool {
        self.var(name).and_then(switch) == Some(true)
    }

    /// The Claude Code process that this one runs under.
    pub fn client_pid(&self) -> Option<u32> {
        self.var("CLAUDE_PID")?.parse().ok()
    }

    /// Milliseconds since 1970, at the start of this run.
    pub fn now_ms(&self) -> u64 {
        unix_ms(self.now)
    }
}

pub fn unix_ms(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// `true`, `on`, `yes` or `1`, and their opposites, in any letter case.
pub fn switch(text: &str) -> Option<bool> {
    let among = |words: [&str; 4]| words.iter().any(|word| text.trim().eq_ignore_ascii_case(word));
    if among(["true", "on", "yes", "1"]) {
        Some(true)
    } else {
        among(["false", "off", "no", "0"]).then_some(false)
    }
}
