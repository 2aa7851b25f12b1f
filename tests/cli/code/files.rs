//! Which files are read, and that an answer is always of the files as they are.

use std::fs::{self, File};
use std::path::PathBuf;

use super::{ask, ask_json, columns, commit_all, miss, project, refusal};
use crate::support::{Machine, write};

const CALL: &str = "needle()\n";

fn files_using_needle(machine: &Machine, options: &str) -> Vec<String> {
    columns(&ask_json(machine, format!("usages needle {options}").trim_end())["usages"], &["path"])
}

fn cache_files(machine: &Machine) -> Vec<PathBuf> {
    let entries =
        |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries(machine.state.join("v1/cache")).flat_map(entries).collect()
}

#[test]
fn ignored_and_hidden_files_are_read_only_if_named() {
    let machine = project(&[
        (".gitignore", "build/\n*.gen.py\n"),
        ("src/.ignore", "old.py\n"),
        ("src/a.py", CALL),
        ("src/a.gen.py", CALL),
        ("src/old.py", CALL),
        ("build/b.py", CALL),
        (".venv/c.py", CALL),
        ("node_modules/d/index.js", CALL),
    ]);
    for _ in ["outside a repository", "inside one"] {
        assert_eq!(files_using_needle(&machine, ""), ["src/a.py"]);
        assert_eq!(files_using_needle(&machine, "--in src"), ["src/a.py"]);
        assert_eq!(
            files_using_needle(&machine, "--in build --in node_modules/d"),
            ["build/b.py", "node_modules/d/index.js"]
        );
        commit_all(&machine);
    }
}

#[test]
fn from_a_subfolder_the_whole_project_is_searched_and_paths_work_from_there() {
    let machine = project(&[("lib/a.py", CALL), ("app/b.py", CALL)]);
    commit_all(&machine);
    let mut command = machine.command(&["code", "calls", "needle"]);
    let answer = command.current_dir(machine.project.join("app")).assert().success();
    let answer = String::from_utf8_lossy(&answer.get_output().stdout).into_owned();
    assert!(answer.contains("\nb.py\n") && answer.contains("\n../lib/a.py\n"), "{answer}");
}

#[test]
fn nothing_outside_the_project_or_in_a_secret_store_is_read() {
    let machine = project(&[
        ("a.py", CALL),
        (".aws/b.py", CALL),
        (".env.py", CALL),
        (".ignore", "!.aws\n!.env.py\n"),
    ]);
    write(&machine.home.join("outside.py"), CALL);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(
            machine.home.join("outside.py"),
            machine.project.join("link.py"),
        )
        .unwrap();
        std::os::unix::fs::symlink(&machine.home, machine.project.join("folder")).unwrap();
        assert!(refusal(&machine, "outline link.py").contains("outside the project"));
    }
    assert_eq!(files_using_needle(&machine, ""), ["a.py"]);
    for question in
        ["outline ../home/outside.py", "usages needle --in ../home", "symbol ../home/outside.py:1"]
    {
        assert!(refusal(&machine, question).contains("outside the project"), "{question}");
    }
    for question in ["outline .env.py", "usages needle --in .aws"] {
        assert!(refusal(&machine, question).contains("secret store"), "{question}");
    }
}

#[test]
fn what_a_permission_rule_keeps_from_claude_is_not_read() {
    let settings = r#"{"permissions": {"deny": ["Read(./private/**)"]}}"#;
    let private = "def hidden():\n    needle()\n";
    let machine =
        project(&[(".claude/settings.json", settings), ("a.py", CALL), ("private/b.py", private)]);
    assert_eq!(files_using_needle(&machine, ""), ["a.py"]);
    assert!(refusal(&machine, "outline private/b.py").contains("permission rule"));
    commit_all(&machine);
    fs::remove_file(machine.project.join("private/b.py")).unwrap();
    let changes = ask(&machine, "changes");
    assert!(
        changes.contains("private/b.py (the permission rule") && !changes.contains("hidden"),
        "{changes}"
    );
}

