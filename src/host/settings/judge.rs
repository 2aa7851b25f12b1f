//! Whether the client loads a settings file. One bad value makes it skip all the others.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Value, from_str};

use super::shapes;

/// Objects with values inside that count.
const LOOKED_INTO: &str = "attribution autoMode fileSuggestion modelOverrides permissions sandbox \
    sandbox.credentials sandbox.filesystem sandbox.network skillOverrides spinnerVerbs statusLine \
    voice worktree";

/// The first value for which the client skips this file, in words.
pub fn fault(text: &str) -> Option<String> {
    fault_within("", text)
}

fn fault_within(parent: &str, object: &str) -> Option<String> {
    let entries: BTreeMap<Cow<str>, &RawValue> = from_str(object).ok()?;
    entries.iter().find_map(|(key, value)| {
        let (path, value) = (format!("{parent}{key}"), value.get());
        let is_any = matches!(parent, "modelOverrides." | "skillOverrides.");
        let rule = if is_any { &format!("{parent}*") } else { &path };
        match wanted(rule, value) {
            Some(wanted) => Some(format!("`{path}` must be {wanted}")),
            None if has(LOOKED_INTO, rule) => fault_within(&format!("{path}."), value),
            None => None,
        }
    })
}

/// What the value at a path would have to be, if it is not.
fn wanted(path: &str, value: &str) -> Option<String> {
    let kinds = [
        (shapes::OBJECTS, "{", "an object"),
        (shapes::LISTS, "[", "a list"),
        (shapes::TEXTS, "\"", "a text in quotes"),
        (shapes::SWITCHES, "tf", "true or false"),
        (shapes::NUMBERS, "-0123456789", "a number"),
    ];
    let is_amiss = |(paths, starts, _): &(&str, &str, &str)| {
        !value.starts_with(|first| starts.contains(first)) && has(paths, path)
    };
    if let Some((.., kind)) = kinds.into_iter().find(is_amiss) {
        return Some(kind.to_owned());
    }
    let parsed = || from_str::<Value>(value).unwrap_or_default();
    let mut choices = shapes::CHOICES.split_ascii_whitespace();
    if let Some(words) = choices.find_map(|it| it.strip_prefix(path)?.strip_prefix('=')) {
        let is_listed = words.split('|').any(|word| parsed() == word);
        return (!is_listed).then(|| format!("one of: {}", words.replace('|', ", ")));
    }
    let is_count = || parsed().as_f64().is_some_and(|days| days >= 1.0 && days.fract() == 0.0);
    let is_command = |it: Value| it["type"] == "command" && it["command"].is_string();
    match path {
        "cleanupPeriodDays" if !is_count() => Some("a whole number of 1 or more".to_owned()),
        "statusLine" | "fileSuggestion" if !is_command(parsed()) => {
            Some(r#"like {"type": "command", "command": "…"}"#.to_owned())
        }
        _ => None,
    }
}

fn has(paths: &str, path: &str) -> bool {
    let is_apart = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_whitespace);
    let bytes = paths.as_bytes();
    !path.is_empty()
        && memchr::memmem::find_iter(bytes, path)
            .any(|at| is_apart(bytes[..at].last()) && is_apart(bytes.get(at + path.len())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_value_is_named_at_any_depth() {
        for (text, named) in [
            (r#"{"cleanupPeriodDays": 0}"#, "`cleanupPeriodDays` must be a whole number"),
            (r#"{"permissions": {"allow": "Bash"}}"#, "`permissions.allow` must be a list"),
            (r#"{"permissions": {"defaultMode": "yolo"}}"#, "must be one of: acceptEdits, "),
            (r#"{"autoCompactEnabled": "false"}"#, "`autoCompactEnabled` must be true or false"),
            (r#"{"model": null}"#, "`model` must be a text"),
            (r#"{"modelOverrides": {"a": 1}}"#, "`modelOverrides.a` must be a text"),
            (r#"{"sandbox": {"network": {"allowedDomains": "x"}}}"#, "network.allowedDomains`"),
            (r#"{"statusLine": {"command": "x"}}"#, "`statusLine` must be like"),
        ] {
            assert!(fault(text).unwrap_or_default().contains(named), "{text}: {:?}", fault(text));
        }
    }

    #[test]
    fn what_the_client_only_ignores_is_no_fault() {
        for text in [
            r#"{"autoCompactWindow": "200k", "theme": 7, "hooks": [], "new": null, "": 1}"#,
            r#"{"permissions": {"allow": [7]}, "env": {"A": 1}, "cleanupPeriodDays": 3650}"#,
            r#"{"verbose": "first", "verbose": true, "attribution": false, "mode": 1}"#,
        ] {
            assert_eq!(fault(text), None, "{text}");
        }
    }
}
