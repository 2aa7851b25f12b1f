//! `statusline` and `hook` are never in the way, whatever they are given.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::json;

use crate::support::*;

const HOOKS: [&str; 5] =
    ["post-tool-use", "prompt-submit", "session-start", "pre-tool-use", "shorten"];

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

#[test]
fn no_argument_makes_a_hook_exit_2() {
    let machine = Machine::new();
    machine.record(&[reply("a", 50_000, 0)]);
    let payload = machine.hook_payload("UserPromptSubmit", json!({}));
    for args in [
        &["hook"][..],
        &["hook", "no-such-event"],
        &["hook", "post-tool-use"],
        &["hook", "--version"],
    ] {
        assert_eq!(machine.run(args, &payload), "", "{args:?}");
    }
    assert!(
        machine
            .run(&["hook", "prompt-submit", "--bogus", "-x", "--awareness-from=soon"], &payload)
            .contains("50k/1m")
    );
    assert!(machine.run(&["statusline", "--format"], machine.status(json!({}))).contains("50k/1m"));
    assert!(machine.run(&["hook", "no-such-event", "--help"], "").contains("Usage: ctxview hook"));
    let log = fs::read_to_string(machine.state.join("v1/log")).unwrap();
    assert!(
        ["no-such-event", "--bogus", "soon"].iter().all(|mistake| log.contains(mistake)),
        "{log}"
    );
}

#[test]
fn input_that_does_not_parse_silences_hooks_and_gets_a_notice() {
    let machine = Machine::new();
    for input in ["", "null", "[]", "not json", r#"{"session_id": "#, &"[".repeat(100_000)] {
        assert_eq!(machine.run(&["statusline"], input), "ctxview: unreadable payload\n");
        HOOKS.iter().for_each(|hook| assert_eq!(machine.run(&["hook", hook], input), ""));
    }
}

#[test]
fn a_field_of_another_shape_costs_only_that_field() {
    let machine = Machine::new();
    let odd =
        json!({"cost": "free", "workspace": [], "rate_limits": 7, "version": 2, "prompt_id": {}});
    assert_eq!(
        machine.row(&merged(machine.status_at(67_000, 400_000), odd)),
        "7% · 67k/1m tokens · 300k until auto-compact"
    );
}

#[test]
fn input_that_never_closes_is_answered() {
    let machine = Machine::new();
    let whole = machine.status_at(67_000, 400_000).to_string();
    for (sent, expected) in
        [(&whole[..], "67k/1m"), (&whole[..20], "unreadable"), ("", "unreadable")]
    {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(sent.as_bytes()).unwrap();
        let output = machine.process(&["statusline"]).stdin(reader).output().unwrap();
        assert!(
            output.status.success() && String::from_utf8(output.stdout).unwrap().contains(expected)
        );
    }
}

