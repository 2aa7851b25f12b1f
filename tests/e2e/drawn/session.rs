//! A set-up in the real client, with ctxview in it three times over and a state folder for each.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::set_up::{Event, Scope, SetUp, Start};
use crate::rig::*;

const MANAGED: &str = "/etc/claude-code";

pub struct Session {
    pub rig: Rig,
    flags: Vec<String>,
}

/// `scripts/check-client` gives the run an /etc of its own. Elsewhere managed settings are left out.
fn has_own_etc() -> bool {
    std::env::var_os("CTXVIEW_TEST_OWN_ETC").is_some()
}

fn watchers(folder: &Path) -> Value {
    let folder = folder.display();
    let hook = |name: &str| {
        let command = format!(
            "CTXVIEW_STATE_DIR={folder}/of-hooks ctxview hook {name} --awareness-step 1000 >{folder}/{name}"
        );
        json!([{"hooks": [{"type": "command", "command": command}]}])
    };
    let command = format!(
        "CTXVIEW_STATE_DIR={folder}/of-line NO_COLOR=1 ctxview statusline --placement status-line >{folder}/new \
         && mv {folder}/new {folder}/statusline"
    );
    // After a quicker call the transcript is behind, and the hook has no figure to be judged by.
    let pause = json!({"type": "command", "command": "if grep -q 22000.txt; then sleep 0.3; fi"});
    json!({
        "statusLine": {"type": "command", "command": command, "refreshInterval": 1},
        "hooks": {
            "UserPromptSubmit": hook("prompt-submit"),
            "PreToolUse": [{"hooks": [pause]}],
            "PostToolBatch": hook("post-tool-use"),
        },
    })
}

fn start_folder(rig: &Rig, start: Start) -> PathBuf {
    let git = |args: &str| {
        output_of(
            rig.command("git")
                .args(["-c", "user.name=test", "-c", "user.email="])
                .args(args.split(' ')),
        )
    };
    git("init --quiet");
    match start {
        Start::Root => rig.project.clone(),
        Start::Subfolder => rig.write("sub/folder/file", "").parent().unwrap().to_owned(),
        Start::Worktree => {
            git("commit --quiet --allow-empty --message first");
            git("worktree add --quiet ../beside");
            rig.project.with_file_name("beside")
        }
    }
}

impl Session {
    pub fn start(set_up: &SetUp) -> Self {
        let rig = Rig::new().env("CTXVIEW_PLACEMENT", "above-prompt");
        let mut rig = set_up.variables.iter().fold(rig, |rig, (name, value)| rig.env(name, value));
        rig.edit_settings(watchers(&rig.home));
        let start = start_folder(&rig, set_up.start);
        let root = std::mem::replace(&mut rig.project, start);
        rig.trust_project();

        let of_flag = rig.home.join("flag.json");
        let mut files = BTreeMap::from([(rig.config.join("settings.json"), rig.read_settings())]);
        for (scope, settings) in &set_up.settings {
            let file = match scope {
                Scope::User => rig.config.join("settings.json"),
                Scope::Project => rig.project.join(".claude/settings.json"),
                Scope::Local => rig.project.join(".claude/settings.local.json"),
                Scope::RootLocal => root.join(".claude/settings.local.json"),
                Scope::Flag => of_flag.clone(),
                _ if !has_own_etc() => continue,
                Scope::Managed => Path::new(MANAGED).join("managed-settings.json"),
                Scope::ManagedAddition => {
                    Path::new(MANAGED).join("managed-settings.d/10-team.json")
                }
            };
            lay_over(files.entry(file).or_default(), settings.clone());
        }
        if has_own_etc() {
            let _ = fs::remove_dir_all(MANAGED);
        }
        for (file, settings) in &files {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, settings.to_string()).unwrap();
        }

        let path = |path: &Path| path.to_str().unwrap().to_owned();
        let mut flags =
            [set_up.flags.clone(), vec!["--plugin-dir".into(), path(&rig.plugin_copy())]].concat();
        if of_flag.exists() {
            flags.extend(["--settings".into(), path(&of_flag)]);
        }
        let mut session = Self { rig, flags };
        session.open(&[]);
        session
    }

    fn open(&mut self, more: &[String]) {
        const PAST_A_SKIPPED_FILE: &str = "3. Continue without these settings";
        let rig = &mut self.rig;
        rig.open(rig.claude().args(&self.flags).args(more));
        let is_asked = |screen: &Screen| screen.contains(PAST_A_SKIPPED_FILE);
        if is_asked(&rig.wait_until("the start", |it| is_asked(it) || it.prompt().is_some())) {
            rig.choose("3", |screen| !is_asked(screen));
        }
    }

    pub fn go_through(&mut self, event: &Event) {
        let rig = &self.rig;
        let has_answered = || {
            let text = fs::read_to_string(rig.transcripts().pop().unwrap()).unwrap();
            text.contains("<local-command-stdout>")
        };
        match event {
            Event::Nothing => {}
            Event::Fallback => {
                rig.script((0..3).map(|_| error(529, "overloaded_error", "Overloaded")))
            }
            Event::Model(id) => {
                rig.submit(&format!("/model {id}"));
                let is_asked = |screen: &Screen| screen.contains("Yes, switch");
                if is_asked(&rig.wait_until("the switch", |it| is_asked(it) || has_answered())) {
                    rig.choose(key::ENTER, |screen| !is_asked(screen));
                }
                rig.wait_until("the switch", |_| has_answered());
            }
            Event::Autocompact(size) => {
                rig.submit(&format!("/autocompact {size}"));
                rig.wait_until("its answer", |_| has_answered());
            }
            Event::Compaction => {
                rig.submit("/compact");
                rig.wait_until("the compaction", |_| has_answered());
            }
            Event::Resume(more) => {
                let more = [more.clone(), vec!["--resume".into(), rig.session_id()]].concat();
                self.open(&more);
            }
        }
    }

    /// What a hook or the status line last printed.
    pub fn printed(&self, name: &str) -> String {
        fs::read_to_string(self.rig.home.join(name)).unwrap_or_default()
    }

    /// A reply whose call brings next to nothing.
    pub fn step(&self, held: u64) -> Reply {
        let file = self.rig.write(&format!("{held}.txt"), "a\n");
        tool("Read", json!({"file_path": file}), held).output(0)
    }
}
