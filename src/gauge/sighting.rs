//! Taking in the client's own figures, from the status line's payload or from the mod.

use ctxview_core::threshold::EngineLimit;
use ctxview_core::{Content, Figure, Tokens};
use serde::{Deserialize, Serialize};

use super::memory::Seen;
use super::{Gauge, Hint, Snapshot, id_of, transcript};
use crate::host::payload::StatusPayload;
use crate::host::version::Version;

/// What the client says of its last request.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reported {
    /// In a new or cleared session, after a rewind to the start, and in old clients after a resume.
    #[default]
    Nothing,
    /// After a compaction, and from some gateways throughout.
    Zeros,
    /// Zeros, though requests have been made and none had a price.
    Unbilled,
    Usage {
        held: Tokens,
        output: Tokens,
    },
}

#[derive(Debug, Default, Clone)]
pub struct Sighting<'a> {
    pub model: Option<&'a str>,
    pub window: Option<Tokens>,
    pub version: Option<Version>,
    pub reported: Reported,
    pub used_percentage: Option<u64>,
    /// The replies that this client process has had in this session.
    pub replies: u64,
    /// Anything that changes with each prompt.
    pub turn: Option<&'a str>,
    /// From the mod, where the engine can be believed.
    pub engine_limit: Option<EngineLimit>,
    /// From the mod: the engine's estimate of a window that has had no reply.
    pub engine_estimate: Option<Tokens>,
}

impl<'a> Sighting<'a> {
    pub fn of(payload: &'a StatusPayload) -> Self {
        let context = &payload.context_window;
        let unbilled =
            payload.cost.total_api_duration_ms > 0.0 && payload.cost.total_cost_usd == Some(0.0);
        let reported = match &context.current_usage {
            None => Reported::Nothing,
            Some(usage) if usage.held().is_zero() && unbilled => Reported::Unbilled,
            Some(usage) if usage.held().is_zero() => Reported::Zeros,
            Some(usage) => Reported::Usage { held: usage.held(), output: usage.context().output },
        };
        Self {
            model: payload.model.id.as_deref(),
            window: context.context_window_size,
            version: payload.version.as_deref().and_then(Version::parse),
            reported,
            used_percentage: context
                .used_percentage
                .filter(|percent| *percent >= 0.0)
                .map(|percent| percent.round() as u64),
            replies: payload.prompt_cache.as_ref().map_or(0, |cache| cache.requests.max(1)),
            turn: payload.prompt_id.as_deref(),
            engine_limit: None,
            engine_estimate: None,
        }
    }
}

impl Gauge<'_> {
    pub fn sight(&mut self, sighting: &Sighting) -> Snapshot {
        self.memory.client.version = sighting.version.or(self.memory.client.version);
        let content = self.unchanged(sighting).unwrap_or_else(|| self.take_in(sighting));
        if let Content::Known { held: Figure::Exact(held), output } = content {
            self.memory.pace.observe(sighting.turn.map_or(held.0, id_of), held + output);
        }
        self.snapshot(content, Some(sighting))
    }

    /// The client asks again and again while nothing happens, and then the transcript is not opened.
    fn unchanged(&self, sighting: &Sighting) -> Option<Content> {
        let (seen, model) = (self.memory.client.seen.as_ref()?, self.memory.client.model.as_ref()?);
        let same = seen.reported == sighting.reported
            && seen.stamp == self.transcript.map(|transcript| transcript.stamp)
            && sighting
                .engine_estimate
                .is_none_or(|estimate| Some(estimate) == seen.engine_estimate)
            && (sighting.model, sighting.window) == (Some(&model.id), Some(model.window));
        same.then_some(seen.content)
    }

    fn take_in(&mut self, sighting: &Sighting) -> Content {
        let tail = self.tail();
        self.learn_history(&tail);
        let model = self.model_in_use(
            Hint { model: sighting.model, window: sighting.window, calls: &[] },
            &tail,
            false,
        );
        self.use_model(model, &tail);

        let after = transcript::state_id(&tail);
        let still_holds = self.memory.client.seen.as_ref().filter(|seen| seen.after == after);
        let has_usage = matches!(sighting.reported, Reported::Usage { .. });
        let engine_estimate = sighting
            .engine_estimate
            .or(still_holds.and_then(|seen| seen.engine_estimate))
            .filter(|_| !has_usage);
        let content = self.reported_content(sighting, engine_estimate, &tail);
        self.check_window(content, &tail);

        let stamp = self.transcript.map(|transcript| transcript.stamp);
        self.memory.client.has_reported |= has_usage;
        self.memory.client.seen =
            Some(Seen { reported: sighting.reported, content, stamp, after, engine_estimate });
        content
    }
}
