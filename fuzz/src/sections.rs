//! Sections cover any text, each handle leads to its section, and the overview stays short.

#![no_main]

use ctxview_digest::{Document, Frame, OVERVIEW_LIMIT};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for markdown in [true, false] {
        let document = Document::new(text, 1, markdown);
        assert_eq!(document.sections.iter().map(|section| section.body).collect::<String>(), text);
        for section in document.sections.iter().take(8) {
            document
                .excerpt(std::slice::from_ref(&section.handle))
                .expect("a handle names its section");
        }
        // The text's own lines stand in for the names that a user might ask for.
        let _ = document.excerpt(&text.lines().take(3).map(str::to_owned).collect::<Vec<_>>());
        let overview = document.overview(Frame { header: "", changes: &[], footer: "" });
        assert!(overview.chars().count() <= OVERVIEW_LIMIT);
    }
});
