//! What follows a compaction.

use super::*;

const RULE: &str = "Never touch   `vendor/`.\n\n## And\n```sh\nuse tabs\n```";

fn on(machine: Machine) -> Machine {
    machine.with("CTXVIEW_CARRY_OVER", "on")
}

/// The hook runs before the client records the compaction.
fn compact(machine: &Machine, more: Value) -> (String, String) {
    let payload = machine.hook_payload("SessionStart", merged(json!({"source": "compact"}), more));
    told(&machine.run(&["hook", "session-start"], payload))
}

#[test]
fn the_card_has_the_users_words_the_plan_and_the_work() {
    let todos = json!({"todos": [{"content": "Write the total", "status": "in_progress"}]});
    let machine = on(after(&[
        said("Add a basket. Keep prices in cents."),
        call("ExitPlanMode", json!({"plan": "1. A type\n2. Its total"}), "Approved.", false),
        call("TodoWrite", todos, "", false),
        compacted(),
        said("<task-notification>done</task-notification>"),
        said("No new dependencies."),
        edit("/srv/app/src/basket.rs"),
    ]));
    let (card, notice) = compact(&machine, json!({}));
    insta::assert_snapshot!(format!("{notice}\n---\n{card}"));
}

#[test]
fn words_from_every_window_come_verbatim_once_and_in_order() {
    let machine = on(after(&[said(RULE), answered("ok")]));
    for prompt in ["Second.", "Third."] {
        let window =
            [compacted(), given(&compact(&machine, json!({})).0), said(prompt), answered("ok")];
        go_on(&machine.transcript(SESSION), &window, json!({}));
    }
    let (card, _) = compact(&machine, json!({}));
    let places = [RULE, "Second.", "Third."].map(|text| Vec::from_iter(card.match_indices(text)));
    assert!(places.iter().all(|it| it.len() == 1) && places.is_sorted(), "{card}");
    assert!(card.starts_with("ctxview: carried over") && !card.contains("A summary."), "{card}");
}

#[test]
fn nothing_is_added_with_the_option_off_or_for_a_subagent() {
    let machine = after(&[said(RULE), answered("ok")]);
    assert_eq!(compact(&machine, json!({})), Default::default());
    assert_eq!(compact(&on(machine), json!({"agent_id": "a1"})), Default::default());
}

#[test]
fn a_long_paste_gives_way_before_a_short_instruction_and_the_card_says_so() {
    let paste = |at| said(&format!("Log {at}: {}", "a line of the log 😀 ".repeat(900)));
    let steps = [paste(1), said(RULE), paste(2), said("Be brief."), paste(3)];
    let (card, notice) = compact(&on(after(&steps)), json!({}));
    assert!((9_500..=10_000).contains(&length(&card)), "{}", length(&card));
    assert!(card.contains(RULE) && card.contains("Be brief."), "{card}");
    assert_eq!(card.matches("characters left out").count(), 3);
    assert!(notice.ends_with("your 5 prompts, abridged to fit"), "{notice}");
}

#[test]
fn of_too_many_prompts_the_first_and_the_last_stay_and_the_rest_are_counted() {
    let steps = Vec::from_iter((0..1_000).map(|at| said(&format!("Request number {at}."))));
    let (card, _) = compact(&on(after(&steps)), json!({}));
    let missing = 1_000 - card.matches("Request number").count();
    assert!(length(&card) <= 10_000 && card.contains("number 0.") && card.contains("number 999."));
    assert!(card.contains(&format!("[… {missing} requests left out")), "{card}");
}

#[test]
fn a_note_comes_back_after_the_next_compaction_alone() {
    for option in ["on", "off"] {
        let machine = saved().with("CTXVIEW_CARRY_OVER", option);
        let (context, notice) = compact(&machine, json!({}));
        assert!(
            context.starts_with("ctxview: carried over") && notice.contains("note"),
            "{notice}"
        );
        for text in ["Next: the error messages.", "Fix the parser."] {
            assert_eq!(context.matches(text).count(), 1, "{option}: {context}");
        }
        go_on(&machine.transcript(SESSION), &[compacted(), answered("ok")], later());
        assert!(!compact(&machine, json!({})).0.contains("error messages"), "{option}");
    }
}

#[test]
fn secrets_stay_out_of_the_card() {
    let machine = on(after(&[said(&format!("Log in with ghp_{}", "a1B2".repeat(9)))]));
    let (card, _) = compact(&machine, json!({}));
    assert!(card.contains("Log in with") && !card.contains("a1B2"), "{card}");
}
