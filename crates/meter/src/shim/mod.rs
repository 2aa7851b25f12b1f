//! The meter as the mod runs it: a question and its answer are JSON, and all that a session
//! remembers is in a [`Shim`]. `mod/meter.ts` is the other side.

mod world;

use ctxview_core::schedule::{Id, Results};
use ctxview_core::{Limit, Tokenizer, Tokens};
use ctxview_transcript::tail::Tail;
use serde::{Deserialize, Serialize};
use serde_json::{from_str, to_string};
use world::World;

use crate::band::{self, AgentFigures, Band, Figures, Surroundings};
use crate::client::payload::HookPayload;
use crate::client::results::{self, Call};
use crate::gauge::{self, Earlier, Flags, Memory, ModReading, Scene, Sighting, Snapshot, Word};
use crate::lines::prompt::{self, Prompt};
use crate::lines::results::{Means, Verdict};
use crate::prices::Prices;
use crate::row::{Facts, Glyphs};
use crate::{fingerprint, lines, models};

#[derive(Debug, Default)]
pub struct Shim {
    world: World,
    session: String,
    /// The main thread's, and each subagent's by its id. A map would add much to the WebAssembly.
    memories: Vec<(Option<String>, Memory)>,
    /// Of the main thread's last reading.
    last: Option<(Limit, Tokenizer)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BandQuestion {
    figures: Figures,
    now: u64,
    is_hidden: bool,
    branch: Option<String>,
    /// The text of the binary's record of the session, and of the user's prices.
    record: Option<String>,
    prices: Option<String>,
}

/// What only the binary can know.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    status_line: Option<Id>,
    history: Sizes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sizes {
    peak: Tokens,
    subagents: Tokens,
}

#[derive(Serialize)]
struct BandAnswer {
    #[serde(flatten)]
    band: Band,
    /// The texts to leave for the binary.
    reading: String,
    categories: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LineQuestion<'a> {
    /// One of the two, for the thread that the hook is about.
    figures: Option<Figures>,
    agent: Option<AgentFigures>,
    #[serde(borrow)]
    payload: HookPayload<'a>,
    /// For `silence`: the input of the main thread's last request.
    held: Option<Tokens>,
    is_busy: bool,
    /// How Claude calls the binary, if there is one.
    program: Option<String>,
}

impl Shim {
    pub fn answer(&mut self, topic: &str, question: &str) -> serde_json::Result<String> {
        match topic {
            "world" => {
                self.world = World::of(from_str(question)?);
                to_string(&self.world.files)
            }
            "band" => to_string(&self.band(from_str(question)?)?),
            "agent" => {
                let figures: AgentFigures = from_str(question)?;
                // Not remembered: the subagent's own requests give a newer figure than this sample.
                let memory = self.inherited();
                let reading = self.step(memory, &figures.sighting()).0.reading;
                to_string(&band::agent_meter(reading, &self.world.options, &self.world.env))
            }
            "line" => to_string(&self.line(&from_str(question)?)),
            "silence" => to_string(&self.silence(&from_str(question)?).unwrap_or(false)),
            _ => Err(serde::de::Error::custom("no such topic")),
        }
    }

    fn band(&mut self, question: BandQuestion) -> serde_json::Result<BandAnswer> {
        let BandQuestion { figures, now, is_hidden, branch, record, prices } = question;
        let mut snapshot = self.take(&figures.session.id, None, &figures.sighting());
        let record: Record = record.and_then(|text| from_str(&text).ok()).unwrap_or_default();
        snapshot.peak = snapshot.peak.max(record.history.peak);
        snapshot.subagents = record.history.subagents;

        let World { env, settings, options, pid, home, .. } = &self.world;
        let prices = prices.and_then(|text| Prices::parse(&text).ok()).unwrap_or_default();
        let folder = figures.session.cwd.as_deref().and_then(|folder| folder.to_str());
        let facts = figures.facts(now, |ms| ms.parse().ok()).at(folder, home.as_deref());
        let facts = Facts { price: prices.find(&snapshot.model), branch, ..facts };
        let around = Surroundings {
            is_hidden,
            status_line_is_ours: band::status_line_is_ours(settings, record.status_line),
            session_started: figures.started_ms(),
            glyphs: Glyphs::of(options.glyphs, env),
        };
        let band = Band::of(&snapshot, &facts, options, around);
        let reading = ModReading { pid: *pid, model: snapshot.model, reading: snapshot.reading };
        let (reading, categories) = (to_string(&reading)?, to_string(&figures.categories())?);
        Ok(BandAnswer { band, reading, categories })
    }

