//! Summaries of recorded logs, and of output made to strain them.

use std::fs;
use std::path::PathBuf;

use ctxview_digest::{Log, Stream, Summary};
use proptest::prelude::*;

fn summary_within(limit: usize, output: &[u8]) -> Summary {
    let (mut stream, mut log) = (Stream::default(), Log::new(limit, 1));
    output.chunks(4_096).for_each(|chunk| log.push(&stream.push(chunk)));
    log.push(&stream.finish());
    log.summary()
}

fn summary(output: &str) -> Summary {
    summary_within(8 << 20, output.as_bytes())
}

fn recorded(ending: &str) -> Vec<(PathBuf, String)> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/logs")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.to_str().unwrap().ends_with(ending));
    let logs: Vec<_> =
        paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(logs.len() >= 6, "a log of each tool");
    logs
}

#[test]
fn every_failure_in_a_tools_own_report_is_in_the_summary() {
    for (path, log) in recorded("-fail.log") {
        let (summary, facts) = (summary(&log).to_string(), path.with_extension("facts"));
        let facts = fs::read_to_string(facts).unwrap();
        assert!(!facts.is_empty());
        for fact in facts.lines() {
            assert!(summary.contains(fact), "{path:?} lost {fact:?}:\n{summary}");
        }
    }
}

/// A blunt search for three words. A line is excused if the passing run prints it too, or if it is
/// on the short list below.
#[test]
fn every_line_with_a_word_of_failure_is_in_the_summary_under_its_number() {
    let excused = [
        "failures:",
        "= ERRORS =",
        "= FAILURES =",
        "For more information about an error",
        "Some errors have detailed explanations",
        "panic({0x",
        "/runtime/panic.go:",
        "_throwModNotFoundError (node_modules",
        "except StopIteration as err",
        // The names of tests that passed, which carry a time or a percentage.
        "reports_an_error",
        "reports an error",
        "retries_after_a_failure",
        "retries after a failure",
    ];
    let passing: String = recorded("-pass.log").into_iter().map(|(_, log)| log).collect();
    for (path, log) in recorded("-fail.log") {
        let summary = summary(&log).to_string();
        for (number, line) in (1..).zip(log.lines()) {
            let alarming =
                ["error", "fail", "panic"].iter().any(|w| line.to_lowercase().contains(w));
            if !alarming || passing.contains(line) || excused.iter().any(|it| line.contains(it)) {
                continue;
            }
            let starts = [':', '-'].map(|mark| format!("{number}{mark} "));
            let shown = summary.lines().any(|it| {
                starts.iter().any(|start| it.starts_with(start)) && it.contains(line.trim())
            });
            let folded = summary.lines().any(|it| {
                let (text, places) = it.split_once(" [also ").unwrap_or_default();
                text.ends_with(line.trim()) && places.contains(&number.to_string())
            });
            assert!(folded || shown, "{path:?} lost {line:?}");
        }
    }
}

#[test]
fn a_passing_run_has_no_error_lines_and_keeps_its_last_line() {
    for (path, log) in recorded("-pass.log") {
        let summary = summary(&log);
        assert_eq!(summary.error_lines, 0, "{path:?}:\n{summary}");
        assert!(summary.to_string().contains(&log.trim_end().lines().last().unwrap()[..10]));
    }
}

#[test]
fn colours_and_windows_line_endings_change_nothing() {
    for (_, log) in recorded("-fail.log") {
        let styled = log.replace("error", "\x1b[1;31merror\x1b[0m").replace('\n', "\r\n");
        assert_eq!(summary(&styled), summary(&log));
    }
}

#[test]
fn a_repeated_error_is_shown_once_with_its_places() {
    let summary = summary(&("fine\nerror: disk full\n".repeat(10) + &"fine\n".repeat(20)));
    let first = "2: error: disk full [also 4, 6, 8, 10, 12, 14, 16 and 2 more]\n31- fine\n";
    assert!(summary.to_string().starts_with(first), "{summary}");
}

#[test]
fn an_error_is_kept_from_output_that_is_too_old_to_store() {
    let output = format!("ok\nfatal: at the start\n{}", "123456789\n".repeat(10_000));
    let summary = summary_within(10_000, output.as_bytes());
    assert!(summary.to_string().starts_with("2: fatal: at the start\n"));
    assert_eq!((summary.lines, summary.stored_from), (10_002, Some(9_003)));
}

#[test]
fn a_flood_of_one_error_is_counted_and_does_not_push_out_another() {
    let flood = |from: u32| (from..from + 5_000).map(|n| format!("12:00:{n} ERROR retry {n}\n"));
    let rare = ["fatal: the real cause\n".to_owned()];
    let summary = summary(&flood(0).chain(rare).chain(flood(5_000)).collect::<String>());
    let text = summary.to_string();
    assert!(text.contains("\n5001: fatal: the real cause\n") && text.len() < 21_000);
    assert!(text.contains("\n10001: 12:00:9999 ERROR"), "the last line is an error too");
    let listed = text.lines().filter(|line| line.split(' ').next().unwrap().ends_with(':')).count();
    assert_eq!(summary.errors_left_out + listed as u64, 10_001);
}

#[test]
fn a_traceback_keeps_its_innermost_frame_and_an_exception_of_any_name() {
    let traceback = "Traceback (most recent call last):\n  File \"a.py\", line 9, in main\n    \
        load()\n    ^^^^^^\nshop.OutOfStock: tea\n";
    let text = summary(&(traceback.to_owned() + &"fine\n".repeat(20))).to_string();
    assert!(text.contains("2- File \"a.py\", line 9, in main\n3- load()\n5- shop.OutOfStock: tea"));
}

#[test]
fn go_without_verbose_gives_the_messages_under_a_verdict() {
    let verdict = "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: got 4, want 5\n";
    let text = summary(&(verdict.to_owned() + &"ok  \tshop\t0.1s\n".repeat(20))).to_string();
    assert!(text.contains("2- sum_test.go:9: got 4, want 5\n"), "{text}");
}

fn fragment() -> impl Strategy<Value = Vec<u8>> {
    let words = [
        "\n",
        "\r",
        " ",
        "é",
        "\x1b[",
        "error: ",
        "--- FAIL: ",
        "E   ",
        "  ● ",
        "token=",
        "\"",
        "&",
        "-----BEGIN PRIVATE",
        " KEY-----",
        "://a:",
        "@",
        "Traceback (most recent call last)",
        "| ^",
    ];
    let word = proptest::sample::select(words.to_vec()).prop_map(Vec::from);
    prop_oneof![3 => word, 1 => proptest::collection::vec(any::<u8>(), 0..8)]
}

proptest! {
    #![proptest_config(ctxview_testing::seeded(256))]

    #[test]
    fn any_bytes_give_a_summary_that_is_safe_to_print(
        fragments in proptest::collection::vec(fragment(), 0..80),
        limit in 1..400usize,
    ) {
        let text = summary_within(limit, &fragments.concat()).to_string();
        prop_assert!(text.chars().all(|c| !c.is_control() || c == '\n' || c == '\t'));
    }

    #[test]
    fn masking_keeps_the_lines(fragments in proptest::collection::vec(fragment(), 0..80)) {
        let text = String::from_utf8_lossy(&fragments.concat()).into_owned();
        prop_assert_eq!(ctxview_digest::mask(&text).split('\n').count(), text.split('\n').count());
    }
}
