//! What Claude gets after a compaction: the card, and a note that the session saved before it.

use std::io;
use std::path::Path;
use std::time::SystemTime;

use ctxview_core::counted;
use ctxview_meter::text::ago;
use ctxview_transcript::conversation::{End, Entry, Item};
use ctxview_transcript::files;

use crate::carrier::{Carrier, Delivery, Session};
use crate::history::{History, Lineage, Said};
use crate::marks::CARRIED;
use crate::note_parts;
use crate::page::{
    PromptList, Section, Sections, Style, length, quotation, share, unreadable_sentence,
};
use crate::store::Notes;
use crate::summary::Summary;

#[derive(Clone, Copy)]
pub struct Compaction<'a> {
    pub session: Session<'a>,
    /// Hooks run before the summary is known.
    pub summary: Option<&'a Summary<'a>>,
    /// Whether the option `carryOver` is on.
    pub wants_card: bool,
}

/// Returns `None` if there is nothing to carry.
pub fn after_compaction(carrier: &Carrier, compaction: Compaction) -> io::Result<Option<Delivery>> {
    let id = files::session_of(compaction.session.transcript);
    let note = Notes::of(carrier.system).last_of(&id);
    if note.is_none() && !compaction.wants_card {
        return Ok(None);
    }
    let lineage = Lineage::read(carrier, compaction.session)?;
    let note = note.filter(|note| !has_compacted_since(&lineage, note.saved));
    let text = note.as_ref().map(|note| carrier.system.read_text(&note.path)).transpose()?;
    if compaction.wants_card {
        let state = text.as_deref().map(note_parts::state).unwrap_or_default();
        return Ok(write(carrier, &History::of(&lineage), compaction.summary, &state));
    }
    Ok(note.zip(text).map(|(note, text)| {
        let age = ago(carrier.system.now().duration_since(note.saved).unwrap_or_default());
        let text = carrier.for_claude(&text, &id);
        Delivery {
            context: Some(format!(
                "{CARRIED} the note that this session saved {age}, before the compaction.\n\n{text}"
            )),
            notice: format!("{CARRIED} the note saved {age}"),
        }
    }))
}

/// Looks only before the last request, because the present compaction may be recorded after it.
fn has_compacted_since(lineage: &Lineage, time: SystemTime) -> bool {
    let entries = lineage.own.conversation(End::Last).entries;
    let mut earlier =
        entries.iter().rev().skip_while(|entry| !matches!(entry.item, Item::Request(_)));
    earlier.any(|entry| matches!(entry.item, Item::Compaction(_)) && entry.is_after(time))
}

/// The card. `state` is what a saved note says on where the work stands.
pub(crate) fn write(
    carrier: &Carrier,
    history: &History,
    summary: Option<&Summary>,
    state: &str,
) -> Option<Delivery> {
    let cleaner = &carrier.cleaner();
    let sections = Sections { history, cleaner, style: Style::Fenced };
    let is_lost = |text: &str| summary.is_none_or(|summary| !summary.has_words(text));
    let is_said_lost = |said: &&Said| summary.is_none_or(|it| !it.has(said));
    let said = Vec::from_iter(history.prompts.said.iter().filter(is_said_lost));
    let heading = match summary {
        Some(_) => "## The user's own words that the summary does not quote, oldest first",
        None => "## The user's own words, oldest first",
    };
    let prompts = PromptList::new(heading.to_owned(), Style::Fenced, &said, cleaner);
    let edited = history.work.edited_files();
    let files = Vec::from_iter(
        edited.iter().map(|it| (history.relative(it), "")).filter(|it| is_lost(it.0)),
    );

    let unreadable = unreadable_sentence(history.unreadable);
    let head = format!(
        "{CARRIED} from the transcript, because a summary can lose things. This is history, and not a new request. \
         Claude has already acted on these prompts, unless it was interrupted, and may still be working on the last.\n\n"
    );
    let foot =
        Vec::from_iter(unreadable.iter().cloned().chain([carrier.access.sentence(None)])).join(" ");
    let state = sections.state(state);
    let plan = history.plan_in_hand().filter(|plan| is_lost(&plan.text));
    let by_importance = [
        prompts.section(6_000),
        plan.map_or_else(Section::none, |plan| sections.plan(2_000, plan)),
        sections.todos(800, is_lost),
        sections.files(500, "By Claude's editing tools, newest first. Changes by commands or subagents are missing:", &files),
        history
            .summary
            .filter(|_| summary.is_none())
            .map_or_else(Section::none, |it| sections.summary(1_000, it)),
    ];
    let parts = share(
        by_importance,
        carrier.room.saturating_sub(length(&head) + length(&state) + length(&foot)),
    );

    let (numbered, others) = prompts.carried();
    let [_, plan, todos, files, _] = parts.each_ref().map(|text| !text.is_empty());
    let of_all =
        if numbered < history.prompts.count { format!("{numbered} of ") } else { String::new() };
    let names = [
        (!state.is_empty(), "the saved note".to_owned()),
        (numbered > 0, format!("{of_all}your {}", counted(history.prompts.count, "prompt"))),
        (others > 0, format!("{others} more of your messages")),
        (plan, "the plan".to_owned()),
        (todos, "open to-do items".to_owned()),
        (files, "the names of changed files".to_owned()),
    ];
    let names =
        Vec::from_iter(names.into_iter().filter_map(|(is_there, name)| is_there.then_some(name)));
    let has_news = !state.is_empty()
        || plan
        || todos
        || files
        || said.iter().any(|it| !it.is_acknowledgement());
    if !has_news {
        return unreadable.map(|it| Delivery { context: None, notice: format!("ctxview: {it}") });
    }
    let remarks = [
        prompts.is_shortened().then(|| "Long prompts were shortened.".to_owned()),
        (prompts.left_out() > 0)
            .then(|| format!("There was no room for {} more.", prompts.left_out())),
        unreadable,
    ];
    let remarks = String::from_iter(remarks.into_iter().flatten().map(|it| format!(" {it}")));
    Some(Delivery {
        context: Some([head, state, parts.concat(), foot].concat()),
        notice: format!("{CARRIED} {}.{remarks}", names.join(", ")),
    })
}

/// A subagent's card has only the brief that it was started with.
pub fn for_subagent(
    carrier: &Carrier,
    transcript: &Path,
    summary: Option<&Summary>,
) -> io::Result<Option<String>> {
    let read = carrier.read(transcript)?;
    let entries = read.conversation(End::Last).entries;
    let is_opening = |entry: &&Entry| !matches!(entry.item, Item::Request(_) | Item::Compaction(_));
    let brief = entries.iter().take_while(is_opening).find_map(|entry| match entry.item {
        Item::Prompt(brief) if read.is_subagent() => Some(&brief.text),
        _ => None,
    });
    let Some(brief) = brief.filter(|it| summary.is_none_or(|summary| !summary.quotes(it))) else {
        return Ok(None);
    };
    let lead = format!(
        "{CARRIED} from the transcript: the brief that this agent was started with. The work on it has already begun."
    );
    let section =
        quotation(0, [lead, String::new()], carrier.cleaner().text(brief), Style::Fenced, None);
    Ok(Some((section.write)(carrier.room)))
}
