//! What the work needs in order to go on, picked out of a session's conversation.

mod checks;
mod failures;
mod gist;
mod passes;
mod requests;
mod todos;

use std::path::Path;

use checks::Purpose;
use ctxview_meter::client::commands;
use ctxview_meter::client::results::{EDITORS, is_refusal};
use ctxview_transcript::conversation::{Call, Entry, Item, Outcome, Source};
pub use failures::Failure;
use failures::Failures;
pub use gist::{read, subject};
pub use passes::Pass;
use passes::Run;
use requests::Requests;
pub use requests::{Cue, Plan, Said, planned_in};
use rustc_hash::FxHashMap;
pub use todos::Todo;
use todos::Todos;

pub const SHELLS: [&str; 2] = ["Bash", "PowerShell"];

/// A reply shorter than this tells little of the work, such as word that a commit was made.
const BRIEF: usize = 500;
const MOST_REMARKS: usize = 12;

/// Each list has its newest item last.
#[derive(Debug, Default)]
pub struct Facts {
    /// The user's own words, in order.
    pub said: Vec<Said>,
    /// The index in `said` of the request that set the work going.
    pub task: Option<usize>,
    pub plan: Option<Plan>,
    pub reply: Option<Reply>,
    /// The last reply of some length that Claude stopped with, if it is recent and `reply` is brief.
    pub earlier_reply: Option<Reply>,
    /// While work is under way, the last of what Claude said between the last request and `reply`.
    pub remarks: Vec<Reply>,
    /// The calls since `reply`.
    pub steps: Vec<Step>,
    pub todos: Vec<Todo>,
    pub failures: Vec<Failure>,
    pub passes: Vec<Pass>,
    /// As `hash subject`.
    pub commits: Vec<String>,
    pub files: Vec<String>,
    /// How many of `files`, the last, were edited after the last of `commits`.
    pub uncommitted: usize,
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub turn: usize,
    pub text: String,
}

#[derive(Debug)]
pub struct Step {
    pub tool: String,
    pub subject: String,
    /// How it ended, unless that was well.
    pub trouble: Option<&'static str>,
}

#[derive(Default)]
struct Gatherer<'a> {
    facts: Facts,
    requests: Requests,
    todos: Todos,
    failures: Failures,
    runs: Vec<Run<'a>>,
    /// Each open call, with its index in `steps` for as long as it is there.
    calls: FxHashMap<&'a str, (&'a Call, usize)>,
    steps_gone: usize,
    /// Each file with the number of its last edit.
    files: FxHashMap<&'a str, usize>,
    edits: usize,
    edits_committed: usize,
    reply_before: Option<Reply>,
    /// The turn of the user's last words.
    asked_in: usize,
    /// Whether what Claude says now is only about saving a note.
    is_saving: bool,
}

impl Facts {
    /// Of entries with their turns, from [`read`]. Files are named from `folder`.
    pub fn of<'a>(
        entries: impl Iterator<Item = (usize, &'a Entry)>,
        folder: Option<&Path>,
    ) -> Self {
        let mut gatherer = Gatherer::default();
        entries.for_each(|(turn, entry)| gatherer.add(turn, &entry.item));
        gatherer.finish(folder)
    }

    pub fn is_empty(&self) -> bool {
        self.said.is_empty()
            && self.plan.is_none()
            && self.reply.is_none()
            && self.todos.is_empty()
            && self.failures.is_empty()
            && self.files.is_empty()
    }
}

/// Whether a call is Claude's use of `ctxview <subcommand>`.
pub fn runs(tool: &str, command: &str, subcommand: &str) -> bool {
    SHELLS.contains(&tool)
        && command.contains(subcommand)
        && commands::mention(command, subcommand).is_some()
}

pub fn saves_a_note(call: &Call) -> bool {
    let command = subject(call);
    command.contains("--save") && runs(&call.name, command, "handoff")
}

impl<'a> Gatherer<'a> {
    fn add(&mut self, turn: usize, item: &'a Item) {
        let before = self.requests.count();
        let closing = self.facts.reply.as_ref().filter(|_| self.facts.steps.is_empty());
        self.requests.add(turn, item, closing);
        if self.requests.count() > before {
            (self.is_saving, self.asked_in) = (false, turn);
            if let Some(reply) = closing.filter(|reply| reply.text.len() >= BRIEF) {
                self.facts.earlier_reply = Some(reply.clone());
            }
        }
        match item {
            Item::Prompt(prompt) if prompt.text.starts_with(super::REQUEST) => {
                self.is_saving = true
            }
            Item::Request(_) => self.failures.count_request(),
            Item::Reply(reply) if !self.is_saving => self.add_reply(turn, reply.text.trim()),
            Item::Call(call) if saves_a_note(call) => self.begin_saving(turn),
            Item::Call(call) => self.add_call(call),
            Item::Result(outcome) => self.add_result(turn, outcome),
            Item::Injected(Source::Notification, _) => self.is_saving = false,
            _ => {}
        }
    }

    fn add_reply(&mut self, turn: usize, text: &str) {
        match &mut self.facts.reply {
            _ if text.is_empty() => return,
            Some(reply) if reply.turn == turn => reply.text.extend(["\n\n", text]),
            last => {
                self.reply_before = last.replace(Reply { turn, text: text.to_owned() });
                self.facts.remarks.extend(self.reply_before.clone());
                if self.facts.remarks.len() > MOST_REMARKS {
                    self.facts.remarks.remove(0);
                }
            }
        }
        self.steps_gone += self.facts.steps.len();
        self.facts.steps.clear();
    }

