//! What holds for every edit of the settings.

#[cfg(unix)]
use std::os::unix::{
    fs::{MetadataExt, chown, symlink},
    process::CommandExt,
};

use serde_json::json;

use super::*;

const EDITS: [&[&str]; 3] = [&["setup"], &["config", "set", "nudge", "on"], &["uninstall"]];

#[cfg(unix)]
#[test]
fn a_linked_file_keeps_its_link_its_mode_and_its_order_and_is_backed_up() {
    let machine = bare();
    let target = machine.home.join("dotfiles/claude.json");
    write(&target, SETTINGS);
    set_mode(&target, 0o640);
    symlink("../dotfiles/claude.json", machine.user_settings()).unwrap();
    for edit in EDITS {
        let before = text(&machine);
        machine.run(edit, "");
        assert_ne!(text(&machine), before);
        assert!(machine.user_settings().is_symlink());
        assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        let keys = Vec::from_iter(settings(&machine).as_object().unwrap().keys().take(4).cloned());
        assert_eq!(keys, ["theme", "statusLine", "enabledPlugins", "permissions"]);
        let backup = machine.home.join(".claude/settings.json.ctxview-backup");
        assert_eq!(fs::read_to_string(backup).unwrap(), before);
    }
}

#[test]
fn a_layout_that_the_user_chose_after_setup_outlasts_uninstall() {
    let layouts: [fn(&str) -> String; 3] = [
        |text| text.replace("    ", "\t"),
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
    ];
    for anew in layouts {
        let machine = with_settings(SETTINGS);
        machine.run(&["setup", "--statusline-only"], "");
        write(&machine.user_settings(), anew(&text(&machine)));
        machine.run(&["uninstall"], "");
        assert_eq!(text(&machine), anew(SETTINGS));
    }
}

#[test]
fn a_file_that_does_not_parse_is_refused_with_its_line_and_column() {
    let machine = with_settings("{\n  \"theme\": \"light\"\n  \"model\": \"opus\"\n}\n");
    let before = files(&machine);
    for edit in EDITS {
        let message = machine.refusal(edit);
        assert!(message.contains("settings.json, line 3, column 3: "), "{message}");
        assert!(files(&machine) == before);
    }
}

#[test]
fn a_setting_of_the_wrong_kind_is_named_and_not_overwritten() {
    for (key, value) in [
        ("statusLine", json!("date")),
        ("statusLine", json!({"type": "static", "command": "date"})),
        ("enabledPlugins", json!(["a@b"])),
    ] {
        let machine = with_settings(json!({key: value}));
        let before = files(&machine);
        assert!(machine.refusal(&["setup"]).contains(&format!("`{key}`")));
        assert!(files(&machine) == before);
    }
}

#[test]
fn a_read_only_file_is_refused_and_nothing_is_left_behind() {
    let machine = with_settings(SETTINGS);
    let mut permissions = machine.user_settings().metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(machine.user_settings(), permissions).unwrap();
    let before = files(&machine);
    assert!(machine.refusal(&["setup"]).contains("read-only"));
    assert!(files(&machine) == before);
}

#[cfg(unix)]
#[test]
fn a_process_that_dies_in_mid_write_leaves_the_file_whole_and_the_next_edit_clears_its_draft() {
    // The first limit cuts the backup short, and the second the new file.
    for limit in [SETTINGS.len() - 10, SETTINGS.len() + 10] {
        let machine = with_settings(SETTINGS);
        let mut process = machine.process(EDITS[1]);
        let limit = libc::rlimit { rlim_cur: limit as _, rlim_max: limit as _ };
        let no_core = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `setrlimit` is a bare system call, on values that outlive it.
        unsafe {
            process.pre_exec(move || {
                libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
                libc::setrlimit(libc::RLIMIT_CORE, &no_core);
                Ok(())
            });
        }
        assert!(!process.output().unwrap().status.success());
        assert_eq!(text(&machine), SETTINGS);
        machine.run(EDITS[1], "");
        assert!(files(&machine).iter().all(|(path, ..)| !path.to_str().unwrap().contains("draft")));
    }
}

#[test]
fn edits_at_the_same_time_are_all_kept_also_in_a_new_home() {
    let machine = bare();
    fs::remove_dir_all(&machine.home).unwrap();
    let keys = ["awareness", "awarenessSubagents", "warnings", "nudge", "repoMap"];
    std::thread::scope(|scope| {
        for key in keys {
            let machine = &machine;
            scope.spawn(move || machine.run(&["config", "set", key, "on"], ""));
        }
    });
    assert_eq!(options(&machine), Value::from_iter(keys.map(|key| (key, true))));
}

#[cfg(unix)]
#[test]
fn an_edit_that_cannot_get_its_turn_says_so() {
    let machine = with_settings(SETTINGS);
    let folder = fs::File::open(machine.home.join(".claude")).unwrap();
    folder.lock().unwrap();
    assert!(machine.refusal(EDITS[1]).contains("settings.json for 3 s"));
    assert_eq!(text(&machine), SETTINGS);
}

#[test]
fn the_drafts_of_a_killed_setup_go_at_uninstall() {
    let machine = with_settings(SETTINGS);
    machine.run(&["setup"], "");
    for folder in ["", "ctxview", "ctxview/plugin/mod", "ctxview-backups"] {
        write(&machine.home.join(".claude").join(folder).join(".ctxview-draft-Ab12Cd"), "{");
    }
    machine.run(&["uninstall"], "");
    assert!(files(&machine).iter().all(|(path, ..)| !path.to_str().unwrap().contains("draft")));
    assert!(!machine.home.join(".claude/ctxview").exists());
}

#[cfg(unix)]
#[test]
fn all_that_setup_makes_belongs_to_the_owner_of_the_home() {
    let machine = bare();
    fs::remove_dir(machine.home.join(".claude")).unwrap();
    // Only as root does this make the home another user's.
    let _ = chown(&machine.home, Some(12_345), Some(12_345));
    EDITS[..2].iter().for_each(|edit| drop(machine.run(edit, "")));
    let owner = |path: &Path| path.metadata().map(|it| (it.uid(), it.gid())).unwrap();
    for entry in walkdir::WalkDir::new(&machine.home).into_iter().flatten() {
        assert_eq!(owner(entry.path()), owner(&machine.home), "{entry:?}");
    }
}
