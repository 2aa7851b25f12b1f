//! `setup` on a terminal.

use std::io::{Read, Write};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use serde_json::json;

use super::*;
use crate::support::BINARY;

/// Whether it succeeded, and what it printed.
fn on_a_terminal(machine: &Machine, args: &[&str], typed: &str) -> (bool, String) {
    let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(BINARY);
    command.args(args);
    command.env_clear();
    machine.vars.iter().for_each(|(name, value)| command.env(name, value));
    let mut child = terminal.slave.spawn_command(command).unwrap();
    drop(terminal.slave);
    let mut keyboard = terminal.master.take_writer().unwrap();
    // The end of input follows, so that a question too many fails the test and does not hang it.
    keyboard.write_all(format!("{typed}\x04").as_bytes()).unwrap();
    let mut printed = String::new();
    terminal.master.try_clone_reader().unwrap().read_to_string(&mut printed).unwrap();
    (child.wait().unwrap().success(), printed)
}

#[test]
fn answers_are_stored_kept_by_enter_and_taken_out_by_uninstall() {
    let machine = with_settings(SETTINGS);
    let (succeeded, printed) = on_a_terminal(&machine, &["setup"], "y\n\nmaybe\nno\nYES\nn\n");
    assert!(succeeded && printed.contains("Answer y or n"), "{printed}");
    assert_eq!(options(&machine), json!({"awareness": true, "savers": "advise"}));

    let (_, printed) = on_a_terminal(&machine, &["setup"], "\n\n\n\n\n");
    assert!(
        printed.matches("[Y/n]").count() == 2 && printed.contains("Nothing changed"),
        "{printed}"
    );
    machine.run(&["uninstall"], "");
    assert_eq!(text(&machine), SETTINGS);
}

#[test]
fn yes_asks_nothing_and_turns_nothing_on() {
    let machine = bare();
    let (succeeded, printed) = on_a_terminal(&machine, &["setup", "--yes"], "");
    assert!(succeeded && !printed.contains("[y/N]"), "{printed}");
    assert_eq!(options(&machine), json!(null));
}

#[test]
fn giving_up_half_way_changes_nothing() {
    let machine = with_settings(SETTINGS);
    let before = files(&machine);
    let (succeeded, printed) = on_a_terminal(&machine, &["setup"], "y\n");
    assert!(!succeeded && printed.contains("nothing was changed"), "{printed}");
    assert!(files(&machine) == before);
}
