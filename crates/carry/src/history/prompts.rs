//! Collects the user's own words, and the plan that they approved.

use std::borrow::Cow;

use ctxview_digest::text::among;
use ctxview_transcript::author::plan_in;
use ctxview_transcript::conversation::{Call, Entry, Item, Outcome};

use crate::{marks, note_parts};

/// A prompt shorter than this may mean nothing without the question before it.
const SHORT: usize = 80;

/// A prompt made only of these words greets, thanks or agrees, and asks for nothing new.
const ACKNOWLEDGEMENTS: &str = "hi hello hey yo good morning afternoon evening there claude again thanks \
    thank you ok okay k y yes yeah yep sure great cool nice perfect lgtm sounds looks please go ahead \
    on with that do it continue proceed keep going";

#[derive(Debug, Clone)]
pub struct Said<'a> {
    pub place: Place,
    pub text: Cow<'a, str>,
    pub cue: Option<Cue<'a>>,
    pub has_media: bool,
    /// Where this session's transcript has it.
    pub turn: Option<usize>,
    pub uuid: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// The user's nth prompt, counted from 1.
    Prompt(usize),
    /// An answer or a refusal, after this many prompts.
    After(usize),
    /// In the note that the session began with.
    EarlierSession,
    /// In the command that saves this note.
    Handoff,
}

