//! Settings are refused, or an edit changes its one value and gives JSON again. No text makes the
//! reader of prices fail.

#![no_main]

#[allow(dead_code)]
#[path = "../../src/host/settings_edit/document.rs"]
mod document;

use ctxview_meter::prices::Prices;
use document::Document;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Prices::parse(&String::from_utf8_lossy(bytes));
    let Ok(mut settings) = Document::parse(bytes) else { return };
    let (before, path) = (settings.get(&[]), ["statusLine", "~new~"]);
    let line = settings.get(&path[..1]);
    if line.as_ref().is_some_and(|it| !it.is_object()) || settings.get(&path).is_some() {
        return;
    }
    settings.set(&path, json!("a \"b\"")).expect("an object takes a key");
    let mut settings = Document::parse(&settings.to_bytes()).expect("an edit gives JSON");
    assert_eq!(settings.get(&path), Some(json!("a \"b\"")));
    settings.remove(&path, usize::from(line.is_some()));
    let settings = Document::parse(&settings.to_bytes()).expect("a removal gives JSON");
    assert_eq!(settings.get(&[]), before);
});
