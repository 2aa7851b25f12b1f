//! `stats --by` time, repository, branch and thread. Each request here costs $0.03.

use serde_json::{Value, json};

use super::{columns, report, request};
use crate::support::{Machine, append, merged, write};

fn history() -> Machine {
    let machine = Machine::new();
    for (session, folder, time, more) in [
        ("a", "/gone/shop", "02-28T09:40", json!({"gitBranch": "main"})),
        ("a", "/gone/shop", "02-28T13:59", json!({"gitBranch": "refunds"})),
        ("a", "/gone/shop", "02-28T14:00", json!({"gitBranch": "refunds", "isSidechain": true})),
        ("b", "/gone/shop/.claude/worktrees/x", "03-01T23:30", json!({"gitBranch": "refunds"})),
        ("c", "/gone/mail", "03-02T00:30", json!({"gitBranch": "main"})),
        ("c", "/gone/mail", "03-02T01:30", json!({"gitBranch": "HEAD"})),
    ] {
        let request = merged(request(time, session, folder, time, 50_000), more);
        append(&machine.transcript(session), &[request]);
    }
    machine
}

fn by(machine: &Machine, what: &str, more: &[&str]) -> Value {
    columns(&report(machine, &[&["stats", "--by", what], more].concat()), &[what, "requests"])
}

#[test]
fn each_new_grouping_has_its_rows() {
    let machine = history();
    let blocks = [("02-28T09", 2), ("02-28T14", 1), ("03-01T23", 3)];
    for (what, rows) in [
        ("week", json!([["2026-02-23", 4], ["2026-03-02", 2]])),
        ("month", json!([["2026-02", 3], ["2026-03", 3]])),
        ("block", json!(blocks.map(|(hour, requests)| (format!("2026-{hour}:00:00Z"), requests)))),
        ("repo", json!([["/gone/shop", 4], ["/gone/mail", 2]])),
        ("branch", json!([["refunds", 3], [null, 1], ["main", 1], ["main", 1]])),
        ("thread", json!([["main", 5], ["subagent", 1]])),
    ] {
        assert_eq!(by(&machine, what, &[]), rows, "{what}");
    }
}

#[test]
fn a_block_starts_where_it_did_whatever_is_left_out() {
    let rows = by(&history(), "block", &["--since", "2026-03-02"]);
    assert_eq!(rows, json!([["2026-03-01T23:00:00Z", 2]]));
}

#[test]
fn every_grouping_adds_up_to_the_totals() {
    let machine = history();
    let undated = merged(request("u", "u", "", "", 0), json!({"timestamp": null}));
    append(&machine.transcript("u"), &[undated]);
    append(
        &machine.transcript("s"),
        &["03-05T10:00", "03-05T17:00"].map(|at| super::cached(at, 0, 80)),
    );
    for what in "day week month block repo branch thread project session model size".split(' ') {
        let all = report(&machine, &["stats", "--by", what]);
        for key in
            "requests cache_write cache_read output cost_usd cache_misses/cost_usd".split(' ')
        {
            let figure = |row: &Value| row.pointer(&format!("/{key}")).unwrap().as_f64().unwrap();
            let sum: f64 = all["rows"].as_array().unwrap().iter().map(figure).sum();
            assert!(sum > 0.0 && (sum - figure(&all["totals"])).abs() < 1e-9, "{what}: {key}");
        }
    }
}

#[test]
fn a_worktree_that_is_still_on_the_disk_joins_its_repository_wherever_it_is() {
    let machine = Machine::new();
    let (beside, below) = (machine.home.join("beside"), machine.project.join("src"));
    write(&machine.project.join(".git/worktrees/beside/HEAD"), "");
    write(&beside.join(".git"), "gitdir: ../../project/.git/worktrees/beside\n");
    write(&below.join("main.rs"), "");
    for (session, folder) in [("a", &beside), ("b", &below)] {
        let request = request(session, session, folder.to_str().unwrap(), "03-01T10:00", 9);
        append(&machine.transcript(session), &[request]);
    }
    assert_eq!(by(&machine, "repo", &[]), json!([[machine.project, 2]]));
    assert_eq!(report(&machine, &["stats"])["projects"].as_array().unwrap().len(), 2);
}

#[test]
fn worktrees_that_share_a_folder_keep_their_own_repositories() {
    let machine = Machine::new();
    for name in ["mail", "shop"] {
        let (main, own) = (machine.home.join(name), machine.project.join(".worktrees").join(name));
        write(&main.join(".git/worktrees/one/HEAD"), "");
        write(&own.join(".git"), format!("gitdir: {}/.git/worktrees/one\n", main.display()));
        let request = request(name, name, own.to_str().unwrap(), "03-01T10:00", 9);
        append(&machine.transcript(name), &[request]);
    }
    let each = json!([[machine.home.join("mail"), 1], [machine.home.join("shop"), 1]]);
    assert_eq!(by(&machine, "repo", &[]), each);
}

#[test]
fn a_fork_does_not_rename_the_session_that_it_came_from() {
    let machine = Machine::new();
    let title = |text: &str| json!({"type": "custom-title", "customTitle": text});
    let turn = |name, session, time| request(name, session, "/w", time, 9);
    let first = turn("one", "a", "03-01T10:00");
    append(
        &machine.transcript("a"),
        &[first.clone(), turn("two", "a", "03-01T12:00"), title("Old")],
    );
    append(&machine.transcript("b"), &[first, turn("three", "b", "03-01T11:00"), title("New")]);
    let rows = report(&machine, &["stats", "--by", "session"]);
    assert_eq!(columns(&rows, &["session", "title"]), json!([["a", "Old"], ["b", "New"]]));
}