/// What came just before the user's words.
#[derive(Debug, Clone)]
pub enum Cue<'a> {
    /// The end of a reply that asks something.
    Question(&'a str),
    Form(&'a str),
    Refusal(&'a Call),
    /// The cue in the words of the note that the session began with.
    Inherited(&'a str),
}

#[derive(Debug, Clone)]
pub struct Plan<'a> {
    /// `None` for an earlier session's.
    pub turn: Option<usize>,
    pub text: Cow<'a, str>,
    /// How many times the user has since asked for something after Claude had stopped.
    pub later_prompts: usize,
}

#[derive(Debug, Default)]
pub struct Prompts<'a> {
    pub said: Vec<Said<'a>>,
    pub plan: Option<Plan<'a>>,
    /// The number of prompts so far.
    pub count: usize,
    /// How many of `said` came before the first plan.
    before_plan: Option<usize>,
    /// The index of the task that a note or `/goal` stated.
    stated_task: Option<usize>,
}

impl<'a> Said<'a> {
    pub fn new(place: Place, text: impl Into<Cow<'a, str>>) -> Self {
        Self { place, text: text.into(), cue: None, has_media: false, turn: None, uuid: "" }
    }

    pub fn is_acknowledgement(&self) -> bool {
        let mut words = self.text.split([' ', '\n', ',', '.', '!']).filter(|word| !word.is_empty());
        let is_chosen = matches!(self.cue, Some(Cue::Form(_)));
        !self.has_media && !is_chosen && words.all(|word| among(ACKNOWLEDGEMENTS, word))
    }
}

impl<'a> Prompts<'a> {
    /// `call` is the one that a result answers, and `closing` the reply with which Claude has
    /// stopped.
    pub fn add(
        &mut self,
        turn: Option<usize>,
        entry: Entry<'a>,
        call: Option<&'a Call>,
        closing: Option<&'a str>,
    ) {
        let said = |place, text: &'a str| Said { turn, uuid: entry.uuid, ..Said::new(place, text) };
        let (text, has_media) = match (entry.item, call) {
            (Item::Prompt(prompt), _) => (prompt.text.trim(), prompt.media > 0),
            (Item::Command(command), _) if command.is_for_claude => (&*command.line, false),
            (Item::Plan(plan), _) => return self.approve(turn, plan_in(&plan.text).into()),
            (Item::Result(outcome), Some(call)) => {
                for answer in &outcome.answers {
                    let cue =
                        Some(answer.question.as_deref().map_or(Cue::Refusal(call), Cue::Form));
                    self.said.push(Said { cue, ..said(Place::After(self.count), &answer.text) });
                }
                return self.approve(turn, approved(call, outcome).unwrap_or_default());
            }
            (item, _) => {
                return marks::given(item, marks::CURRENT_NOTE)
                    .into_iter()
                    .for_each(|it| self.inherit(it));
            }
        };
        self.count += 1;
        // A bare number or "yes" is an answer even if no question can be found.
        let is_answer = text.parse::<u8>().is_ok() || among("yes y no n proceed", text);
        let cue = closing
            .filter(|_| text.len() < SHORT && !text.starts_with('/'))
            .and_then(|reply| question(reply).or_else(|| is_answer.then(|| ending(reply))))
            .map(Cue::Question);
        let prompt = Said { cue, has_media, ..said(Place::Prompt(self.count), text) };
        if let Some(plan) =
            self.plan.as_mut().filter(|_| closing.is_some() && !prompt.is_acknowledgement())
        {
            plan.later_prompts += 1;
        }
        if text.starts_with("/goal ") {
            self.stated_task = Some(self.said.len());
        }
        self.said.push(prompt);
    }

    /// The index of the words that set the work going. A session that opens with a plan has none,
    /// and neither does one whose first prompts are not at hand.
    pub fn task(&self, has_first_prompts: bool) -> Option<usize> {
        let opening = &self.said[..self.before_plan.unwrap_or(self.said.len())];
        let is_request =
            |it: &Said| matches!(it.place, Place::Prompt(_)) && !it.is_acknowledgement();
        self.stated_task
            .or_else(|| opening.iter().position(is_request).filter(|_| has_first_prompts))
    }

    fn approve(&mut self, turn: Option<usize>, text: Cow<'a, str>) {
        if !text.trim().is_empty() {
            self.plan = Some(Plan { turn, text, later_prompts: 0 });
            self.before_plan.get_or_insert(self.said.len());
        }
    }

    /// The note that the session began with still says what the work is for.
    fn inherit(&mut self, note: &'a str) {
        if let Some(task) = note_parts::task(note) {
            self.stated_task = Some(self.said.len());
            self.said.push(Said::new(Place::EarlierSession, task));
        }
        self.approve(None, note_parts::plan(note).unwrap_or_default().into());
        for note_parts::Quotation { label, text } in note_parts::requests(note) {
            let cue = label.split_once(", ").map(|(_, cue)| Cue::Inherited(cue));
            self.said.push(Said { cue, ..Said::new(Place::EarlierSession, text) });
        }
    }
}

fn approved<'a>(call: &'a Call, outcome: &'a Outcome) -> Option<Cow<'a, str>> {
    (call.name == "ExitPlanMode" && !outcome.is_error).then_some(())?;
    // The result has the plan as the user left it, if they edited it.
    let edited =
        outcome.text.text.split_once("## Approved Plan").and_then(|it| it.1.split_once('\n'));
    edited.map(|(_, plan)| plan.trim().into()).or_else(|| call.argument("plan"))
}

/// The last three paragraphs of a reply.
fn ending(reply: &str) -> &str {
    reply.rmatch_indices("\n\n").nth(2).map_or(reply, |(at, _)| &reply[at..])
}

/// The end of a reply, from the paragraph where its closing questions begin. A short question, such
/// as "Which one?", comes with the paragraph before it.
fn question(reply: &str) -> Option<&str> {
    let is_in_code = |at: usize| reply[..at].matches('`').count() % 2 == 1;
    let ends_a_sentence = |&(at, mark): &(usize, &str)| {
        let next = reply[at + mark.len()..].chars().next();
        (mark != "?" || next.is_none_or(|c| c.is_whitespace() || "*_)\"".contains(c)))
            && !is_in_code(at)
    };
    let marks = reply.rmatch_indices(['?', '？']).take_while(|(at, _)| reply.len() - at < 600);
    let (end, _) = marks.filter(ends_a_sentence).last()?;
    let paragraph = |end: usize| reply[..end].trim_end().rfind("\n\n").map_or(0, |at| at + 2);
    let start = paragraph(end);
    Some(&reply[if reply.len() - start < 50 { paragraph(start) } else { start }..])
}
