//! Any output, however it arrives, gives a summary that is safe to print.

#![no_main]

use ctxview_digest::{Log, Masker, Stream};

libfuzzer_sys::fuzz_target!(|output: &[u8]| {
    let (mut stream, mut log) = (Stream::new(Masker::default()), Log::new(2_000, 1));
    let chunk = usize::from(output.first().copied().unwrap_or(0)) + 1;
    output.chunks(chunk).for_each(|bytes| log.push(&stream.push(bytes)));
    log.push(&stream.finish());
    assert!(log.summary().to_string().chars().all(|c| !c.is_control() || c == '\n' || c == '\t'));
});
