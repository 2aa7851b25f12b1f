//! `code find` and `code grep`.

use super::{ask, ask_json, columns, miss, project, refusal};
use crate::support::{Machine, write};

const CLIENT: &str = "\
// Gives up when it has timed out.
class Client {
  maxRetryCount = 3;
  retryLater() {
    throw new Error('Timed out (twice)');
  }
}
function retry() {}
";

fn shop() -> Machine {
    project(&[
        ("client.ts", CLIENT),
        ("jobs.py", "import os  # timed out\ndef should_retry_job():\n    pass\n"),
        ("tests/test_jobs.py", "def retry():\n    pass\n"),
        ("notes.md", "timed out\n"),
    ])
}

fn found(machine: &Machine, pattern: &str) -> Vec<String> {
    columns(&ask_json(machine, &format!("find {pattern}"))["matches"], &["qualified"])
}

#[test]
fn find_gives_the_closest_names_first_and_tests_last() {
    let answer = "5 declarations, the closest first.\nclient.ts\n  8 function retry()\n  \
        4-6 Client.retryLater: retryLater()\njobs.py\n  2-3 def should_retry_job()\nclient.ts\n  \
        3 Client.maxRetryCount: maxRetryCount\ntests/test_jobs.py\n  1-2 def retry()\n";
    assert_eq!(ask(&shop(), "find RETRY").replace(" = 3", ""), answer);
}

#[test]
fn find_takes_any_spelling_wildcards_alternatives_and_a_type() {
    let machine = shop();
    assert_eq!(found(&machine, "retryJob"), ["should_retry_job"]);
    assert_eq!(found(&machine, "retry_later"), ["Client.retryLater"]);
    assert_eq!(found(&machine, "max*count"), found(&machine, "max.*count"));
    assert_eq!(found(&machine, "later|should"), ["should_retry_job", "Client.retryLater"]);
    assert_eq!(found(&machine, "client.retry"), ["Client.retryLater", "Client.maxRetryCount"]);
    let either = found(&machine, "should|client.later");
    assert_eq!(either, ["should_retry_job", "Client.retryLater"]);
    assert!(refusal(&machine, "find retry|").contains("expected a part of a name"));
    assert!(miss(&machine, "find retrj").contains("Near names:\n  retry client.ts:8"));
    assert!(refusal(&machine, "find retry(").contains("code grep"));
}

#[test]
fn grep_groups_lines_of_source_under_their_declarations() {
    let answer = "3 lines in 2 of 3 source files\nclient.ts\n  Client 2-7\n    \
        1: // Gives up when it has timed out.\n  Client.retryLater 4-6\n    \
        5: throw new Error('Timed out (twice)');\njobs.py\n  1: import os  # timed out\n";
    let machine = shop();
    assert_eq!(ask(&machine, r"grep -i timed\sout"), answer);
    write(&machine.project.join("client.ts"), format!("\u{feff}{}", CLIENT.replace('\n', "\r\n")));
    assert_eq!(ask(&machine, r"grep -i timed\sout"), answer);
    let ends = ask_json(&machine, r"grep ^\}$");
    assert_eq!(columns(&ends["matches"], &["holder", "holder_lines", "line"]), ["Client [2,7] 7"]);
}

#[test]
fn grep_names_the_remedy_for_a_pattern_that_is_wrong_or_matches_nothing() {
    let machine = shop();
    assert!(refusal(&machine, "grep Error(").contains("unclosed group; to look for the text"));
    assert!(ask(&machine, "grep -F Error(").starts_with("1 line in 1 of 3"));
    assert!(miss(&machine, r"grep os\|pass").contains("as for ripgrep"));
}

#[test]
fn a_cut_search_goes_on_where_it_ended() {
    let machine = project(&[("a.py", &"run('--all')\n".repeat(300))]);
    let first = ask(&machine, "grep -F --budget 200 -- --all");
    let next = first.rsplit_once(" code ").unwrap().1.trim().replace('\'', "");
    let shown = first.matches("run(").count();
    assert!(ask(&machine, &next).contains(&format!("a.py\n  {}: run(", shown + 1)), "{next}");
}

#[test]
fn a_page_of_far_more_matches_than_are_kept_is_that_stretch_of_the_whole_answer() {
    let source =
        String::from_iter((0..400).map(|n| format!("def {}e{n}(): pass\n", &"a"[..n % 2])));
    let machine = project(&["z.py", "tests/a.py", "b.py"].map(|path| (path, &*source)));
    for question in ["grep .", "find e"] {
        let whole = ask_json(&machine, &format!("{question} --budget 0"));
        for skip in [0, 197, 398, 1_198] {
            let page = ask_json(&machine, &format!("{question} --budget 150 --skip {skip}"));
            let matches = page["matches"].as_array().unwrap();
            assert!(matches.len() >= 2 && page["total"] == 1_200, "{page}");
            assert_eq!(matches[..], whole["matches"].as_array().unwrap()[skip..][..matches.len()]);
        }
    }
}

#[test]
fn json_has_no_character_that_a_terminal_acts_on() {
    let machine = project(&[("a.py", "def a(b='\u{9b}\u{202e}'):\n    pass\n")]);
    for question in ["find a", "grep def", "symbol a", "outline a.py", "outline"] {
        let json = ask(&machine, &format!("{question} --format json"));
        assert!(json.is_ascii() && json.contains(r"\u009b\u202e"), "{json}");
    }
}

#[test]
fn a_generated_table_is_refused_unparsed() {
    let rows = "0x00, 0x01, 0x02, 0x03, 0x04, 0x05, 0x06, 0x07,\n".repeat(30_000);
    let machine = project(&[("font.c", &format!("const char font[] = {{\n{rows}}};\n"))]);
    assert!(refusal(&machine, "outline font.c").contains("font.c is too large to parse"));
}
