//! Any text can be masked, and a known secret is gone wherever in it that stands.

#![no_main]

use ctxview_digest::{Masker, mask};

const SECRET: &str = "q7Zr2Lw9Xk4Tb8Vn3Hd6";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let masked = mask(text);
    assert!(masked.lines().count() <= text.lines().count());
    let with_secret = text.replace('~', SECRET);
    assert!(!Masker::knowing([("API_TOKEN", SECRET)]).mask(&with_secret).contains(SECRET));
});
