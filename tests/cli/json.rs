//! JSON that a terminal would not act on.

use serde_json::Value;

use crate::support::*;

const ODD: &str = "a\u{9b}b\u{202e}c";

#[test]
fn no_command_prints_a_control_or_a_direction_mark_raw() {
    let mut machine = Machine::new();
    let (config, bin) = (machine.home.join(ODD), machine.home.join("bin"));
    write(&config.join("settings.json"), "{}");
    write(&machine.project.join(format!("{ODD}.py")), "def total(): pass\n");
    machine = machine.with("CLAUDE_CONFIG_DIR", config.to_str().unwrap());
    machine = machine.with("PATH", bin.to_str().unwrap());
    for arguments in [
        &["setup"][..],
        &["doctor"],
        &["uninstall"],
        #[cfg(feature = "code")]
        &["code", "outline"],
    ] {
        let done = machine.command(arguments).args(["--format", "json"]).output().unwrap();
        let json = String::from_utf8(done.stdout).unwrap();
        assert!(!json.contains(['\u{9b}', '\u{202e}']), "{arguments:?}: {json:?}");
        let meaning = serde_json::from_str::<Value>(&json).unwrap().to_string();
        assert!(meaning.contains(ODD), "{arguments:?}: {meaning}");
    }
}
