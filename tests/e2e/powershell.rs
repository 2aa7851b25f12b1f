//! The plugin's hooks in the real client, which starts them in PowerShell as it does on a Windows
//! without Git Bash. `scripts/check-windows` runs this, with the program in `CTXVIEW_TEST_POWERSHELL`.

use std::fs;

use serde_json::{Value, json};

use crate::rig::*;

#[test]
#[ignore = "needs PowerShell"]
fn the_hooks_reach_the_binary_with_no_error() {
    let rig = Rig::new().model("claude-sonnet-4-6").options(json!({"awareness": true}));
    let program = std::env::var("CTXVIEW_TEST_POWERSHELL").expect("CTXVIEW_TEST_POWERSHELL");
    std::os::unix::fs::symlink(program, rig.bin.join("pwsh")).unwrap();

    // Without the mod and the launcher for `sh`, a line can have come only through PowerShell.
    let plugin = rig.plugin_copy();
    let mut hooks: Value =
        serde_json::from_slice(&fs::read(plugin.join("hooks.json")).unwrap()).unwrap();
    hooks.as_object_mut().unwrap().remove("modules");
    for groups in hooks["hooks"].as_object_mut().unwrap().values_mut() {
        groups[0]["hooks"][0]["shell"] = json!("powershell");
        groups[0]["hooks"][0]["timeout"] = json!(120);
    }
    fs::write(plugin.join("hooks.json"), hooks.to_string()).unwrap();
    fs::remove_file(plugin.join("scripts/launch")).unwrap();

    let mut rig = rig.env("POWERSHELL_TELEMETRY_OPTOUT", "1").plugin_from(&plugin);
    rig.script([bash("true", 120_000).output(0), say("Done.", 121_000)]);
    rig.start(&[]);
    let screen = rig.turn("go");
    assert!(!screen.contains("hook error"), "{screen}");
    let told = rig.last_request().lines("ctxview:");
    let line = "120k/200k tokens (60%); 47k until auto-compact";
    assert_eq!(told.iter().filter(|it| it.contains(line)).count(), 1, "{told:?}");
}
