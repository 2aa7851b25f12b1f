//! The user's own words, wherever the client has put them, and the plan that they approved.

use ctxview_transcript::PLAN_PROMPT;
use ctxview_transcript::conversation::{Call, Item, Outcome, Source};

use super::Reply;
use crate::handoff::page::reread;
use crate::handoff::{ARRIVAL, GO_ON, REQUEST};

/// The tools whose results speak for the user.
pub const TOOLS: [&str; 2] = ["AskUserQuestion", "ExitPlanMode"];

/// A request shorter than this may mean nothing without what it answers.
const SHORT: usize = 80;

const GREETINGS: [&str; 12] = [
    "hi",
    "hello",
    "hey",
    "yo",
    "good",
    "morning",
    "afternoon",
    "evening",
    "there",
    "claude",
    "again",
    "thanks",
];

/// What the client adds to a plan with which it opens a session.
const PLAN_FEEDBACK: &str = "\nUser feedback on this plan: ";
const PLAN_SOURCE: &str = "\nIf you need specific details from before exiting plan mode";

#[derive(Debug, Default, Clone)]
pub struct Said {
    /// `None` for words from the session that handed off to this one.
    pub turn: Option<usize>,
    pub text: String,
    pub prompted_by: Option<Cue>,
    pub has_media: bool,
    /// Whether Claude made a call before the user spoke again.
    led_to_work: bool,
}

/// What some words of the user's were said in answer to.
#[derive(Debug, Clone)]
pub enum Cue {
    /// The end of a reply.
    Reply(String),
    /// A question that Claude put as a form.
    Form(String),
    /// A call that the user refused: its tool and its subject.
    Refusal(String),
}

#[derive(Debug, Clone)]
pub struct Plan {
    /// `None` for the plan of the session that handed off to this one.
    pub turn: Option<usize>,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Requests {
    said: Vec<Said>,
    plan: Option<Plan>,
    /// How many of `said` came before the first plan.
    before_plan: Option<usize>,
    /// The task that a note or `/goal` stated.
    task: Option<usize>,
    /// A slash command, which is a request if Claude answers it.
    command: Option<Said>,
}

impl Requests {
    pub fn count(&self) -> usize {
        self.said.len()
    }

    /// `closing` is the reply with which Claude last stopped, if it did.
    pub fn add(&mut self, turn: usize, item: &Item, closing: Option<&Reply>) {
        match item {
            Item::Prompt(prompt) => {
                self.command = None;
                let text = self.without_the_clients(turn, prompt.text.trim());
                let is_new =
                    |reply: &&Reply| self.said.last().is_none_or(|it| it.turn < Some(reply.turn));
                let asked = closing.filter(is_new).and_then(|reply| question(&reply.text, text));
                let prompted_by = asked.map(|asked| Cue::Reply(asked.to_owned()));
                self.push(Said { prompted_by, has_media: prompt.media > 0, ..said(turn, text) });
            }
            Item::Command(command) => self.command = Some(said(turn, &command.text)),
            // Output means that the client has answered it. These two then go on to Claude.
            Item::Injected(Source::CommandOutput, output) => {
                let goes_on = |command: &Said| {
                    command.text.starts_with("/plan ") || output.text.contains("Goal set: ")
                };
                self.command = self.command.take().filter(goes_on);
            }
            Item::Request(_) | Item::Reply(_) | Item::Call(_) => {
                if let Some(command) = self.command.take() {
                    if command.text.starts_with("/goal ") {
                        self.task = Some(self.said.len());
                    }
                    self.said.push(command);
                }
                if let (Item::Call(_), Some(last)) = (item, self.said.last_mut()) {
                    last.led_to_work = true;
                }
            }
            Item::Injected(Source::Hook(_), note) if note.text.contains(ARRIVAL) => {
                self.inherit(&note.text)
            }
            _ => {}
        }
    }

    pub fn add_result(&mut self, turn: usize, call: &Call, outcome: &Outcome) {
        let output = outcome.text.text.as_str();
        match call.name.as_str() {
            _ if outcome.is_error => {
                let refused = format!("{} {}", call.name, super::subject(call));
                let prompted_by = Some(Cue::Refusal(refused.trim().to_owned()));
                self.push(Said {
                    prompted_by,
                    ..said(turn, instruction(output).unwrap_or_default())
                });
            }
            "ExitPlanMode" => {
                // The result has the plan as the user left it, if they edited it.
                let approved =
                    output.split_once("## Approved Plan").and_then(|it| it.1.split_once('\n'));
                let plan = approved.map(|(_, plan)| plan).or(call.input["plan"].as_str());
                self.approve(Some(turn), plan.unwrap_or_default());
            }
            "AskUserQuestion" => {
                let all = call.input["questions"].as_array().into_iter().flatten();
                let questions: Vec<_> = all.filter_map(|it| it["question"].as_str()).collect();
                for question in &questions {
                    let text = answer(output, question, &questions).unwrap_or_default();
                    let prompted_by = Some(Cue::Form((*question).to_owned()));
                    self.push(Said { prompted_by, ..said(turn, text) });
                }
            }
            _ => {}
        }
    }

