//! Recognising ctxview in the command of a status line or a hook.

use std::path::{Path, PathBuf};

use crate::env::Env;
use crate::platform::shell;

/// A line that runs ctxview and does nothing else.
#[derive(Debug, PartialEq, Eq)]
pub struct Call<'a> {
    /// Variables that the line sets, as written.
    before: &'a str,
    pub program: String,
    /// The arguments, as written.
    after: &'a str,
    args: Vec<String>,
}

impl<'a> Call<'a> {
    /// `line`, if it is a call of this subcommand.
    pub fn of(line: &'a str, subcommand: &str) -> Option<Self> {
        let (start, end) = words(line)?.into_iter().find(|(at, _)| !is_assignment(&line[*at..]))?;
        let program = shlex::split(&line[start..end])?.pop()?;
        let args = shlex::split(&line[end..])?;
        (is_ctxview(&program) && args.first()? == subcommand).then(|| Self {
            before: &line[..start],
            program,
            after: &line[end..],
            args,
        })
    }

    /// The command after `--wrap`.
    pub fn wrapped(&self) -> Option<&str> {
        self.args.iter().enumerate().find_map(|(at, arg)| match arg.strip_prefix("--wrap")? {
            "" => self.args.get(at + 1).map(String::as_str),
            joined => joined.strip_prefix('='),
        })
    }

    /// The same line, calling another binary.
    pub fn through(&self, binary: &Path) -> String {
        format!("{}{}{}", self.before, shell::quote_path(binary), self.after)
    }

    /// The file that the line runs, if there is one.
    pub fn binary(&self, env: &Env) -> Option<PathBuf> {
        let in_home = ["~/", "$HOME/", "${HOME}/"]
            .iter()
            .find_map(|home| Some(env.home.as_ref()?.join(self.program.strip_prefix(home)?)));
        shell::find_program(in_home.as_deref().and_then(Path::to_str).unwrap_or(&self.program), env)
    }
}

/// The word after `ctxview <subcommand>` anywhere in `line`, which is empty at the line's end.
/// This also finds a call that the user has built into a longer command.
pub fn mention<'a>(line: &'a str, subcommand: &str) -> Option<&'a str> {
    let breaks = |c: char| c.is_whitespace() || "'\";|&()`".contains(c);
    let words: Vec<&str> = line.split(breaks).filter(|word| !word.is_empty()).collect();
    let at = words.windows(2).position(|pair| is_ctxview(pair[0]) && pair[1] == subcommand)?;
    Some(words.get(at + 2).copied().unwrap_or_default())
}

/// A download may keep a longer name, such as `ctxview-x86_64.exe`.
pub fn is_ctxview(program: &str) -> bool {
    program.rsplit(['/', '\\']).next().unwrap_or(program).to_lowercase().starts_with("ctxview")
}

fn is_assignment(text: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    text.split_once('=').is_some_and(|(name, _)| is_name(name))
}

/// Where each word of a simple command starts and ends. `None` for a pipeline, a list or the like.
fn words(line: &str) -> Option<Vec<(usize, usize)>> {
    let mut words: Vec<(usize, usize)> = Vec::new();
    let (mut quote, mut escaped) = (None, false);
    for (at, c) in line.trim_end().char_indices() {
        match (quote, c) {
            _ if escaped => escaped = false,
            (None | Some('"'), '\\') => escaped = true,
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, ' ' | '\t') => continue,
            (None, '|' | '&' | ';' | '<' | '>' | '(' | '`' | '\n') => return None,
            _ => {}
        }
        match words.last_mut() {
            Some((_, end)) if *end == at => *end += c.len_utf8(),
            _ => words.push((at, at + c.len_utf8())),
        }
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wrapped_command_is_found_in_either_spelling() {
        let wrapped = |line| Call::of(line, "statusline").unwrap().wrapped().map(str::to_owned);
        assert_eq!(wrapped("ctxview statusline"), None);
        assert_eq!(wrapped(r"ctxview statusline --wrap 'a | b '\''c'\'").unwrap(), "a | b 'c'");
        assert_eq!(wrapped("'C:/A B/ctxview.exe' statusline --wrap=\"x; y\"").unwrap(), "x; y");
    }

    #[test]
    fn another_binary_keeps_the_users_variables_and_flags() {
        let call =
            Call::of("A='b c' \"/old place/ctxview\"  statusline --span model", "statusline");
        assert_eq!(
            call.unwrap().through(Path::new("/new/ctxview")),
            "A='b c' /new/ctxview  statusline --span model"
        );
    }

    #[test]
    fn a_longer_command_mentions_ctxview_and_is_not_a_call() {
        for line in [
            "ctxview statusline | tr a b",
            "date; ctxview statusline",
            "echo $(ctxview statusline)",
        ] {
            assert_eq!(Call::of(line, "statusline"), None, "{line}");
            assert!(mention(line, "statusline").is_some(), "{line}");
        }
        assert_eq!(mention("'/a b/ctxview' hook stop 2>&1", "hook"), Some("stop"));
    }

    #[test]
    fn another_program_is_not_ctxview() {
        for line in
            ["", "ccusage statusline", "~/ctxview/other statusline", "ctxview stats", "'open"]
        {
            assert_eq!(Call::of(line, "statusline"), None, "{line}");
            assert_eq!(mention(line, "statusline"), None, "{line}");
        }
    }
}
