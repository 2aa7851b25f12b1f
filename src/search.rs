//! Looking for a text in a file of any size.

use std::io::{self, Read};

use memchr::memmem;

pub fn has_any(mut source: impl Read, texts: &[&str]) -> io::Result<bool> {
    const CHUNK: usize = 32 << 10;
    let overlap = texts.iter().map(|text| text.len()).max().unwrap_or(0);
    let mut chunk = Vec::with_capacity(CHUNK + overlap);
    while source.by_ref().take(CHUNK as u64).read_to_end(&mut chunk)? > 0 {
        if texts.iter().any(|text| memmem::find(&chunk, text.as_bytes()).is_some()) {
            return Ok(true);
        }
        chunk.drain(..chunk.len().saturating_sub(overlap));
    }
    Ok(false)
}
