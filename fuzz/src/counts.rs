//! A typed count is refused or read, and what is written of it reads back to within its rounding.

#![no_main]

use ctxview_core::Tokens;

libfuzzer_sys::fuzz_target!(|typed: &str| {
    let Ok(count) = typed.parse::<Tokens>() else { return };
    assert_eq!(count.0.to_string().parse(), Ok(count));
    // Billions are written in reports, and never typed.
    if count.0 < 999_950_000 {
        let Tokens(rounded) = count.to_string().parse().expect("a written count can be typed");
        assert!(rounded.abs_diff(count.0) <= count.0 / 20);
    }
});
