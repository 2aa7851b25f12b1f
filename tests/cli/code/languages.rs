//! Each question, in each language.

use super::samples::{self, Sample};
use super::{ask, ask_json, columns, commit_all, project};
use crate::support::{Machine, write};

macro_rules! each_question {
    ($($language:ident: $sample:expr),*) => {$(
        mod $language {
            use super::*;
            each_question!(@tests $sample,
                an_outline_has_signatures_and_lines,
                a_map_puts_what_another_file_uses_first,
                a_symbol_comes_with_its_comment,
                usages_leave_out_comments_and_strings,
                calls_go_both_ways,
                a_hierarchy_goes_both_ways,
                changes_name_what_is_added_changed_and_removed,
                an_open_bracket_costs_no_other_declaration
            );
        }
    )*};
    (@tests $sample:expr, $($test:ident),*) => {$(
        #[test]
        fn $test() {
            super::$test(&$sample, project(&[($sample.path, $sample.source)]));
        }
    )*};
}

each_question!(
    rust: samples::RUST,
    python: samples::PYTHON,
    typescript: samples::TYPESCRIPT,
    javascript: samples::JAVASCRIPT,
    go: samples::GO,
    java: samples::JAVA,
    c: samples::C,
    cpp: samples::CPP
);

fn an_outline_has_signatures_and_lines(sample: &Sample, machine: Machine) {
    let outline = ask(&machine, &format!("outline {}", sample.path));
    assert_eq!(outline.split_once('\n').unwrap().1, sample.outline);
}

fn a_map_puts_what_another_file_uses_first(sample: &Sample, machine: Machine) {
    let user =
        sample.source.replace("total", "sum").replace("Circle", "Disc").replace("Shape", "Form");
    let user = user.replace("Round", "Oval").replace("area", "size").replace("square", "total");
    // Here `total` is called, and its declaration is renamed out of the way.
    let declares = |line: &str| line.contains("x * x");
    let lines = user
        .lines()
        .map(|line| if declares(line) { line.replace("total", "other") } else { line.into() });
    let user = lines.collect::<Vec<_>>().join("\n").replace("log(", "Circle.log(");
    write(&machine.project.join("user").join(sample.path), user);

    let ranked = columns(&ask_json(&machine, "outline")["declarations"], &["name", "referrers"]);
    let rank = |entry: &str| ranked.iter().position(|each| each == entry).expect(entry);
    assert!(rank("total 1") < rank("square 0"), "{ranked:?}");
}

fn a_symbol_comes_with_its_comment(sample: &Sample, machine: Machine) {
    let (first, last) = sample.lines;
    let answer = ask(&machine, &format!("symbol {}", sample.name));
    let (heading, rest) = answer.split_once('\n').unwrap();
    assert!(heading.starts_with(&format!("{}:{first}-{last} ", sample.path)), "{answer}");
    let expected: Vec<&str> = sample.source.lines().take(last).skip(first - 1).collect();
    assert_eq!(rest.split("\n\nAlso declared").next().unwrap().trim_end(), expected.join("\n"));
}

fn usages_leave_out_comments_and_strings(sample: &Sample, machine: Machine) {
    assert_eq!(
        columns(&ask_json(&machine, "usages square")["usages"], &["holder", "line"]),
        sample.usages
    );
}

fn calls_go_both_ways(sample: &Sample, machine: Machine) {
    let answer = ask_json(&machine, &format!("calls {}", sample.name));
    assert_eq!(columns(&answer["callers"], &["name", "lines"]), sample.callers);
    assert_eq!(columns(&answer["callees"], &["name"]), sample.callees);
}

fn a_hierarchy_goes_both_ways(sample: &Sample, machine: Machine) {
    let family = &ask_json(&machine, "hierarchy Round")["types"][0];
    assert_eq!(family["declaration"]["name"], "Round");
    assert_eq!(columns(&family["supertypes"], &["relation", "name"]), sample.supertypes);
    assert_eq!(columns(&family["subtypes"], &["relation", "name"]), sample.subtypes);
}

fn changes_name_what_is_added_changed_and_removed(sample: &Sample, machine: Machine) {
    commit_all(&machine);
    write(
        &machine.project.join(sample.path),
        sample.source.replace("3.14", "3.15").replace("total", "sum"),
    );
    let changes = columns(&ask_json(&machine, "changes")["changes"], &["status", "name"]);
    assert_eq!(changes, ["changed area", "added sum", "removed total"]);
}

fn an_open_bracket_costs_no_other_declaration(sample: &Sample, machine: Machine) {
    let question = format!("outline {}", sample.path);
    let before = ask_json(&machine, &question);
    write(&machine.project.join(sample.path), sample.source.replace("3.14)", "3.14"));
    let after = ask_json(&machine, &question);
    let keys = ["qualified", "line"];
    assert_eq!(columns(&after["declarations"], &keys), columns(&before["declarations"], &keys));
    let broken = sample.source.lines().position(|line| line.contains("3.14")).unwrap() + 1;
    assert_eq!(after["first_error_line"], broken);
    assert!(ask(&machine, &question).contains("Syntax error"));
}