    fn begin_saving(&mut self, turn: usize) {
        self.is_saving = true;
        let announces = |reply: &Reply| reply.turn == turn && reply.text.len() < BRIEF;
        if self.facts.reply.as_ref().is_some_and(announces) {
            self.facts.reply = self.reply_before.take();
        }
    }

    fn add_call(&mut self, call: &'a Call) {
        let (tool, subject) = (call.name.clone(), subject(call).to_owned());
        self.calls.insert(&call.id, (call, self.steps_gone + self.facts.steps.len()));
        self.facts.steps.push(Step { tool, subject, trouble: Some("no result") });
        self.is_saving &= !EDITORS.contains(&call.name.as_str());
    }

    fn add_result(&mut self, turn: usize, outcome: &Outcome) {
        let Some((call, step)) = self.calls.remove(outcome.call_id.as_str()) else { return };
        let (tool, output) = (call.name.as_str(), outcome.text.text.as_str());
        let has_run = !(outcome.is_error && was_stopped(output));
        let is_running = SHELLS.contains(&tool)
            && !outcome.is_error
            && (call.input["run_in_background"] == true || is_still_running(output));
        let step = step.checked_sub(self.steps_gone).and_then(|at| self.facts.steps.get_mut(at));
        if let Some(step) = step {
            step.trouble = match outcome.is_error {
                true if has_run || was_faulty(output) => Some("failed"),
                true => Some("stopped"),
                false => is_running.then_some("in the background"),
            };
        }
        self.requests.add_result(turn, call, outcome);
        if SHELLS.contains(&tool) && has_run && !is_running {
            self.add_run(turn, subject(call), outcome);
        } else if EDITORS.contains(&tool) && !outcome.is_error {
            self.edits += 1;
            self.files.insert(subject(call), self.edits);
            self.failures.count_edit();
        } else if !outcome.is_error {
            self.todos.add(call, output);
        }
    }

    fn add_run(&mut self, turn: usize, command: &'a str, outcome: &Outcome) {
        let (output, commits) = (outcome.text.text.as_str(), self.facts.commits.len());
        self.facts.commits.extend(output.lines().filter_map(gist::commit_in));
        let printed = self.facts.commits.len() - commits;
        // With `-q`, or through a wrapper, git prints no hash.
        let commits_quietly = || {
            let commits = || Purpose::of(command).actions.iter().any(|it| it == "git commit");
            !outcome.is_error && command.contains("commit") && commits()
        };
        if printed > 0 || commits_quietly() {
            self.edits_committed = self.edits;
        }
        // Only lines that tell of a commit or a failure have been kept.
        let is_clean = !outcome.is_error && output.lines().count() == printed;
        self.runs.push(Run { turn, command, is_clean, edits: self.edits });
        self.failures.add(turn, command, outcome);
    }

    fn finish(self, folder: Option<&Path>) -> Facts {
        let mut facts = self.facts;
        let is_plan = |path: &str| path.replace('\\', "/").contains("/.claude/plans/");
        let mut files = Vec::from_iter(self.files);
        files.retain(|(path, _)| !path.is_empty() && !is_plan(path));
        files.sort_unstable_by_key(|(_, edit)| *edit);
        let is_uncommitted =
            |(_, edit): &&(&str, usize)| !facts.commits.is_empty() && *edit > self.edits_committed;
        facts.uncommitted = files.iter().filter(is_uncommitted).count();
        let short = |path: &str| {
            let within = folder.and_then(|folder| Path::new(path).strip_prefix(folder).ok());
            within.and_then(Path::to_str).unwrap_or(path).to_owned()
        };
        facts.files = files.into_iter().map(|(path, _)| short(path)).collect();
        facts.steps.iter_mut().for_each(|step| step.subject = short(&step.subject));
        let under_way = facts.reply.as_ref().filter(|_| !facts.steps.is_empty());
        let since_asked = self.asked_in + 1..under_way.map_or(0, |reply| reply.turn);
        facts.remarks.retain(|remark| since_asked.contains(&remark.turn));
        let is_brief = facts.reply.as_ref().is_some_and(|reply| reply.text.len() < BRIEF);
        (facts.said, facts.task, facts.plan) = self.requests.finish();
        let requests_since =
            |reply: &Reply| facts.said.iter().filter(|it| it.turn > Some(reply.turn)).count();
        facts.earlier_reply.take_if(|reply| !is_brief || requests_since(reply) > 3);
        facts.passes = passes::last(&self.runs, self.edits);
        Facts { todos: self.todos.open(), failures: self.failures.standing(), ..facts }
    }
}

/// Whether an error is the client's word that a call was refused, cancelled or cut short.
fn was_stopped(output: &str) -> bool {
    is_refusal(output)
        || ["<tool_use_error>", "[Tool call "].iter().any(|it| output.starts_with(it))
}

/// Whether the client turned a call down for a fault of its own, such as text that is not there.
fn was_faulty(output: &str) -> bool {
    let reason = output.strip_prefix("<tool_use_error>");
    reason.is_some_and(|reason| !["Sibling ", "Cancelled"].iter().any(|it| reason.starts_with(it)))
}

/// Whether a result is the client's word that a command goes on in the background.
fn is_still_running(output: &str) -> bool {
    [
        "Command running in background",
        "Command was manually backgrounded",
        "Command did not complete within",
    ]
    .iter()
    .any(|it| output.starts_with(it))
}