#[test]
fn input_is_read_up_to_32_mb() {
    let machine = Machine::new();
    let small = merged(machine.status_at(67_000, 400_000), json!({"padding": ""})).to_string();
    let of_length = |length: usize| {
        let file = machine.home.join("payload.json");
        write(
            &file,
            format!("{}{}\"}}", &small[..small.len() - 2], "x".repeat(length - small.len())),
        );
        String::from_utf8(
            machine
                .process(&["statusline"])
                .stdin(fs::File::open(file).unwrap())
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    assert!(of_length(32 << 20).contains("67k/1m"));
    assert_eq!(of_length((32 << 20) + 1), "ctxview: unreadable payload\n");
}

#[test]
fn input_is_read_up_to_half_a_million_values() {
    let machine = Machine::new();
    let of = |values: usize| format!(r#"{{"padding":[{}0]}}"#, "0,".repeat(values - 2));
    assert!(!machine.run(&["statusline"], of(500_000)).contains("unreadable"));
    assert_eq!(machine.run(&["statusline"], of(500_001)), "ctxview: unreadable payload\n");
}

#[cfg(unix)]
#[test]
fn the_status_line_clears_old_sessions_away() {
    let machine = Machine::new();
    let old = machine.state.join("v1/sessions/old");
    fs::create_dir_all(&old).unwrap();
    fs::File::open(&old).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    machine.run(&["statusline"], "{}");
    assert!(!old.exists());
}

#[cfg(unix)]
#[test]
fn on_a_terminal_it_says_what_it_expects() {
    let terminal = portable_pty::native_pty_system().openpty(Default::default()).unwrap();
    let keyboard = fs::File::open(terminal.master.tty_name().unwrap()).unwrap();
    let output = Machine::new().process(&["statusline"]).stdin(keyboard).output().unwrap();
    assert!(
        output.status.success()
            && String::from_utf8(output.stderr).unwrap().contains("JSON payload on standard input")
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let machine = Machine::new();
    machine.record(&[
        json!({"type": "user", "uuid": "u", "message": {"content": "go"}}),
        merged(reply("a", 50_000, 0), json!({"uuid": "a", "parentUuid": "u"})),
    ]);
    for args in [
        &["statusline"][..],
        &["completions", "bash"],
        &["manual"],
        &["handoff"],
        &["show"],
        &["--help"],
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = machine.process(args).stdin(Stdio::null()).stdout(closed).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{args:?}: {output:?}");
    }
}

#[test]
fn a_session_id_that_is_a_path_stays_in_the_state_folder() {
    let machine = Machine::new();
    for id in [
        "../../../home/escaped".to_owned(),
        format!("{}/escaped", machine.home.display()),
        "..".to_owned(),
    ] {
        assert!(
            machine
                .row(&merged(machine.status_at(67_000, 400_000), json!({"session_id": id})))
                .contains("67k/1m")
        );
    }
    assert_eq!(fs::read_dir(machine.state.join("v1/sessions")).unwrap().count(), 3);
    assert!(!machine.home.join("escaped").exists());
}

#[cfg(unix)]
#[test]
fn state_is_private_and_is_not_written_when_nothing_changed() {
    use std::os::unix::fs::MetadataExt;

    let machine = Machine::new();
    machine.record(&[reply("a", 67_000, 0)]);
    let stamps = || {
        machine.row(&machine.status_at(67_000, 400_000));
        files(&machine.state)
            .iter()
            .map(|file| file.metadata().unwrap())
            .map(|file| (file.mode() & 0o777, file.ino(), file.modified().unwrap()))
            .collect::<Vec<_>>()
    };
    let first = stamps();
    assert!(!first.is_empty() && first.iter().all(|(mode, ..)| *mode == 0o600));
    assert_eq!(machine.state.metadata().unwrap().mode() & 0o777, 0o700);
    assert_eq!(stamps(), first);
}

#[test]
fn corrupt_state_is_started_afresh() {
    let machine = Machine::new();
    machine.step("a", 50_000);
    files(&machine.state).iter().for_each(|file| write(file, b"{\"client\": \xff\0"));
    assert!(machine.step("b", 51_000).contains("51k/1m"));
    assert_eq!(machine.step("c", 52_000), "");
}

#[test]
fn without_a_usable_state_folder_or_home_the_figures_still_come() {
    // Root may write to a read-only folder, but nobody can make one inside a file.
    for machine in [
        Machine::new().with("CTXVIEW_STATE_DIR", "/dev/null/state"),
        Machine::new().with("CTXVIEW_STATE_DIR", "").with(HOME, "/dev/null"),
    ] {
        assert!(
            machine.step("a", 50_000).contains("50k/1m") && machine.prompt("go").contains("50k/1m")
        );
        assert!(machine.row(&machine.status_at(50_000, 400_000)).contains("50k/1m"));
    }
}

#[cfg(unix)]
#[test]
fn a_transcript_that_is_a_pipe_is_not_waited_on() {
    let machine = Machine::new();
    let path = machine.transcript(SESSION);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
    assert_eq!(machine.prompt("go"), "");
}

#[test]
fn sixty_four_sessions_of_sixteen_parallel_hooks_get_one_line_each() {
    let machine = &Machine::new();
    let session = |number: u64| {
        let id = format!("session-{number}");
        let calls: Vec<_> = (0..16)
            .map(|call| json!({"type": "tool_use", "id": format!("toolu_{call}")}))
            .collect();
        append(
            &machine.transcript(&id),
            &[merged(reply("a", (number + 1) * 1_000, 0), json!({"message": {"content": calls}}))],
        );
        let start = |call: u32| {
            let (reader, mut writer) = std::io::pipe().unwrap();
            let payload = machine.result_of(
                &call.to_string(),
                json!({"session_id": id, "transcript_path": machine.transcript(&id)}),
            );
            writer.write_all(payload.to_string().as_bytes()).unwrap();
            // A file, since a pipe for each of a thousand children is more than a process may have open.
            let said =
                fs::File::options().append(true).create(true).open(machine.home.join(&id)).unwrap();
            machine.process(&["hook", "post-tool-use"]).stdin(reader).stdout(said).spawn().unwrap()
        };
        let hooks: Vec<_> = (0..16).map(start).collect();
        hooks.into_iter().for_each(|mut hook| assert!(hook.wait().unwrap().success()));
        let said = fs::read_to_string(machine.home.join(&id)).unwrap();
        assert!(
            said.lines().count() == 1 && said.contains(&format!(" {}k/1m", number + 1)),
            "{said}"
        );
    };
    std::thread::scope(|scope| {
        (0..64).for_each(|number| drop(scope.spawn(move || session(number))))
    });
    assert_eq!(fs::read_to_string(machine.state.join("v1/log")).unwrap_or_default(), "");
}

#[cfg(unix)]
#[test]
fn a_pipe_in_place_of_any_file_of_settings_is_not_waited_on() {
    for name in [
        ".claude/settings.json",
        ".claude/settings.json.ctxview-backup",
        ".claude.json",
        ".claude/ctxview/prices.json",
        ".claude/ctxview/setup.json",
        ".claude/ctxview/plugin/binary-path",
        ".claude/sessions/1.json",
        "../project/.claude/settings.json",
        "../project/.claude/settings.local.json",
        "../state/v1/data/savings.json",
    ] {
        let machine = Machine::new().with("CTXVIEW_SEGMENTS", "cache");
        let pipe = machine.home.join(name);
        fs::create_dir_all(pipe.parent().unwrap()).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        machine.record(&[reply("one", 50_000, 0)]);
        assert!(machine.row(&machine.status_at(50_000, 400_000)).starts_with("5% · 50k/1m"));
        assert!(machine.prompt("go").contains("317k until auto-compact"), "{name}");
        for line in ["context", "stats", "sessions", "doc a.md", "setup -y", "doctor", "uninstall"]
        {
            let mut command = machine.command(&Vec::from_iter(line.split(' ')));
            let ended = command.timeout(std::time::Duration::from_secs(60)).output().unwrap();
            assert!(matches!(ended.status.code(), Some(0 | 1)), "{line} with {name}");
        }
    }
}

#[cfg(unix)]
#[test]
fn where_no_file_may_grow_the_row_and_the_lines_still_come() {
    let machine = Machine::new();
    machine.record(&[reply("a", 50_000, 0)]);
    write(&machine.project.join("a.py"), "def total(): pass\n");
    let start = machine.hook_payload("SessionStart", json!({"source": "startup"}));
    let prompt = machine.hook_payload("UserPromptSubmit", json!({"prompt": "go"}));
    let row = machine.status_at(50_000, 400_000);
    for (arguments, payload, expected) in [
        ("statusline", &row, "50k/"),
        ("statusline --wrap 'echo mine'", &row, "mine"),
        ("hook prompt-submit --awareness", &prompt, "ctxview: "),
        ("hook session-start --repo-map --savers=advise", &start, "run -- CMD"),
        #[cfg(feature = "code")]
        ("hook session-start --repo-map", &start, "def total()"),
        ("run -- seq 3000", &start, "\n1500\n"),
    ] {
        let mut shell = assert_cmd::Command::new("sh");
        shell.env_clear().envs(machine.vars.iter().cloned()).current_dir(&machine.project);
        shell.args(["-c", &format!("ulimit -f 0; exec '{BINARY}' {arguments}")]);
        let done = shell.write_stdin(payload.to_string()).assert().success();
        let output = String::from_utf8_lossy(&done.get_output().stdout);
        assert!(output.contains(expected), "{arguments}: {output}");
    }
}