    /// All that was said, the task's index in it, and the plan.
    pub fn finish(self) -> (Vec<Said>, Option<usize>, Option<Plan>) {
        // A session that opens with a plan has no other task.
        let opening = &self.said[..self.before_plan.unwrap_or(self.said.len())];
        let first = || (!opening.is_empty() && self.plan.is_none()).then_some(0);
        let task = self.task.or_else(|| opening.iter().position(Said::is_a_task)).or_else(first);
        (self.said, task, self.plan)
    }

    fn push(&mut self, said: Said) {
        // A prompt that was interrupted is often sent again. A second `commit` is another request.
        let is_again =
            |last: &Said| last.text == said.text && (!last.led_to_work || last.text.len() >= SHORT);
        let is_repeat = said.prompted_by.is_none() && self.said.last().is_some_and(is_again);
        if (!said.text.is_empty() || said.has_media) && !is_repeat {
            self.said.push(said);
        }
    }

    fn approve(&mut self, turn: Option<usize>, plan: &str) {
        if !plan.trim().is_empty() {
            self.plan = Some(Plan { turn, text: plan.trim().to_owned() });
            self.before_plan.get_or_insert(self.said.len());
        }
    }

    /// What the user added to a prompt that the client or ctxview wrote for them, or all of theirs.
    fn without_the_clients<'a>(&mut self, turn: usize, prompt: &'a str) -> &'a str {
        if [REQUEST, GO_ON].iter().any(|ours| prompt.starts_with(ours)) {
            return prompt.split_once("\n\n").unwrap_or_default().1.trim();
        }
        let Some(rest) = prompt.strip_prefix(PLAN_PROMPT) else { return prompt };
        let (rest, feedback) = rest.split_once(PLAN_FEEDBACK).unwrap_or((rest, ""));
        let own = |text: &'a str| text.split(PLAN_SOURCE).next().unwrap_or(text).trim();
        self.approve(Some(turn), own(rest));
        own(feedback)
    }

    /// The note that the session began with still says what the work is for.
    fn inherit(&mut self, note: &str) {
        let earlier = |text: String| Said { text, ..Said::default() };
        if let Some(task) = reread::task(note) {
            self.task = Some(self.said.len());
            self.said.push(earlier(task));
        }
        self.approve(None, &reread::plan(note).unwrap_or_default());
        let stands_alone =
            |text: &String| text.split_whitespace().nth(2).is_some() || text.len() > 20;
        self.said.extend(reread::requests(note).into_iter().filter(stands_alone).map(earlier));
    }
}

impl Said {
    pub fn is_a_task(&self) -> bool {
        let lower = self.text.to_lowercase();
        let words = || lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_greeting = words().all(|word| GREETINGS.contains(&word));
        let is_slight = words().count() < 3 && self.text.len() < 20 && !self.led_to_work;
        !is_greeting && !is_slight
    }
}

/// The id of the session in which the plan was made that this prompt of the client's has.
pub fn planned_in(prompt: &str) -> Option<&str> {
    let (_, source) = prompt.strip_prefix(PLAN_PROMPT)?.rsplit_once(PLAN_SOURCE)?;
    source.split_once(".jsonl")?.0.rsplit(['/', '\\']).next()
}

fn said(turn: usize, text: &str) -> Said {
    Said { turn: Some(turn), text: text.to_owned(), ..Said::default() }
}

/// The end of a reply that a short request answers: from its last question on, or where that only
/// asks for a choice, from the choices on.
fn question<'a>(reply: &'a str, request: &str) -> Option<&'a str> {
    let end =
        reply.rfind(['?', '？']).filter(|end| request.len() < SHORT && reply.len() - end < 600)?;
    let paragraph = |end: usize| reply[..end].trim_end().rfind("\n\n").map_or(0, |at| at + 2);
    let start = paragraph(end);
    Some(&reply[if reply.len() - start < 50 { paragraph(start) } else { start }..])
}

/// What the user typed as they refused a call.
fn instruction(output: &str) -> Option<&str> {
    let (client, theirs) = output.split_once("the user said:\n")?;
    // Leaving a form to talk it over is told in the client's words, in the same place.
    let is_theirs = !theirs.starts_with("The user wants to clarify these questions");
    (super::is_refusal(client) && is_theirs).then(|| theirs.trim())
}

/// The answer in `"question"="answer", "next question"="…". You can now…`. Nothing in it is escaped.
fn answer<'a>(output: &'a str, question: &str, all: &[&str]) -> Option<&'a str> {
    let opening = |question: &str| format!("\"{question}\"=\"");
    let (_, rest) = output.split_once(&opening(question))?;
    let next = all.iter().filter_map(|question| rest.find(&opening(question))).min();
    let own = &rest[..next.unwrap_or(rest.len())];
    Some(own.rsplit_once('"').map_or(own, |(answer, _)| answer))
}
