//! Telling whether the command of a status line or a hook runs ctxview.

/// A download may keep a longer name, such as `ctxview-x86_64.exe`.
pub fn is_ctxview(program: &str) -> bool {
    program
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(program)
        .to_ascii_lowercase()
        .starts_with("ctxview")
}

/// The word after `ctxview <subcommand>` anywhere in `line`, which is empty at the line's end.
/// This also finds a call that the user has built into a longer command, or into a quoted one.
pub fn mention(line: &str, subcommand: &str) -> Option<String> {
    let breaks = |c: char| c.is_whitespace() || "'\";|&()`".contains(c);
    let words: Vec<&str> = line.split(breaks).filter(|word| !word.is_empty()).collect();
    let at = words.windows(2).position(|pair| is_ctxview(pair[0]) && pair[1] == subcommand)?;
    Some(words.get(at + 2).copied().unwrap_or_default().to_owned())
}

/// Whether a status line's command draws the row.
pub fn is_our_status_line(command: &str) -> bool {
    mention(command, "statusline").is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ctxview_is_found_inside_quotes_and_behind_a_windows_path() {
        for line in [
            r#"sh -c "echo $(ctxview hook stop)""#,
            r"C:\bin\ctxview.exe hook stop",
            "$(which ctxview) hook stop\r\n",
            r#""$(command -v ctxview)" hook stop"#,
            r#""/it's/ctxview" hook stop"#,
        ] {
            assert_eq!(mention(line, "hook").as_deref(), Some("stop"), "{line}");
        }
    }
}
