//! Picks out of a session's transcripts what the card and the note quote.

mod lineage;
mod prompts;
mod repository;
mod runs;
mod todos;
mod work;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ctxview_transcript::author::summary_in;
use ctxview_transcript::conversation::{About, Entry, Item, ResultFilter};
use jiff::Timestamp;
pub use lineage::Lineage;
pub use prompts::{Cue, Place, Plan, Prompts, Said};
pub use repository::Repository;
pub use runs::{Run, commits, last_runs};
pub use work::{Reply, Step, Work};

/// Keeps only the results that a card or a note is made from.
pub fn history_filter() -> ResultFilter {
    Rc::new(|call, text| {
        let is_read = call.is_shell() || matches!(&*call.name, "ExitPlanMode" | "TaskCreate");
        if is_read { text() } else { String::new() }
    })
}

pub struct History<'a> {
    pub prompts: Prompts<'a>,
    pub work: Work<'a>,
    /// The summary that the transcript opens with, if the conversation before it is not at hand.
    pub summary: Option<&'a str>,
    pub began: Option<Timestamp>,
    pub about: &'a About,
    /// The folder that the session belongs to.
    pub folder: Option<PathBuf>,
    /// The number of lines that could not be read.
    pub unreadable: usize,
}

impl<'a> History<'a> {
    pub fn of(lineage: &'a Lineage) -> Self {
        let mut history = Self {
            prompts: Prompts::default(),
            work: Work::default(),
            summary: None,
            began: None,
            about: lineage.own.about(),
            folder: lineage.folder.clone(),
            unreadable: lineage.unreadable(),
        };
        lineage.entries().into_iter().for_each(|(turn, entry)| history.add(turn, entry));
        // A subagent's prompts come from Claude.
        if lineage.own.is_subagent() {
            history.prompts = Prompts::default();
        }
        history
    }

    /// `turn` is `None` in the session that this one was forked from.
    fn add(&mut self, turn: Option<usize>, entry: Entry<'a>) {
        self.began = self.began.or(entry.time);
        if let Item::Summary(summary) = entry.item
            && self.prompts.said.is_empty()
        {
            self.summary.get_or_insert(summary_in(&summary.text));
        }
        let (call, before) = (self.work.call_answered_by(entry.item), self.prompts.said.len());
        self.prompts.add(turn, entry, call, self.work.closing_reply());
        if self.prompts.said.len() > before {
            self.work.user_has_spoken();
        }
        self.work.add(turn, entry.item);
    }

    pub fn is_empty(&self) -> bool {
        self.prompts.said.is_empty()
            && self.prompts.plan.is_none()
            && self.summary.is_none()
            && self.work.is_empty()
    }

    /// The approved plan, unless the user has gone on to something else. Open to-do items from
    /// after its approval show that it is still being carried out.
    pub fn plan_in_hand(&self) -> Option<&Plan<'a>> {
        let todos = &self.work.todos;
        let is_under_way = |plan: &Plan| todos.open().next().is_some() && todos.turn > plan.turn;
        self.prompts.plan.as_ref().filter(|plan| plan.later_prompts == 0 || is_under_way(plan))
    }

    /// A path as it is named from the session's folder.
    pub fn relative<'p>(&self, path: &'p str) -> &'p str {
        self.folder.as_deref().and_then(|folder| within(folder, path)).unwrap_or(path)
    }
}

/// The rest of a path below a folder. Either may have Windows' backslashes.
pub fn within<'p>(folder: &Path, path: &'p str) -> Option<&'p str> {
    let folder = folder.to_str()?.replace('\\', "/");
    let (start, rest) = path.split_at_checked(folder.len())?;
    rest.strip_prefix(['/', '\\']).filter(|_| start.replace('\\', "/") == folder)
}
