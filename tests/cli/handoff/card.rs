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
fn nothing_is_added_with_the_option_off_or_for_a_subagent_with_no_transcript() {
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
    assert_eq!(card.matches("left out …]").count(), 3);
    assert!(notice.ends_with("your 5 prompts. Long prompts were shortened."), "{notice}");
}

#[test]
fn of_too_many_prompts_the_first_and_the_last_stay_and_the_rest_are_counted() {
    let steps = Vec::from_iter((0..1_000).map(|at| said(&format!("Request number {at}."))));
    let (card, _) = compact(&on(after(&steps)), json!({}));
    let missing = 1_000 - card.matches("Request number").count();
    assert!(length(&card) <= 10_000 && card.contains("number 0.") && card.contains("number 999."));
    assert!(card.contains(&format!("[… {missing} other prompts left out")), "{card}");
}

#[test]
fn a_short_rule_outlasts_long_prompts_and_the_notice_counts_what_was_carried() {
    let mut steps = Vec::from_iter(
        (0..80).map(|at| said(&format!("Task {at}: {}", "do this and that ".repeat(20)))),
    );
    steps[3] = said("Never edit the generated files.");
    steps[5] = said("ok, thanks");
    for (card, notice) in cards(&after(&steps)) {
        assert!(
            card.contains("[Prompt 4] Never edit the generated files.") && !card.contains("thanks"),
            "{card}"
        );
        let carried = card.matches("[Prompt ").count();
        let counts = format!(
            "{carried} of your 80 prompts. Long prompts were shortened. There was no room for {} more.",
            80 - carried
        );
        assert!(carried > 30 && notice.ends_with(&counts), "{notice}");
    }
}

#[test]
fn the_plugins_card_has_only_what_the_summary_lacks() {
    let machine = after(&[
        said("Add a basket."),
        edit("/srv/app/src/basket.rs"),
        said("No new crates."),
        said("thanks"),
    ]);
    let (card, notice) =
        plugins_card(&machine, "The user said \"add a basket\". Edited: src/basket.rs");
    assert!(card.contains("[Prompt 2] No new crates.") && !card.contains("basket"), "{card}");
    assert!(card.contains("This is history") && notice.contains("2 of your 3 prompts"), "{notice}");
    assert_eq!(
        plugins_card(&machine, "Add a basket (src/basket.rs), with no new crates"),
        Default::default()
    );
    let kept = ask_plugin(
        &machine,
        "card",
        json!({"text": "add a basket in src/basket.rs", "kept": ["3"]}),
    );
    assert_eq!(kept, Value::Null);
}

#[test]
fn a_short_answer_comes_with_its_question_and_code_asks_none() {
    let steps = [
        said("Add a cache."),
        answered("1. In memory\n2. On disk\n\nWhich one?"),
        said("option 2"),
        answered("It is `let size = load()? ;` now, and see /list?page=2."),
        said("rename it"),
        answered("Reply with a number:\n1. size\n2. length"),
        said("2"),
        answered("```\nPublish 1.2 now?\n```"),
        said("Yes"),
    ];
    for (card, _) in cards(&after(&steps)) {
        assert!(
            card.contains(
                "[Prompt 2, after a reply that ended \"1. In memory 2. On disk Which one?\"] option 2"
            ),
            "{card}"
        );
        assert!(card.contains("[Prompt 3] rename it"), "{card}");
        assert!(card.contains("1. size 2. length\"] 2"), "{card}");
        assert!(card.contains("Publish 1.2 now? ```\"] Yes"), "{card}");
    }
}

#[test]
fn an_answer_to_two_questions_comes_with_both() {
    let asked = "First, shall the cache live on the disk, beside the other files?\n\nSecond, shall it be emptied whenever the server is started again?";
    for (card, _) in cards(&after(&[said("Add a cache."), answered(asked), said("1 no, 2 yes")])) {
        assert!(card.contains("\"First, shall") && card.contains("again?\"] 1 no"), "{card}");
    }
}

#[test]
fn a_plan_is_carried_only_while_it_is_the_work_in_hand() {
    let plan = call("ExitPlanMode", json!({"plan": "Move the tables."}), "Approved.", false);
    for (then, is_in_hand) in [("continue", true), ("Now fix the login page.", false)] {
        let machine =
            after(&[said("Plan the move."), plan.clone(), answered("They are moved."), said(then)]);
        assert_eq!(
            cards(&machine).map(|(card, _)| card.contains("Move the tables.")),
            [is_in_hand; 2]
        );
        let note = machine.run(&["handoff"], "");
        assert_eq!(
            ["## Approved plan", "## An earlier plan"].map(|it| note.contains(it)),
            [is_in_hand, !is_in_hand]
        );
    }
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
