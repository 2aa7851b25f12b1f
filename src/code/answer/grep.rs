//! The lines that match a pattern, by file and by the declaration that holds them.

use std::fmt::Write;
use std::ops::Range;

use ctxview_code::{Hit, TextPattern};
use serde_json::{Value, json};

use super::{counted, lines};
use crate::code::Project;
use crate::code::page::Answer;

pub struct Hits {
    hits: Vec<Hit>,
    files: usize,
    searched: usize,
}

impl Hits {
    pub fn of(project: &Project, pattern: &TextPattern) -> Self {
        let hits = ctxview_code::grep(project, pattern);
        let files = hits.chunk_by(|a, b| a.path == b.path).count();
        Self { hits, files, searched: project.paths().len() }
    }
}

impl Answer for Hits {
    fn unit(&self) -> &'static str {
        "lines"
    }

    fn len(&self) -> usize {
        self.hits.len()
    }

    fn text(&self, part: Range<usize>) -> String {
        let searched = counted(self.searched, "source file");
        if self.is_miss() {
            return format!(
                "No line matches in {searched}. Patterns are as for ripgrep (`a|b`), and other files are not searched.\n"
            );
        }
        let mut text = format!("{} in {} of {searched}\n", counted(self.len(), "line"), self.files);
        for in_file in self.hits[part].chunk_by(|a, b| a.path == b.path) {
            _ = writeln!(text, "{}", in_file[0].path);
            for held in
                in_file.chunk_by(|a, b| (&a.holder, a.holder_lines) == (&b.holder, b.holder_lines))
            {
                let mut indent = "  ";
                if let Some((name, (first, last))) =
                    held[0].holder.as_ref().zip(held[0].holder_lines)
                {
                    _ = writeln!(text, "  {name} {}", lines(first, last));
                    indent = "    ";
                }
                held.iter()
                    .for_each(|hit| _ = writeln!(text, "{indent}{}: {}", hit.line, hit.text));
            }
        }
        text
    }

    fn json(&self, part: Range<usize>) -> Value {
        json!({"matches": self.hits[part]})
    }

    fn is_miss(&self) -> bool {
        self.hits.is_empty()
    }
}
