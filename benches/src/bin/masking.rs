//! The lines that masking changes in folders of source code, and its speed on long lines.
//!
//!     scripts/bench masking FOLDER...

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use ctxview_digest::mask;
use ctxview_digest::text::clip;

/// What a line is made of, to tempt a search into starting over at each repeat.
const REPEATED: [&str; 6] =
    ["Bearer abcdefgh12345678 ", "token=", "password: a ", "curl -u ", "://a:", "sk-"];

fn main() -> Result<()> {
    let folders: Vec<String> = std::env::args().skip(1).collect();
    ensure!(!folders.is_empty(), "usage: scripts/bench masking FOLDER...");
    for folder in &folders {
        changes(Path::new(folder))?;
    }
    println!("\n{:<28}{:>10}{:>10}", "one line that repeats", "1 MB, ms", "4 MB, ms");
    for part in REPEATED {
        let [small, large] = [1 << 20, 4 << 20].map(|size| {
            let (line, start) = (part.repeat(size / part.len()), Instant::now());
            std::hint::black_box(mask(&line));
            start.elapsed().as_millis()
        });
        println!("{:<28}{small:>10}{large:>10}", format!("{part:?}"));
    }
    Ok(())
}

/// Prints every changed line as it was, for a reader to say whether it holds a secret.
fn changes(folder: &Path) -> Result<()> {
    let (mut lines, mut changed) = (0, 0);
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
        let path = entry?.into_path();
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        for (number, (was, is)) in (1..).zip(text.lines().zip(mask(&text).lines())) {
            lines += 1;
            if was != is {
                changed += 1;
                let same = was.chars().zip(is.chars()).take_while(|(a, b)| a == b).count();
                let near: String = was.chars().skip(same.saturating_sub(50)).collect();
                println!(
                    "  {}:{number}: {}",
                    path.strip_prefix(folder)?.display(),
                    clip(near.trim(), 110)
                );
            }
        }
    }
    let rate = 1e4 * f64::from(changed) / f64::from(lines);
    println!("{}: {changed} of {lines} lines changed, {rate:.2} in 10,000", folder.display());
    Ok(())
}
