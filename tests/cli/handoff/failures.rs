//! Which commands a note lists as failed, and as passed.

use super::*;

fn listed(steps: &[Vec<Value>]) -> String {
    let note = note_after(&[said("Mend it."), steps.concat()]);
    section(&note, "Commands that failed").to_owned()
}

const GO_FAILS: &str = "--- FAIL: TestTotal (0.00s)\nFAIL\tshop/cart\t0.1s";

#[test]
fn a_failure_is_listed_with_the_line_that_is_its_error() {
    let output =
        "Exit code 128\nfatal: no upstream branch\nTo set one, use\n\nSee 'git help config'.";
    assert_eq!(
        listed(&[bash("git push", output, true)]),
        "- `git push` (turn 2)\n  > fatal: no upstream branch"
    );
}

#[test]
fn a_failure_that_a_later_command_mended_is_left_out() {
    for (failed, output, passed) in [
        ("git push", "fatal: no upstream branch", "git push --set-upstream origin cart"),
        ("go test ./cart -run TestTotal", GO_FAILS, "go test ./..."),
        ("go test ./...", GO_FAILS, "go test ./cart 2>&1 | tail -5"),
        ("cargo build", "error: could not compile `shop`", "cargo test"),
        ("cd web && npm run lint", "2 errors", "npm run lint"),
    ] {
        assert_ne!(listed(&[bash(failed, output, true)]), "", "{failed}");
        assert_eq!(
            listed(&[bash(failed, output, true), bash(passed, "ok", false)]),
            "",
            "{failed}"
        );
    }
}

#[test]
fn another_check_that_passes_mends_nothing() {
    for passed in
        ["go test ./billing", "go vet ./...", "git status", "npm install -D jest", "go test --help"]
    {
        let steps = [bash("go test ./cart", GO_FAILS, true), bash(passed, "ok", false)];
        assert!(listed(&steps).starts_with("- `go test ./cart`"), "{passed}");
    }
}

#[test]
fn a_pipe_does_not_hide_failing_tests() {
    for (command, output) in [
        ("go test ./... | tail", GO_FAILS),
        ("cargo test 2>&1 | grep result", "test result: FAILED. 3 passed; 1 failed"),
        ("pytest -q | tail -1", "== 2 failed, 9 passed in 1s =="),
        ("mise run lint | tail -1", "[lint:go] ERROR task failed"),
        ("mise run lint | tail -2", "[lint:go] 2 issues:"),
        ("npm test | head -40", "Tests: 1 failed, 4 passed"),
    ] {
        assert!(listed(&[bash(command, output, false)]).contains(command), "{command}");
    }
}

#[test]
fn output_that_only_speaks_of_failure_is_none() {
    for (command, output, is_error) in [
        ("cargo test | tail", "test result: ok. 3 passed; 0 failed", false),
        ("cat old.log | tail", GO_FAILS, false),
        ("grep -r basket src", "Exit code 1", true),
    ] {
        assert_eq!(listed(&[bash(command, output, is_error)]), "", "{command}");
    }
}

#[test]
fn a_check_stands_until_it_is_run_again_and_another_command_lapses() {
    let mut steps = vec![bash("go test ./cart", GO_FAILS, true), bash("./deploy", "denied", true)];
    steps.extend((0..11).map(|_| edit("/srv/app/cart.go")));
    let listed = listed(&steps);
    assert!(
        listed.contains("not run again since the last edits") && !listed.contains("deploy"),
        "{listed}"
    );
}

fn passed(steps: &[Vec<Value>]) -> String {
    let note = note_after(&[said("Mend it."), steps.concat()]);
    section(&note, "Checks that passed").to_owned()
}

#[test]
fn the_last_pass_of_each_kind_is_given_with_whether_an_edit_followed() {
    let steps = [
        bash("go test ./cart", "ok", false),
        bash("go vet ./...", "", false),
        edit("/srv/app/cart.go"),
        bash("go test ./... | tail", "ok", false),
        bash("git status", "clean", false),
    ];
    assert_eq!(
        passed(&steps),
        "- `go test ./... | tail` (turn 5; after the last edit; judged by its output alone)\n\
         - `go vet ./...` (turn 3; not run again since the last edits)"
    );
}

#[test]
fn a_pass_is_withdrawn_by_a_later_failure() {
    for (command, is_error) in [("go test ./cart", true), ("go test ./cart | tail", false)] {
        let steps = [bash("go test ./...", "ok", false), bash(command, GO_FAILS, is_error)];
        assert_eq!(passed(&steps), "", "{command}");
    }
}

#[test]
fn a_check_whose_verdict_was_filtered_out_is_not_said_to_have_passed() {
    assert_eq!(passed(&[bash("npm test | grep Time | tail -1", "Time: 2 s", false)]), "");
}

#[test]
fn a_check_that_went_into_the_background_has_not_passed() {
    for output in [
        "Command was manually backgrounded by user with ID: b1",
        "Command did not complete within its 120s timeout",
    ] {
        let steps = [bash("go test ./...", GO_FAILS, true), bash("go test ./...", output, false)];
        assert_eq!(passed(&steps), "", "{output}");
        assert!(listed(&steps).starts_with("- `go test ./...` (turn 2)"), "{output}");
    }
}
