//! A rough reading of a line of shell: which programs it runs, and with what. Nothing is allowed or
//! refused on the strength of it.

use std::path::Path;

/// Words that only introduce the program.
const LEAD_INS: &[&str] = &[
    "time", "env", "command", "exec", "nice", "timeout", "npx", "bunx", "if", "then", "else", "do",
    "while", "!", "{",
];

/// One simple command.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// Without its folder.
    pub program: String,
    /// Unquoted, and without redirections.
    pub args: Vec<String>,
    /// Whether its output goes to a pipe or a file, and so not to Claude.
    pub diverted: bool,
}

impl Call {
    pub fn is_ctxview(&self) -> bool {
        self.program == "ctxview"
    }
}

pub fn calls(line: &str) -> Vec<Call> {
    let line = line.replace("\\\n", " ");
    let (mut calls, mut start, mut quote, mut previous) = (Vec::new(), 0, None, ' ');
    let mut characters = line.char_indices().chain([(line.len(), '\n')]);
    while let Some((at, c)) = characters.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => drop(characters.next()),
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '\'' | '"') => quote = Some(c),
            (None, '&') if previous == '>' || line[at..].starts_with("&>") => {}
            (None, ';' | '&' | '|' | '\n' | '(' | ')' | '`') => {
                let piped = c == '|' && !line[at..].starts_with("||");
                calls.extend(call(&line[start..at], piped));
                start = at + 1;
            }
            _ => {}
        }
        previous = c;
    }
    calls
}

fn call(text: &str, piped: bool) -> Option<Call> {
    let (mut words, mut kept, mut diverted) = (shlex::split(text)?.into_iter(), Vec::new(), piped);
    while let Some(word) = words.next() {
        let operator = word.trim_start_matches(['1', '2', '&']);
        if !operator.starts_with(['>', '<']) {
            kept.push(word);
            continue;
        }
        diverted |= operator.starts_with('>') && !word.starts_with('2') && !operator.contains('&');
        if operator.trim_matches(['>', '<']).is_empty() {
            words.next();
        }
    }
    let leads_in = |word: &String| {
        LEAD_INS.contains(&word.as_str())
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let mut words = kept.into_iter().skip_while(leads_in);
    let path = words.next()?;
    let program = Path::new(&path).file_name()?.to_str()?.trim_end_matches(".exe").to_owned();
    Some(Call { program, args: words.collect(), diverted })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Vec<String> {
        let shown = |call: Call| {
            format!(
                "{}[{}]{}",
                call.program,
                call.args.join(","),
                if call.diverted { ">" } else { "" }
            )
        };
        calls(line).into_iter().map(shown).collect()
    }

    #[test]
    fn a_line_divides_at_operators_outside_quotes() {
        assert_eq!(
            read("cd 'a;b' && CI=1 timeout 60 '/my tools/ctxview' doc \"x | y\" 2>&1 || true"),
            ["cd[a;b]", "ctxview[doc,x | y]", "true[]"]
        );
        assert_eq!(
            read("make \\\n -j2 2>&1 | tail\nmake > log; make 2>/dev/null"),
            ["make[-j2]>", "tail[]", "make[]>", "make[]"]
        );
        assert_eq!(read("echo 'open"), [""; 0]);
    }
}
