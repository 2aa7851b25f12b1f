//! No transcript makes a reader fail, and the two that read backwards agree.

#![no_main]

use std::io::Cursor;

use ctxview_core::Tokenizer;
use ctxview_transcript::billing;
use ctxview_transcript::calls::Calls;
use ctxview_transcript::conversation::Conversation;
use ctxview_transcript::tail::{Opening, Stretch, Tail, Thread, last_folder};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let length = bytes.len() as u64;
    let tail = Tail::read(Cursor::new(bytes), length, Thread::Main).expect("memory can be read");
    let stretch = Stretch::read(Cursor::new(bytes), 0..length).expect("memory can be read");
    assert!(tail.reply().is_none_or(|reply| !reply.held.is_zero() && reply.held <= stretch.peak));

    // These refuse UTF-16 by name.
    let _ = Opening::read(Cursor::new(bytes), 0, Thread::Main);
    let _ = Conversation::read(bytes, Tokenizer::Current);
    let _ = billing::survey(bytes, |_| Tokenizer::Current);
    let _ = Calls::read(bytes, &["Bash"], |text| vec![text.len()]).map(|it| it.found_before(None));
    let _ = last_folder(Cursor::new(bytes), length);
});
