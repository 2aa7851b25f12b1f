//! A handoff, from the slash command to the next session's first request.

use crate::rig::*;

#[test]
fn a_note_arrives_after_clear_and_only_once() {
    let mut rig = Rig::new().plugin();
    rig.start(&[]);
    rig.script([bash("ls no-such-file", 20_000), say("Begun.", 21_000)]);
    rig.turn("Mend the parser");

    rig.script([
        bash("echo 'Next: the lexer.' | ctxview handoff --save", 22_000),
        say("Saved.", 23_000),
    ]);
    rig.turn("/ctxview handoff");
    assert!(rig.requests()[2].new_text().contains("`ctxview handoff --save` takes"));
    assert!(rig.last_request().tool_results().concat().contains("Saved a handoff note"));

    rig.submit("/clear");
    rig.wait_for("this session starts with your handoff note");
    rig.script([say("On it.", 20_000)]);
    rig.turn("continue");
    let arrived = rig.last_request().text();
    for part in ["> Mend the parser", "Next: the lexer.", "`ls no-such-file`"] {
        assert_eq!(arrived.matches(part).count(), 1, "{part}");
    }
    assert!(!arrived.contains("I would like a handoff"));
    assert!(
        rig.ctxview(&["handoff"]).contains("> Mend the parser\n\n## Latest requests\n\n- continue")
    );

    rig.stop();
    rig.headless(&["start again"]);
    assert!(!rig.last_request().text().contains("the lexer"));
}
