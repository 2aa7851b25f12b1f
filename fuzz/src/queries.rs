//! A query of `recall` is refused or finds itself, and a match is a piece of the text. The first
//! line is the query.

#![no_main]

#[allow(dead_code)]
#[path = "../../src/handoff/recall/query.rs"]
mod query;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let typed: String = text.lines().next().unwrap_or_default().chars().take(60).collect();
    let Ok(query) = query::Query::of(&[typed]) else { return };
    let found = query.find(text).expect("the text starts with the query");
    assert_eq!(found.grade.terms as usize, query.term_count());
    assert_eq!(found.terms, query.terms_in(text));
    assert!(text.get(found.at).is_some_and(|piece| !piece.is_empty()));
});
