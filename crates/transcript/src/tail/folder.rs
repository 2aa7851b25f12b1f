//! Where a session is at work.

use std::io::{self, Read, Seek};

use serde::Deserialize;

use super::backwards::Backwards;

/// The folder of the last record that names one, in a transcript of `length` bytes.
pub fn last_folder(file: impl Read + Seek, length: u64) -> io::Result<Option<String>> {
    #[derive(Deserialize)]
    struct Placed {
        cwd: String,
    }
    let mut lines = Backwards::new(file, 0..length, ["\"cwd\""]);
    while let Some(line) = lines.previous(0)? {
        if let Some(Placed { cwd }) = lines.parse(&line.span)? {
            return Ok(Some(cwd));
        }
    }
    Ok(None)
}
