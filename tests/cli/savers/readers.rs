//! `doc` never says `unchanged` to an agent that does not have the text.

use serde_json::{Value, json};

use super::doc::PLAN;
use super::{before_call, in_session, session_start};
use crate::support::{Machine, SESSION, append, write};

const CALL: &str = "cd . && ctxview doc plan.md --view 'full' 2>&1";

fn with_plan(machine: Machine) -> Machine {
    write(&machine.project.join("plan.md"), PLAN);
    machine
}

fn read(machine: &Machine) -> String {
    machine.run(&["doc", "plan.md", "--view", "full"], "")
}

fn gets_text(machine: &Machine) -> bool {
    let answer = read(machine);
    assert_ne!(answer.ends_with(PLAN), answer.contains("unchanged"), "{answer}");
    answer.ends_with(PLAN)
}

fn announce(machine: &Machine, agent: Option<&str>) {
    assert_eq!(before_call(machine, agent, "Bash", json!({"command": CALL})), Value::Null);
}

fn agent_gets_text(machine: &Machine, agent: Option<&str>) -> bool {
    announce(machine, agent);
    gets_text(machine)
}

#[test]
fn another_session_and_a_plain_shell_get_the_text() {
    let machine = with_plan(in_session());
    assert!(gets_text(&machine) && !gets_text(&machine));
    let machine = machine.with("CLAUDE_CODE_SESSION_ID", "another");
    assert!(gets_text(&machine));
    let machine = machine.with("CLAUDE_CODE_SESSION_ID", "");
    assert!(gets_text(&machine) && gets_text(&machine));
}

#[test]
fn a_compaction_forgets_even_with_savers_off() {
    let machine = with_plan(in_session());
    read(&machine);
    assert_eq!(session_start(&machine, "compact"), Value::Null);
    assert!(gets_text(&machine));
}

#[test]
fn each_agent_has_its_own_reads() {
    let machine = with_plan(in_session());
    let agents = [Some("a1"), None, Some("a2")];
    assert_eq!(agents.map(|agent| agent_gets_text(&machine, agent)), [true; 3]);
    assert_eq!(agents.map(|agent| agent_gets_text(&machine, agent)), [false; 3]);
    assert!(gets_text(&machine), "nobody announced this call");
}

#[test]
fn the_same_call_from_two_agents_at_once_is_credited_to_neither() {
    let machine = with_plan(in_session());
    agent_gets_text(&machine, None);
    announce(&machine, Some("a1"));
    announce(&machine, None);
    assert!(gets_text(&machine));
    announce(&machine, None);
    assert!(gets_text(&machine) && gets_text(&machine));
    assert!(agent_gets_text(&machine, Some("a1")) && !agent_gets_text(&machine, None));
}

#[test]
fn a_call_that_the_shell_has_yet_to_expand_casts_doubt_on_others() {
    let machine = with_plan(in_session());
    agent_gets_text(&machine, None);
    before_call(&machine, Some("a1"), "Bash", json!({"command": "ctxview doc $file --view full"}));
    assert!(agent_gets_text(&machine, None));
}

/// A session inside the client, with no hooks, whose transcript the test writes.
struct Client(Machine);

impl Client {
    fn new() -> Self {
        Self(with_plan(in_session().with("CLAUDECODE", "1")))
    }

    fn add(&self, record: Value) {
        append(&self.0.transcript(SESSION), &[record]);
    }

    /// Makes the call `id` after the record `parent`. Its result is the record `<id>-result`.
    fn gets_text(&self, parent: &str, id: &str, delivered: fn(&str) -> &str) -> bool {
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": CALL}});
        self.add(json!({"uuid": id, "parentUuid": parent, "message": {"content": [call]}}));
        let answer = read(&self.0);
        let result =
            json!({"type": "tool_result", "tool_use_id": id, "content": delivered(&answer)});
        self.add(json!({"uuid": format!("{id}-result"), "parentUuid": id, "message": {"content": [result]}}));
        answer.ends_with(PLAN)
    }
}

#[test]
fn an_answer_that_did_not_arrive_whole_does_not_count() {
    let client = Client::new();
    assert!(client.gets_text("start", "a", |_| ""));
    assert!(client.gets_text("a-result", "b", |answer| &answer[..answer.len() - 3]));
    assert!(client.gets_text("b-result", "c", str::trim_end));
    assert!(!client.gets_text("c-result", "d", str::trim_end));
}

#[test]
fn a_rewind_forgets_only_what_it_drops() {
    let client = Client::new();
    client.gets_text("start", "a", str::trim_end);
    client.gets_text("a-result", "b", str::trim_end);
    assert!(!client.gets_text("a-result", "c", str::trim_end));
    assert!(client.gets_text("start", "d", str::trim_end));
}

#[test]
fn a_compaction_is_seen_in_the_transcript() {
    for subtype in ["compact_boundary", "microcompact_boundary"] {
        let client = Client::new();
        client.gets_text("start", "a", str::trim_end);
        client.add(
            json!({"uuid": "cut", "parentUuid": "a-result", "type": "system", "subtype": subtype}),
        );
        assert!(client.gets_text("cut", "b", str::trim_end));
    }
}

#[test]
fn with_no_hook_a_session_that_has_subagents_gets_the_text() {
    let client = Client::new();
    client.gets_text("start", "a", str::trim_end);
    write(&client.0.transcript(SESSION).with_extension("").join("subagents/agent-a1.jsonl"), "");
    assert!(client.gets_text("a-result", "b", str::trim_end));
}

#[test]
fn a_client_that_keeps_no_transcript_gets_the_text() {
    let client = Client::new();
    assert!(gets_text(&client.0) && gets_text(&client.0));
}
