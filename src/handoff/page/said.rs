//! The user's words as a section: all of them whole if there is room, else with the longest
//! abridged, else with a stretch from the middle left out.

use ctxview_core::counted;

use super::fit::{Section, abridged, largest, length};
use super::{Cleaner, Setting, code};
use crate::handoff::facts::{Cue, Said};

/// A request is not abridged to less than this. Others give way first.
const LEAST: usize = 240;
/// More than this many could not fit, however short.
const MOST: usize = 800;
/// The first requests tend to set the rules for all that follows.
const OPENING: usize = 3;
const LONGEST_CUE: usize = 320;

struct Request {
    turn: Option<usize>,
    place: String,
    /// What it answers, as the rest of its label.
    cue: String,
    /// Whether the words mean nothing without that.
    needs_cue: bool,
    text: String,
}

pub struct Words {
    heading: String,
    setting: Setting,
    requests: Vec<Request>,
    /// How many are not even in `requests`. They came after the opening.
    beyond: usize,
}

/// How much of the words a text has.
#[derive(Debug, Clone, Copy)]
struct Extent {
    count: usize,
    characters: usize,
    has_cues: bool,
}

impl Words {
    pub fn new(heading: &str, setting: Setting, said: &[&Said], cleaner: &Cleaner) -> Self {
        let beyond = said.len().saturating_sub(MOST);
        let (opening, rest) = said.split_at(OPENING.min(said.len()));
        let requests =
            opening.iter().chain(&rest[beyond..]).map(|it| Request::of(it, cleaner)).collect();
        Self { heading: heading.to_owned(), setting, requests, beyond }
    }

    pub fn section(self, floor: usize) -> Section<'static> {
        if self.requests.is_empty() {
            return Section::none();
        }
        let write = move |room| self.extent(room).map(|it| self.text(it)).unwrap_or_default();
        Section { floor, write: Box::new(write) }
    }

    fn extent(&self, room: usize) -> Option<Extent> {
        let all = Extent { count: self.requests.len(), characters: room, has_cues: true };
        if length(&self.text(all)) <= room {
            return Some(all);
        }
        // The card is for the user's words alone, and its reader has a summary of Claude's.
        let all = Extent { has_cues: self.setting == Setting::Quoted, ..all };
        let least = Extent { characters: LEAST, ..all };
        let count = largest(all.count, room, |count| self.text(Extent { count, ..least }))?;
        let characters =
            largest(room, room, |characters| self.text(Extent { count, characters, ..all }))?;
        Some(Extent { count, characters, ..all })
    }

    fn text(&self, extent: Extent) -> String {
        let opening = OPENING.min(extent.count / 4);
        let gap = opening..opening + self.requests.len() - extent.count;
        let shown = |at: usize| {
            // The last one is most likely what is being worked on.
            let is_last = at + 1 == self.requests.len();
            let characters = extent.characters * if is_last { 4 } else { 1 };
            self.requests[at].text(self.setting, characters, extent.has_cues)
        };
        let missing = gap.len() + self.beyond;
        let word_of_gap = (missing > 0).then(|| {
            let next = self.requests.get(gap.end).and_then(|request| request.turn);
            let before = next.map(|turn| format!(", before turn {turn}")).unwrap_or_default();
            format!("[… {} left out{before} …]", counted(missing, "request"))
        });
        let parts = (0..gap.start)
            .map(shown)
            .chain(word_of_gap)
            .chain((gap.end..self.requests.len()).map(shown));
        let body = Vec::from_iter(parts).join("\n\n");
        match self.setting {
            Setting::Quoted => format!("{}\n\n{body}", self.heading),
            Setting::Fenced => format!("{}\n\n{}", self.heading, self.setting.apply(&body)),
        }
    }
}

impl Request {
    fn of(said: &Said, cleaner: &Cleaner) -> Self {
        let cue = match &said.prompted_by {
            None => String::new(),
            Some(Cue::Refusal(call)) => format!(", refusing {}", code(&cleaner.line(call, 80))),
            Some(Cue::Reply(asked) | Cue::Form(asked)) => {
                format!(", to Claude's \"{}\"", abridged(&cleaner.line(asked, 4_000), LONGEST_CUE))
            }
        };
        let place = said.turn.map_or("Earlier session".to_owned(), |turn| format!("Turn {turn}"));
        let needs_cue = !matches!(said.prompted_by, Some(Cue::Reply(_)));
        let place = if said.has_media { place + ", with an image" } else { place };
        Self { turn: said.turn, place, cue, needs_cue, text: cleaner.text(&said.text) }
    }

    fn text(&self, setting: Setting, characters: usize, has_cue: bool) -> String {
        let (place, text) = (&self.place, abridged(&self.text, characters));
        let cue = if has_cue || self.needs_cue { self.cue.as_str() } else { "" };
        match setting {
            Setting::Quoted => format!("{place}{cue}:\n{}", setting.apply(&text)),
            Setting::Fenced => format!("[{place}{cue}] {text}"),
        }
    }
}
