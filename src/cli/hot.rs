//! The help of `statusline` and `hook`. They run without clap: see [`crate::hot`].

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, Command};

use crate::hooks;
use crate::options::{Kind, Spec, TABLE};

const ROW_OPTIONS: [&str; 4] = ["placement", "span", "glyphs", "segments"];

pub fn statusline() -> Command {
    Command::new("statusline")
        .about("Draw the row, from Claude Code's payload on standard input")
        .arg(
            Arg::new("wrap")
                .long("wrap")
                .value_name("CMD")
                .help("Keep another status line, above the row"),
        )
        .arg(
            Arg::new("format")
                .long("format")
                .value_name("FORMAT")
                .value_parser(["text", "json"])
                .default_value("text")
                .help("The row, or its figures"),
        )
        .args(
            TABLE
                .iter()
                .filter(|spec| ROW_OPTIONS.contains(&spec.key) || spec.key.starts_with("nudge"))
                .map(flag),
        )
        .after_help(
            "It always exits 0.\n\n\
             Examples:\n  \
             ctxview statusline < examples/statusline.json\n  \
             ctxview statusline --segments model,cost,branch --span compaction\n  \
             ctxview statusline --wrap ~/.claude/my-line.sh",
        )
}

pub fn hook() -> Command {
    let events = hooks::EVENTS.iter().map(|event| PossibleValue::new(event.name).help(event.help));
    Command::new("hook")
        .about("Answer one of Claude Code's hook events, from its payload on standard input")
        .arg(Arg::new("event").value_name("EVENT").required(true).value_parser(PossibleValuesParser::new(events)))
        .args(TABLE.iter().filter(|spec| !ROW_OPTIONS.contains(&spec.key)).map(flag))
        .after_help(
            "It always exits 0, and prints nothing when nothing is due. Outside the plugin, awareness is on \
             by default. CTXVIEW_DISABLE=1 silences it.\n\n\
             Examples:\n  \
             ctxview hook prompt-submit --nudge\n  \
             ctxview hook post-tool-use --awareness-from 200k --warnings",
        )
}

fn flag(spec: &'static Spec) -> Arg {
    let arg = Arg::new(spec.key).long(spec.flag()).help(spec.title).long_help(spec.help);
    let arg = if spec.default.is_empty() { arg } else { arg.default_value(spec.default) };
    match spec.kind {
        Kind::Switch => arg.value_name("on|off").num_args(0..=1),
        Kind::Count => arg.value_name("TOKENS"),
        Kind::Percent => arg.value_name("PERCENT"),
        Kind::Number => arg.value_name("N"),
        Kind::Choice(words) => arg.value_name("CHOICE").value_parser(words.to_vec()),
        Kind::List => arg.value_name("LIST"),
    }
}