#[test]
fn a_file_that_is_not_searched_is_named() {
    let (large, minified) = (CALL.repeat(1 << 20), "needle();".repeat(1_000));
    let machine = project(&[
        ("a.py", CALL),
        ("large.py", &large),
        ("video.ts", "\0\0"),
        ("bundle.js", &minified),
    ]);
    let note = "Not searched: bundle.js (minified; name it with --in), large.py (over 8 MB), video.ts (binary)\n";
    assert!(ask(&machine, "usages needle").ends_with(note));
    assert!(refusal(&machine, "outline large.py").contains("8 MB"));
    let near_the_name = ask(&machine, "usages needle --in bundle.js");
    assert!(
        near_the_name.contains("  1: needle();") && near_the_name.len() < 300,
        "{near_the_name}"
    );
}

#[test]
fn an_unsupported_or_missing_file_gets_a_message() {
    let machine = project(&[("a.rb", "def f; end")]);
    for question in ["outline a.rb", "usages f --in a.rb"] {
        let message = refusal(&machine, question);
        assert!(
            message.contains("a.rb is not in a supported language") && message.contains("Python"),
            "{message}"
        );
    }
    assert!(refusal(&machine, "outline gone.rs").contains("cannot read gone.rs"));
    assert!(ask(&machine, "outline").starts_with("No source files here"));
}

#[test]
fn a_file_s_encoding_and_line_ends_change_no_answer() {
    let text = "# Größe.\ndef größe(\n    a,\n):\n    return needle('é')\n";
    let machine = project(&[("a.py", text)]);
    let answers = || {
        ["outline a.py", "symbol größe", "usages needle"].map(|question| ask(&machine, question))
    };
    let clean = answers();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [format!("\u{feff}{text}").into_bytes(), text.replace('\n', "\r\n").into_bytes(), utf16]
    {
        write(&machine.project.join("a.py"), bytes);
        assert_eq!(answers(), clean);
    }
    write(&machine.project.join("a.py"), Vec::from_iter(text.chars().map(|c| c as u8)));
    for answer in [ask(&machine, "usages needle"), miss(&machine, "symbol größe")] {
        assert!(answer.contains("is not UTF-8"), "{answer}");
    }
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let machine = project(&[("a.py", "def one():\n    two()\n")]);
    let path = machine.project.join("a.py");
    let time = path.metadata().unwrap().modified().unwrap();
    assert!(ask(&machine, "symbol one").starts_with("a.py:1-2 one"));
    write(&path, "one()\ndef two():  ...");
    File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    assert_eq!(path.metadata().unwrap().len(), 21);
    assert!(miss(&machine, "symbol one").starts_with("No declaration"));
    assert!(ask(&machine, "symbol two").starts_with("a.py:2 two"));
    write(&path, "class A(B): pass");
    assert!(ask(&machine, "hierarchy B").contains("A a.py:1"));
    write(&path, "class A(C): pass");
    assert!(ask(&machine, "hierarchy C").contains("A a.py:1"));
    fs::remove_file(&path).unwrap();
    assert!(miss(&machine, "symbol A").starts_with("No declaration"));
}

#[test]
fn a_repeated_question_leaves_the_cache_alone_and_the_cache_holds_no_code() {
    let machine = project(&[("a.py", "def needle(): pass\n")]);
    ask(&machine, "symbol needle");
    let [stored] = &cache_files(&machine)[..] else { panic!("one file has one shard") };
    assert!(!String::from_utf8_lossy(&fs::read(stored).unwrap()).contains("needle"));
    File::options().write(true).open(stored).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    ask(&machine, "usages needle");
    assert_eq!(stored.metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
}

#[test]
fn a_cache_that_is_damaged_or_cannot_be_written_changes_no_answer() {
    let machine = project(&[("a.py", "def f():\n    needle()\n")]);
    let answer = ask(&machine, "usages needle");
    let stored = &cache_files(&machine)[0];
    let whole = fs::read(stored).unwrap();
    for damaged in [
        whole[..whole.len() - 3].to_vec(),
        [&whole[..14], &vec![0xff; whole.len() - 14]].concat(),
        vec![0xff; 99],
    ] {
        write(stored, damaged);
        assert_eq!(ask(&machine, "usages needle"), answer);
    }
    let under_a_file = machine.project.join("a.py/state");
    let mut command = machine.command(&["code", "usages", "needle"]);
    command.env("CTXVIEW_STATE_DIR", under_a_file).assert().success().stdout(answer);
}
