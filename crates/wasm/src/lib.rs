//! The exports of `mod/meter.wasm`. A question and its answer pass through one buffer.

use std::cell::RefCell;

use ctxview_meter::shim::Shim;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::default();
    static SHIM: RefCell<Shim> = RefCell::default();
}

/// Makes the buffer this long, keeping its start, and gives its address.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces a topic, a space and a question with the answer, or with `!` and what was wrong.
/// Gives the length of that.
#[unsafe(no_mangle)]
pub extern "C" fn answer() -> usize {
    let asked = String::from_utf8(BUFFER.take()).unwrap_or_default();
    let (topic, question) = asked.split_once(' ').unwrap_or_default();
    let answer = SHIM.with_borrow_mut(|shim| shim.answer(topic, question));
    BUFFER.set(answer.unwrap_or_else(|error| format!("!{error}")).into_bytes());
    BUFFER.with_borrow(Vec::len)
}
