//! The way into `statusline` and `hook`, which the client runs all day.
//!
//! They go around clap, which takes time to set up and exits 2 on a usage error: the status with
//! which a hook blocks a prompt. Whatever happens here, the exit status is 0.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};

use crate::env::Env;
use crate::host::input;
use crate::options::{Kind, Spec};
use crate::state::log;
use crate::{cli, commands, hooks};

/// A command line, taken apart without complaint.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Arguments {
    pub words: Vec<String>,
    /// With their dashes.
    pub flags: Vec<(String, String)>,
}

impl Arguments {
    fn parse(arguments: &[OsString]) -> Self {
        let mut parsed = Self::default();
        let mut rest =
            arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).peekable();
        while let Some(argument) = rest.next() {
            if !argument.starts_with("--") {
                parsed.words.push(argument);
            } else if let Some((name, value)) = argument.split_once('=') {
                parsed.flags.push((name.to_owned(), value.to_owned()));
            } else {
                let is_switch = Spec::find(&argument).is_some_and(|spec| spec.kind == Kind::Switch);
                let value =
                    rest.next_if(|next| !next.starts_with("--") && hooks::find(next).is_none());
                parsed.flags.push((
                    argument,
                    value.unwrap_or_else(|| if is_switch { "on" } else { "" }.to_owned()),
                ));
            }
        }
        // Of a repeated flag, the last one counts.
        parsed.flags.reverse();
        parsed
    }

    pub fn flag(&self, name: &str) -> Option<&str> {
        self.flags.iter().find(|(flag, _)| flag == name).map(|(_, value)| value.as_str())
    }

    /// `doctor` cannot see a command line, so what is wrong with one goes to the log.
    pub fn note_mistakes(&self, env: &Env, own_flags: &[&str]) {
        for (name, value) in
            self.flags.iter().filter(|(name, _)| !own_flags.contains(&name.as_str()))
        {
            match Spec::find(name).map(|spec| spec.check(value)) {
                None => log::record(env, format!("{name} is not a flag of ctxview")),
                Some(Err(problem)) => log::record(env, format!("{name}: {problem}")),
                Some(Ok(_)) => {}
            }
        }
    }
}

/// Runs the command if it is one of the two.
pub fn run(arguments: &[OsString], env: &Env) -> bool {
    let Some((command, rest)) = arguments.split_first() else { return false };
    let answer = match command.to_str() {
        Some("statusline") => commands::statusline::answer,
        Some("hook") => commands::hook::answer,
        _ => return false,
    };
    if let Some(flag) = rest.iter().find(|argument| *argument == "--help" || *argument == "-h") {
        cli::print_help(command, flag);
        return true;
    }
    if io::stdin().is_terminal() {
        let command = command.to_string_lossy();
        let _ = writeln!(
            io::stderr(),
            "ctxview {command} expects Claude Code's JSON payload on standard input.\n\
             Run `ctxview setup` to have Claude Code call it, or see `ctxview {command} --help`."
        );
        return true;
    }
    std::panic::set_hook(Box::new(|panic| {
        log::record(&Env::of_process(), format!("internal error: {panic}"));
        std::process::exit(0);
    }));
    let output = answer(&Arguments::parse(rest), input::read(), env);
    // If the client has stopped listening, there is nobody left to tell.
    let _ = io::stdout().write_all(output.as_bytes());
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_may_come_anywhere_in_either_form() {
        let line = [
            "--nudge",
            "prompt-submit",
            "--nudge-from=1k",
            "--warnings",
            "off",
            "--nudge-from",
            "2k",
        ];
        let parsed = Arguments::parse(&line.map(OsString::from));
        assert_eq!(parsed.words, ["prompt-submit"]);
        assert_eq!(
            ["--nudge", "--warnings", "--nudge-from"].map(|name| parsed.flag(name).unwrap()),
            ["on", "off", "2k"]
        );
    }
}
