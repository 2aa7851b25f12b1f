//! No text makes a question panic, or gives lines that the file does not have.

use std::path::Path;

use ctxview_code::{Codebase, Language, Name, SourceFile, Syntax, Vocabulary};
use proptest::prelude::*;

const PATHS: [&str; 9] = ["a.rs", "a.py", "a.js", "a.ts", "a.tsx", "a.go", "a.java", "a.c", "a.h"];

/// Pieces of declarations in every language, between bars.
const PIECES: &str = "fn f() |def f():|function f() |func (a *A) f() |void f() |int f(|A::f() |class A|\
    struct A |typedef |impl A for A |impl<> |interface A |type A |enum A | extends A|(A)|: A|const f = |\
    A.f = |f()|self.f|m!|println!(\"{f}\")|#[a]|@A|export |#if A|#else|#define f |EXPORT |operator|\
    {|}|(|)|[|]|<|>|;|,|.|=>|\"|'|`|${|//|/*|*/|#|\\|\n|\r\n|\n    |\t| |é|日|\u{a0}|\u{2028}|r#";

struct OneFile<'a>(SourceFile<'a>);

impl Codebase for OneFile<'_> {
    fn scan<T>(&self, wanted: impl Fn(&str) -> bool, visit: impl Fn(&SourceFile) -> T) -> Vec<T> {
        wanted(self.0.text).then(|| visit(&self.0)).into_iter().collect()
    }

    fn scan_for_any<T>(&self, words: &Vocabulary, visit: impl Fn(&SourceFile) -> T) -> Vec<T> {
        Vocabulary::of(self.0.text).has_any_of(words).then(|| visit(&self.0)).into_iter().collect()
    }
}

fn text() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(PIECES.split('|').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ctxview_testing::seeded(256))]

    #[test]
    fn every_question_is_answered_within_the_file(text in text()) {
        for path in PATHS {
            let language = Language::of(Path::new(path)).unwrap();
            let syntax = &Syntax::parse(Path::new(path), &text, None).unwrap();
            let codebase = OneFile(SourceFile { path, in_project: path, language, text: &text, syntax });
            let lines = text.lines().count() as u32;
            for item in ctxview_code::outline(&codebase.0, true) {
                let symbol = item.symbol;
                let order = [1, symbol.first_line, symbol.line, symbol.end_line, lines];
                prop_assert!(order.is_sorted(), "{symbol:?}");
            }
            for name in ["f", "A", "A.f"].map(|name| name.parse::<Name>().unwrap()) {
                for usage in ctxview_code::usages(&codebase, &name).usages {
                    let line = text.lines().nth(usage.line as usize - 1).unwrap();
                    prop_assert!(line.contains(&name.last), "{usage:?}");
                }
                for excerpt in ctxview_code::symbol(&codebase, &name).best {
                    prop_assert!(excerpt.source.contains(&name.last), "{excerpt:?}");
                }
                ctxview_code::calls(&codebase, &name);
                ctxview_code::hierarchy(&codebase, &name);
                ctxview_code::near_names(&codebase, &name);
            }
            ctxview_code::map(&codebase);
            let changes = ctxview_code::changes(&codebase.0, &codebase.0);
            prop_assert_eq!(changes, ctxview_code::Changes::default());
        }
    }
}
