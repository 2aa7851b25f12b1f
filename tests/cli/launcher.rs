//! The plugin's launcher, run by the very commands of hooks.json, with stand-ins for the binary and
//! for Cargo.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use assert_cmd::Command;
use serde_json::Value;

use crate::support::{Machine, write};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const HOOKS: &str = include_str!("../../hooks.json");

struct Plugin {
    machine: Machine,
    root: PathBuf,
    data: PathBuf,
    /// The whole of PATH: the system's tools, with neither Cargo nor ctxview.
    path: PathBuf,
}

impl Plugin {
    /// A copy from a marketplace: with its source, without run bits, in an awkward folder.
    fn new() -> Self {
        let machine = Machine::new();
        let [root, data, path] =
            ["it's a \"$plugin\"", "its data", "on path"].map(|name| machine.home.join(name));
        for file in ["scripts/launch", "scripts/provide.sh", ".claude-plugin/plugin.json"] {
            let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
            write(&root.join(file), fs::read(source).unwrap());
        }
        write(&root.join("Cargo.toml"), "");
        fs::create_dir_all(&path).unwrap();
        let tools = "cat chmod cp find head mkdir mv nice nohup rm sed setsid sh sleep sort tr";
        for tool in tools.split(' ') {
            let places = ["/usr/bin", "/bin"].map(|folder| Path::new(folder).join(tool));
            if let Some(found) = places.iter().find(|place| place.exists()) {
                symlink(found, path.join(tool)).unwrap();
            }
        }
        let machine = machine
            .with("PATH", path.to_str().unwrap())
            .with("CLAUDE_PLUGIN_ROOT", root.to_str().unwrap())
            .with("CLAUDE_PLUGIN_DATA", data.to_str().unwrap());
        Self { machine, root, data, path }
    }

    fn with(mut self, name: &str, value: &str) -> Self {
        self.machine = self.machine.with(name, value);
        self
    }

    /// With an option on that the mod cannot serve by itself.
    fn in_need() -> Self {
        Self::new().with("CLAUDE_PLUGIN_OPTION_NUDGE", "true")
    }

    /// The output of a shell command that must succeed and say nothing on standard error.
    fn sh(&self, line: &str) -> String {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", line]).env_clear().envs(self.machine.vars.iter().cloned());
        let done = shell.current_dir(&self.machine.project).write_stdin("payload").assert();
        String::from_utf8(done.success().stderr("").get_output().stdout.clone()).unwrap()
    }

