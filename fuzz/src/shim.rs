//! No run of questions makes the mod's meter fail, and each answer is JSON. A line is a question.

#![no_main]

use ctxview_meter::shim::Shim;

libfuzzer_sys::fuzz_target!(|questions: &str| {
    let mut shim = Shim::default();
    for (topic, question) in questions.lines().filter_map(|line| line.split_once(' ')) {
        if let Ok(answer) = shim.answer(topic, question) {
            serde_json::from_str::<serde_json::Value>(&answer).expect("an answer is JSON");
        }
    }
});
