//! Any line of shell divides into words that lie in it, in order.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../src/platform/words.rs"]
mod words;

libfuzzer_sys::fuzz_target!(|line: &str| {
    let (commands, mut end) = (words::scan(line), 0);
    for word in commands.iter().flat_map(|command| &command.all) {
        assert!(word.at.start >= end && line.get(word.at.clone()).is_some());
        end = word.at.end;
    }
    assert!(words::calls(line).len() <= commands.len());
});
