//! `ctxview recall`.

use walkdir::WalkDir;

use super::*;

fn lines(range: std::ops::Range<usize>) -> String {
    String::from_iter(range.map(|at| format!("line {at} of the log\n")))
}

fn worked() -> Machine {
    let log = format!("{}Connection refused by db-7\n{}", lines(0..900), lines(900..1_800));
    after(&[
        said("Why does the import stall?"),
        bash("./import --verbose", &log, false),
        answered("The server refused our connection."),
        compacted(),
        said("Größe prüfen."),
    ])
}

/// The turn and the kind of each match.
fn found(machine: &Machine, query: &[&str]) -> Vec<String> {
    let answer = json_of(machine, &[&["recall"], query].concat());
    let place = |it: &Value| format!("{} {}", it["turn"], it["kind"].as_str().unwrap());
    answer["matches"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn a_word_deep_in_a_dropped_result_comes_with_the_text_around_it() {
    let answer = worked().run(&["recall", "DB-7"], "");
    assert!(answer.starts_with("[turn 2, result of `Bash ./import --verbose`]\n…"), "{answer}");
    assert!(
        answer.contains("line 899 of the log\nConnection refused by db-7\nline 900"),
        "{answer}"
    );
}

#[test]
fn words_match_in_any_order_and_a_phrase_as_it_stands() {
    let machine = worked();
    assert_eq!(found(&machine, &["connection", "refused"]), ["2 result", "3 reply"]);
    assert_eq!(found(&machine, &["\"connection refused\""]), ["2 result"]);
    assert_eq!(found(&machine, &["\"refused our\"", "server"]), ["3 reply"]);
    assert_eq!(found(&machine, &["GRÖßE"]), ["5 prompt"]);
    assert_eq!(found(&machine, &["db.7"]), [""; 0]);
    assert!(machine.run(&["recall", "marmalade"], "").starts_with("Nothing matches."));
}

#[test]
fn an_answer_stays_within_4000_characters() {
    let letters = |at: usize| char::from(b'a' + at as u8 % 26).to_string().repeat(1 + at / 26);
    let step = |at| bash("cat", &format!("\"needle\" {} 😀\\\n", letters(at)).repeat(300), false);
    let machine = after(&Vec::from_iter((0..50).map(step)));
    for format in ["text", "json"] {
        let answer = machine.run(&["recall", "needle", "--format", format], "");
        assert!((2_500..=4_000).contains(&length(&answer)), "{format}: {}", length(&answer));
    }
}

#[test]
fn a_turns_pages_add_up_to_all_of_it() {
    let machine = worked();
    let page = |at: u64| machine.run(&["recall", "--turn", "2", "--page", &at.to_string()], "");
    let count = json_of(&machine, &["recall", "--turn", "2"])["pages"].as_u64().unwrap();
    let pages = Vec::from_iter((1..=count).map(page));
    assert!(pages.iter().all(|page| length(page) <= 4_000));
    let log = pages.iter().flat_map(|page| page.lines()).filter(|line| line.starts_with("line "));
    assert!(log.eq(lines(0..1_800).lines()));
}

#[test]
fn a_subagents_results_are_searched() {
    let machine = worked();
    let own = machine.transcript(SESSION).with_extension("").join("subagents/agent-a1.jsonl");
    let steps = [said("Look around."), bash("ls", "quince.toml", false)];
    go_on(&own, &steps, json!({"isSidechain": true}));
    assert_eq!(found(&machine, &["quince"]), ["1 subagent"]);
}

#[test]
fn the_sessions_that_handed_off_are_searched() {
    let machine = worked();
    machine.run(&["handoff", "--save"], "");
    let steps = [given(&told(&start(&machine, "clear")).0), said("Go on.")];
    go_on(&machine.transcript(NEXT), &steps, json!({}));
    let ask = || machine.run(&["recall", "db-7", "--session", "9999"], "");
    assert!(ask().starts_with("[--session 11111111, turn 2, result"), "{}", ask());
    fs::remove_file(machine.transcript(SESSION)).unwrap();
    assert!(ask().contains("its transcript is gone"), "{}", ask());
}

#[test]
fn a_recall_does_not_find_itself() {
    let machine = worked();
    let asked = bash("ctxview recall db-7", &machine.run(&["recall", "db-7"], ""), false);
    go_on(&machine.transcript(SESSION), &[asked], json!({}));
    assert_eq!(found(&machine, &["db-7"]), ["2 result"]);
}

#[test]
fn secrets_are_masked_and_nothing_is_stored() {
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let machine = after(&[bash("env", &format!("remote uses {secret}\x1b[2J"), false)]);
    for query in [&["remote"][..], &["a1B2a1B2"], &["--turn", "1"]] {
        let answer = machine.run(&[&["recall"], query].concat(), "");
        assert!(!answer.contains("a1B2") && !answer.contains('\x1b'), "{answer}");
    }
    assert!(machine.run(&["recall", "remote"], "").contains("[masked]"));
    assert!(WalkDir::new(&machine.state).into_iter().flatten().all(|it| it.file_type().is_dir()));
}

#[test]
fn what_is_not_there_is_refused_with_what_is() {
    let machine = worked();
    assert!(machine.refusal(&["recall", "--turn", "9"]).contains("this session's are 1 to 5"));
    assert!(machine.refusal(&["recall", "--turn", "1", "--page", "2"]).contains("has 1 page"));
    assert!(machine.refusal(&["recall", " "]).contains("nothing to look for"));
    write(&machine.project.join("notes.txt"), "Why does the import stall?\n");
    let message = machine.refusal(&["recall", "import", "--transcript", "notes.txt"]);
    assert!(message.contains("notes.txt is not a Claude Code transcript"), "{message}");
}

#[test]
fn texts_that_differ_in_a_number_are_different_and_exact_copies_are_counted() {
    let machine = after(&[1, 2, 3, 3].map(|at| said(&format!("Set the retry limit to {at}."))));
    assert_eq!(found(&machine, &["retry", "limit"]).len(), 3);
    assert!(
        machine
            .run(&["recall", "retry"], "")
            .contains("the same text comes 2 times]\nSet the retry limit to 3.")
    );
}

#[test]
fn partial_matches_fill_the_spare_room() {
    let read = |file, text| call("Read", json!({"file_path": file}), text, false);
    let machine = after(&[
        read("args.ts", "function stripFlags(argv) {"),
        read("cli.ts", "// see its definition\nstripFlags(x)"),
    ]);
    assert_eq!(found(&machine, &["stripFlags", "definition"]), ["2 result", "1 result"]);
    assert!(
        machine
            .run(&["recall", "stripFlags", "definition"], "")
            .contains("`Read args.ts`; lacks definition]")
    );
}

#[test]
fn a_searchs_pages_have_every_match_once() {
    let machine = after(&Vec::from_iter((0..20).map(|at| said(&format!("Needle {at}.")))));
    let page = |at: u64| found(&machine, &["needle", "--page", &at.to_string()]);
    let mut all = Vec::from_iter((1..=5).flat_map(page));
    all.sort();
    all.dedup();
    assert_eq!(all.len(), 20);
    assert!(
        machine
            .run(&["recall", "needle"], "")
            .ends_with("Page 1 of 5. `--page 2` gives the next.\n")
    );
    assert!(
        machine.refusal(&["recall", "needle", "--page", "6"]).contains("this search has 5 pages")
    );
}

#[test]
fn a_query_finds_first_the_kind_of_text_that_it_asks_for() {
    let machine = after(&[
        said("Look into it."),
        answered("The export fails because the disk is full."),
        bash("make upload", "Exit code 2\nunexpected EOF", true),
        answered("The export fails again."),
    ]);
    let first = |query: &[&str]| json_of(&machine, query)["matches"][0]["turn"].clone();
    assert_eq!(first(&["recall", "why", "export", "fails"]), 2);
    assert_eq!(first(&["recall", "export", "fails"]), 4);
    assert_eq!(first(&["recall", "user", "said", "look", "export"]), 1);
    let error = json_of(&machine, &["recall", "error", "from", "the", "upload"]);
    assert_eq!(error["matches"][0]["text"], "Exit code 2\nunexpected EOF");
}

#[test]
fn both_hosts_count_the_results_that_lack_every_word() {
    let mut steps = vec![answered("kiln"), answered("fern beside reed")];
    steps.extend((0..14).map(|at| answered(&format!("{} {at}", ["fern", "reed"][at % 2]))));
    // Among few texts, "fern" and "reed" are common. Among many, they are rare.
    for (results, best) in [(0, "kiln"), (40, "fern beside reed")] {
        steps.extend((0..results).map(|_| call("Read", json!({}), "nothing", false)));
        let machine = after(&steps);
        let plugins = ask_plugin(&machine, "recall", json!({"text": "kiln reed fern"}));
        for answer in [&machine.run(&["recall", "kiln reed fern"], ""), plugins.as_str().unwrap()] {
            assert_eq!(answer.lines().nth(1), Some(best), "{answer}");
        }
    }
}

#[test]
fn a_forms_answer_is_found_by_its_question() {
    let questions = json!({"questions": [{"question": "Keep the kiln?"}]});
    let machine = after(&[call("AskUserQuestion", questions, "The user responded: yes", false)]);
    assert!(found(&machine, &["user's", "error", "kiln"]).contains(&"1 result".to_owned()));
}