    fn line(&mut self, question: &LineQuestion) -> Option<String> {
        let LineQuestion { figures, agent, payload, .. } = question;
        let (session, sighting) = match (figures, agent) {
            (_, Some(agent)) => (&agent.session.id, agent.sighting()),
            (figures, None) => figures.as_ref().map(|it| (&it.session.id, it.sighting()))?,
        };
        let snapshot = self.take(session, payload.agent_id.clone(), &sighting);
        let (options, tokenizer) = (&self.world.options, models::tokenizer(&snapshot.model));
        let memory = &mut self.memories.last_mut()?.1;
        if let Some(text) = payload.prompt {
            let turn = payload.prompt_id.as_deref().filter(|_| !payload.is_notification())?;
            let (position, turn_is_running) = (sighting.replies, question.is_busy);
            let prompt = Prompt { turn, text: text.get(), position, turn_is_running };
            let is_new = prompt::starts_a_turn(prompt, memory);
            let counted = snapshot.reading.fill().filter(|_| is_new)?;
            let fill = counted.with_pending(results::prompt_adds(payload, tokenizer));
            return prompt::line(&counted, &fill, options, memory);
        }
        let policy = lines::results::policy(options, agent.is_some())?;
        let (calls, ids) = sizes(payload, tokenizer);
        let results = Results { calls: &calls, last: *ids.first()?, last_calls: &ids };
        let means =
            Means { can_wait: false, remembers: true, program: question.program.as_deref() };
        match lines::results::judge(
            &policy,
            &snapshot.reading,
            &results,
            means,
            &mut memory.schedule,
        ) {
            Verdict::Line(line) => Some(line),
            Verdict::Silence | Verdict::Wait => None,
        }
    }

    /// Saves asking the engine for its breakdown, which is slow, where no line is near.
    fn silence(&mut self, question: &LineQuestion) -> Option<bool> {
        let (limit, tokenizer) = self.last?;
        let Some(policy) = lines::results::policy(&self.world.options, false) else {
            return Some(true);
        };
        let (_, memory) = self.memories.iter_mut().find(|(agent, _)| agent.is_none())?;
        let (calls, ids) = sizes(&question.payload, tokenizer);
        let results = Results { calls: &calls, last: *ids.first()?, last_calls: &ids };
        let figures = (question.held?, limit);
        Some(lines::results::pass_in_silence(&policy, figures, &results, &mut memory.schedule))
    }

    /// Leaves that thread's memory last.
    fn take(&mut self, session: &str, agent: Option<String>, sighting: &Sighting) -> Snapshot {
        if self.session != session {
            (self.session, self.memories) = (session.to_owned(), Vec::new());
        }
        let known = self.memories.iter().position(|(id, _)| *id == agent);
        let known = known.map(|at| self.memories.swap_remove(at).1);
        let memory = known.unwrap_or_else(|| self.inherited());
        let (snapshot, memory) = self.step(memory, sighting);
        if agent.is_none() {
            self.last = Some((snapshot.reading.limit, models::tokenizer(&snapshot.model)));
        }
        self.memories.push((agent, memory));
        snapshot
    }

    /// A subagent on the main thread's model has its threshold too.
    fn inherited(&self) -> Memory {
        let mut memory = Memory::default();
        if let Some((_, main)) = self.memories.iter().find(|(id, _)| id.is_none()) {
            (memory.client.model, memory.client.learned) =
                (main.client.model.clone(), main.client.learned.clone());
            memory.client.flags = Some(Flags { model: None, moves_threshold: main.is_overruled() });
        }
        memory
    }

    fn step(&self, memory: Memory, sighting: &Sighting) -> (Snapshot, Memory) {
        let World { env, settings, .. } = &self.world;
        let (word, tail) = (Word::Sighting(sighting), &Tail::default());
        let scene = Scene {
            env,
            settings,
            is_inside: true,
            word,
            tail,
            stamp: None,
            lesson: None,
            of_mod: None,
            earlier: Earlier::default(),
        };
        gauge::step(memory, &scene)
    }
}

/// What each call adds, and the ids alone. The engine is never behind, so they are the last reply's.
fn sizes(payload: &HookPayload, tokenizer: Tokenizer) -> (Vec<(Id, Tokens)>, Vec<Id>) {
    let size = |call: &Call| Some((fingerprint(call.id?), call.adds(tokenizer)));
    let calls = Vec::from_iter(results::calls(payload).iter().filter_map(size));
    let ids = calls.iter().map(|(id, _)| *id).collect();
    (calls, ids)
}