    fn hook(&self, event: &str) -> String {
        let hooks: Value = serde_json::from_str(HOOKS).unwrap();
        self.sh(hooks["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap())
    }

    /// What the user is told at the start of a session.
    fn greeting(&self) -> String {
        let reply: Value = serde_json::from_str(&self.hook("SessionStart")).unwrap();
        assert_eq!(reply.as_object().unwrap().len(), 1, "only a systemMessage: {reply}");
        reply["systemMessage"].as_str().unwrap().to_owned()
    }

    /// What the mod is told: the binary, the state and the notice.
    fn locate(&self) -> [String; 3] {
        let answer =
            self.sh(r#"sh "$CLAUDE_PLUGIN_ROOT/scripts/launch" --locate "the option nudge""#);
        answer.lines().map(str::to_owned).collect::<Vec<_>>().try_into().unwrap()
    }

    /// A Cargo that notes its arguments and niceness, waits for `finish_build`, then runs `ending`.
    fn cargo(&self, ending: &str) {
        binary(&self.machine.home.join("fresh"), "built", VERSION);
        let body = r#"echo "$* at $(nice)" >>"$HOME/builds"
            while [ -d "$HOME" ] && [ ! -e "$HOME/finish" ]; do sleep 0.05; done"#;
        script(&self.machine.home.join(".cargo/bin/cargo"), &format!("{body}\n{ending}"));
    }

    fn builds(&self) -> Vec<String> {
        let text = fs::read_to_string(self.machine.home.join("builds")).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    fn await_build(&self, count: usize) {
        wait_until(|| self.builds().len() >= count);
    }

    fn finish_build(&self, count: usize) {
        self.await_build(count);
        write(&self.machine.home.join("finish"), "");
        wait_until(|| !self.data.join("build.lock").exists());
    }
}

const INSTALLS: &str =
    r#"mkdir -p "$CLAUDE_PLUGIN_DATA/bin" && cp "$HOME/fresh" "$CLAUDE_PLUGIN_DATA/bin/ctxview""#;

/// Written by a child: a file that another test's fork holds open for writing cannot be run.
fn script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut writer = Command::new("/bin/sh");
    writer.args(["-c", r#"cat >"$0" && chmod +x "$0""#]).arg(path);
    writer.write_stdin(format!("#!/bin/sh\n{body}\n")).assert().success();
}

/// A binary that prints its name, its arguments and its input, with builtins alone.
fn binary(path: &Path, name: &str, version: &str) {
    let answer = format!(r#"read -r input; echo "{name} $* $input""#);
    script(
        path,
        &format!(r#"if [ "$1" = --version ]; then echo ctxview {version}; else {answer}; fi"#),
    );
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn each_event_reaches_its_hook_with_the_payload() {
    let plugin = Plugin::new();
    binary(&plugin.path.join("ctxview"), "ran", VERSION);
    for (event, hook) in [
        ("SessionStart", "session-start"),
        ("UserPromptSubmit", "prompt-submit"),
        ("PostToolBatch", "post-tool-use"),
    ] {
        assert_eq!(plugin.hook(event), format!("ran hook {hook} payload\n"));
    }
}

#[test]
fn a_turn_of_the_mods_starts_no_binary_after_a_call_but_a_nested_session_does() {
    let plugin = Plugin::new().with("CTXVIEW_MOD_SESSION", "outer");
    binary(&plugin.path.join("ctxview"), "ran", VERSION);
    let plugin = plugin.with("CLAUDE_CODE_SESSION_ID", "outer");
    assert_eq!(plugin.hook("PostToolBatch"), "");
    assert_eq!(plugin.hook("UserPromptSubmit"), "ran hook prompt-submit payload\n");
    let plugin = plugin.with("CLAUDE_CODE_SESSION_ID", "nested");
    assert_eq!(plugin.hook("PostToolBatch"), "ran hook post-tool-use payload\n");
}

#[test]
fn the_nearest_binary_wins() {
    let plugin = Plugin::new();
    let [chosen, of_setup] = ["chosen one", "set up"].map(|name| plugin.machine.home.join(name));
    let plugin = plugin.with("CTXVIEW_BIN", chosen.to_str().unwrap());
    write(&plugin.root.join("binary-path"), format!("{}\n", of_setup.display()));
    let places = [
        plugin.machine.home.join(".cargo/bin/ctxview"),
        plugin.path.join("ctxview"),
        plugin.data.join("bin/ctxview"),
        of_setup,
        plugin.root.join("libexec/ctxview"),
        chosen,
    ];
    for (rank, place) in places.iter().enumerate() {
        binary(place, &rank.to_string(), VERSION);
        assert_eq!(plugin.hook("PostToolBatch"), format!("{rank} hook post-tool-use payload\n"));
        assert_eq!(plugin.locate(), [place.to_str().unwrap(), "", ""]);
    }
}

#[test]
fn a_file_of_the_project_is_never_taken_for_the_binary() {
    let plugin = Plugin::new();
    binary(&plugin.machine.project.join("ctxview"), "the project's", VERSION);
    let path = format!(".::{}", plugin.path.display());
    assert_eq!(plugin.with("PATH", &path).hook("PostToolBatch"), "");
}

#[test]
fn a_hook_needs_no_program_but_the_binary() {
    let plugin = Plugin::new();
    binary(&plugin.data.join("bin/ctxview"), "ran", VERSION);
    let plugin = plugin.with("PATH", "/nowhere");
    assert_eq!(plugin.hook("SessionStart"), "ran hook session-start payload\n");
    assert_eq!(plugin.hook("PostToolBatch"), "ran hook post-tool-use payload\n");
}

#[test]
fn a_plugin_deleted_under_a_running_session_blocks_nothing() {
    let plugin = Plugin::new();
    fs::remove_dir_all(&plugin.root).unwrap();
    assert_eq!(plugin.hook("UserPromptSubmit"), "");
}

#[test]
fn a_packed_binary_that_lost_its_run_bit_gets_it_back() {
    let plugin = Plugin::new();
    let packed = plugin.root.join("libexec/ctxview");
    binary(&packed, "packed", VERSION);
    fs::set_permissions(&packed, fs::Permissions::from_mode(0o644)).unwrap();
    assert_eq!(plugin.hook("SessionStart"), "packed hook session-start payload\n");
}

#[test]
fn with_the_options_untouched_nothing_is_built_or_said() {
    let plugin = Plugin::new();
    plugin.cargo(INSTALLS);
    for event in ["SessionStart", "UserPromptSubmit", "PostToolBatch"] {
        assert_eq!(plugin.hook(event), "");
    }
    assert_eq!(plugin.sh(r#"sh "$CLAUDE_PLUGIN_ROOT/scripts/launch" --locate"#), "\n\n\n");
    assert!(!plugin.data.exists());
}

#[test]
fn a_binary_for_another_processor_gives_way_to_one_that_runs() {
    for plugin in [Plugin::new(), Plugin::in_need()] {
        script(&plugin.root.join("libexec/ctxview"), "exit 126");
        let good = plugin.path.join("ctxview");
        binary(&good, "good", VERSION);
        assert_eq!(plugin.hook("SessionStart"), "good hook session-start payload\n");
        assert_eq!(plugin.hook("PostToolBatch"), "good hook post-tool-use payload\n");
        assert_eq!(plugin.locate(), [good.to_str().unwrap(), "", ""]);
    }
}

#[test]
fn with_no_binary_one_is_built_in_the_background_once() {
    let plugin = Plugin::in_need();
    plugin.cargo(INSTALLS);
    assert_eq!(plugin.hook("PostToolBatch"), "");
    assert!(plugin.greeting().contains("the option nudge needs the ctxview program. Building"));
    assert_eq!(plugin.locate()[..2], ["", "building"]);
    plugin.await_build(1);
    assert_eq!(plugin.locate()[..2], ["", "building"]);

    plugin.finish_build(1);
    assert_eq!(plugin.locate(), [plugin.data.join("bin/ctxview").to_str().unwrap(), "", ""]);
    assert_eq!(plugin.hook("PostToolBatch"), "built hook post-tool-use payload\n");
    let [build] = plugin.builds().try_into().unwrap();
    assert!(build.starts_with("install --locked "), "{build}");
    assert!(build.ends_with(" at 19") || !cfg!(target_os = "linux"), "{build}");
}

#[test]
fn a_failed_build_names_its_log_and_is_not_repeated_until_that_is_deleted() {
    let plugin = Plugin::in_need();
    plugin.cargo("echo no linker >&2; exit 101");
    plugin.greeting();
    plugin.finish_build(1);

    let log = plugin.data.join(format!("build-failed-{VERSION}.log"));
    assert!(plugin.greeting().contains(&format!("The build failed: see {}", log.display())));
    assert_eq!(plugin.locate()[1], "");
    assert_eq!(fs::read_to_string(&log).unwrap(), "no linker\n");

    fs::remove_file(log).unwrap();
    plugin.greeting();
    plugin.finish_build(2);
}

#[test]
fn a_build_that_died_is_taken_up_again() {
    let plugin = Plugin::in_need();
    plugin.cargo(INSTALLS);
    write(&plugin.data.join("build.lock"), plugin.sh("echo $$"));
    plugin.greeting();
    plugin.finish_build(1);
    assert_eq!(plugin.hook("PostToolBatch"), "built hook post-tool-use payload\n");
}

#[test]
fn where_it_cannot_build_it_says_what_to_do() {
    let plugin = Plugin::in_need();
    assert!(plugin.greeting().contains("needs the ctxview program. Install Rust"));
    assert_eq!(plugin.locate(), ["", "", &plugin.greeting()]);

    write(&plugin.root.join("binary-path"), "/moved/away\n");
    assert!(plugin.greeting().contains("run `ctxview setup` again"));

    fs::remove_file(plugin.root.join("binary-path")).unwrap();
    script(&plugin.root.join("libexec/ctxview"), "exit 126");
    let packed = plugin.root.join("libexec/ctxview");
    let expected = format!("{} does not run. Install the release for", packed.display());
    assert!(plugin.greeting().contains(&expected));
}

#[test]
fn disabled_hooks_say_nothing_of_a_missing_binary() {
    assert_eq!(Plugin::in_need().with("CTXVIEW_DISABLE", "1").hook("SessionStart"), "");
}

#[test]
fn an_older_binary_serves_until_a_new_one_is_built() {
    let plugin = Plugin::in_need();
    plugin.cargo(INSTALLS);
    binary(&plugin.path.join("ctxview"), "old", "0.0.10");
    assert_eq!(plugin.hook("SessionStart"), "old hook session-start payload\n");
    let [_, state, notice] = plugin.locate();
    assert_eq!(state, "building");
    assert!(notice.contains(&format!("is version 0.0.10, older than the plugin's {VERSION}")));
    plugin.finish_build(1);
    assert_eq!(plugin.hook("SessionStart"), "built hook session-start payload\n");
}

#[test]
fn an_old_build_gives_way_to_a_newer_binary_of_the_users() {
    let plugin = Plugin::in_need();
    binary(&plugin.data.join("bin/ctxview"), "old", "0.0.1");
    binary(&plugin.path.join("ctxview"), "new", "100.0.0");
    assert_eq!(plugin.hook("SessionStart"), "new hook session-start payload\n");
    assert_eq!(plugin.hook("PostToolBatch"), "new hook post-tool-use payload\n");
}

#[test]
fn an_older_binary_that_the_user_chose_is_kept_and_named() {
    let plugin = Plugin::new();
    plugin.cargo(INSTALLS);
    let chosen = plugin.machine.home.join("chosen");
    binary(&chosen, "old", "0.0.1");
    let [path, state, notice] = plugin.with("CTXVIEW_BIN", chosen.to_str().unwrap()).locate();
    assert_eq!([path.as_str(), state.as_str()], [chosen.to_str().unwrap(), ""]);
    assert!(notice.ends_with("Update it, or unset CTXVIEW_BIN."), "{notice}");
}
