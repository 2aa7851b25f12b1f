//! Which runs of commands a note quotes.

use super::*;

const FAILS: &str = "Exit code 1\n--- FAIL: TestTotal\nFAIL\tshop/cart";

fn runs(steps: &[Vec<Value>]) -> Vec<String> {
    let note = note_after(&[said("Mend it."), steps.concat()]);
    items(&note, "Recent builds").into_iter().map(str::to_owned).collect()
}

#[test]
fn each_check_has_its_last_run_with_its_status_and_its_last_lines() {
    let steps = [
        bash("cargo test", "ok", false),
        bash("cargo test", FAILS, true),
        edit("/a"),
        bash("npm test", "9 passed", false),
        edit("/home/a/.claude/plans/next.md"),
    ];
    let failure = "`cargo test` in turn 3, before later edits: exit status 1\n  > --- FAIL: TestTotal\n  > FAIL shop/cart";
    assert_eq!(runs(&steps), ["`npm test` in turn 5: exit status 0\n  > 9 passed", failure]);
}

#[test]
fn a_run_in_another_folder_replaces_no_failure() {
    let machine = after(&[said("Test both."), bash("npm test", FAILS, true)]);
    go_on(
        &machine.transcript(SESSION),
        &[bash("npm test", "ok", false)],
        json!({"cwd": "/srv/app/web"}),
    );
    let note = machine.run(&["handoff"], "");
    assert_eq!(items(&note, "Recent builds").len(), 2, "{note}");
}

#[test]
fn a_run_after_a_here_document_counts() {
    let command =
        format!("cat >a_test.go <<'EOF'\n{}EOF\ngo test ./...", "it's a line\n".repeat(90));
    let listed = runs(&[
        bash("go test ./...", "ok", false),
        bash(&format!("{command} | tail"), "FAIL", false),
    ]);
    assert!(
        listed[0].starts_with("`cat >a_test.go <<'EOF' ↵ it's a line")
            && listed[0].contains("↵ EOF ↵ go test ./... | tail` in turn 3")
            && listed[0].ends_with("> FAIL"),
        "{listed:?}"
    );
}

#[test]
fn a_run_through_a_filter_replaces_no_failure_and_claims_no_pass() {
    for filter in ["| grep -c FAIL", "| head -1", "; echo done"] {
        let listed =
            runs(&[bash("go test", FAILS, true), bash(&format!("go test {filter}"), "1", false)]);
        assert!(
            listed[0].contains("exit status 0, which is only that of the line's last command"),
            "{listed:?}"
        );
        assert!(listed[1].starts_with("`go test` in turn 2: exit status 1"), "{listed:?}");
    }
}

#[test]
fn output_is_quoted_from_its_end_and_never_judged() {
    let output = format!(
        "Exit code 1\n(pass) throws validation error\n{}0 fail\n2 errors",
        "(pass) adds\n".repeat(9)
    );
    let note = note_after(&[
        said("Mend it."),
        bash("bun verify", &output, true),
        bash("bun test", "0 fail\n2 errors", false),
    ]);
    assert_eq!(note.matches("> 0 fail\n  > 2 errors").count(), 2, "{note}");
    assert_eq!(note.matches("> [… earlier lines left out …]").count(), 1, "{note}");
    assert!(!note.contains("validation") && !note.contains("passed"), "{note}");
}

#[test]
fn another_command_is_listed_only_while_its_last_run_is_a_recent_failure() {
    let failed = bash("git push", "Exit code 128\nfatal: no upstream", true);
    assert_eq!(
        runs(std::slice::from_ref(&failed)),
        ["`git push` in turn 2: exit status 128\n  > fatal: no upstream"]
    );
    assert!(runs(&[failed.clone(), bash("git push", "", false)]).is_empty());
    assert!(
        runs(&Vec::from_iter([failed].into_iter().chain((0..10).map(|_| bash("ls", "", false)))))
            .is_empty()
    );
}

#[test]
fn a_run_that_was_refused_or_is_in_the_background_replaces_nothing() {
    for words in [
        "Command did not complete within its 120s timeout",
        "Command was manually backgrounded by user",
        "Command running in background with ID: b1",
    ] {
        let background = bash("go test", words, false);
        let listed =
            runs(&[bash("go test", FAILS, true), bash("go test", REFUSED, true), background]);
        assert!(
            listed[0].starts_with("`go test` in turn 4: went on in the background"),
            "{listed:?}"
        );
        assert!(
            listed[1].starts_with("`go test` in turn 2: exit status 1") && listed.len() == 2,
            "{listed:?}"
        );
    }
}

#[test]
fn a_finished_run_replaces_an_earlier_one_in_the_background() {
    let background = bash("go test", "Command running in background with ID: b1", false);
    let listed = runs(&[background, bash("go test", FAILS, true)]);
    assert!(matches!(&listed[..], [only] if only.contains(": exit status 1")), "{listed:?}");
}
