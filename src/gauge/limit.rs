//! The threshold in force: the engine's, or the rules' as far as the client's percentages bear them out.

use std::path::PathBuf;

use ctxview_core::threshold::{Fallback, Rules};
use ctxview_core::{Bounds, Content, Limit, Source};
use serde::{Deserialize, Serialize};

use super::memory::{Learned, Memory, ModelInUse};
use super::{Gauge, Reported, Session, Sighting};
use crate::host::version::Version;
use crate::platform::liveness;
use crate::state::{self, Durability, StateDir};

/// A window that was inferred, kept for the next session of the same process: a flag outlives `/clear`.
#[derive(Debug, Serialize, Deserialize)]
struct Inference {
    /// Tells the process from a later one with the same id.
    started: Option<String>,
    model: ModelInUse,
    expected: Option<Limit>,
    bounds: Option<Bounds>,
}

impl Gauge<'_> {
    pub(super) fn limit(&mut self, content: Content, sighting: Option<&Sighting>) -> Limit {
        let model = self.model();
        if let Some(limit) =
            self.memory.limit.filter(|limit| !self.is_inside && limit.window == self.window(&model))
        {
            return limit;
        }
        let mut rules = self.setup().rules(&model.id, self.window(&model));
        rules.opening = self.opening_for(&rules, content);
        let expected = rules.limit();

        let learned = &mut self.memory.client.learned;
        let bounds_before = learned.bounds;
        if learned.expected.is_some_and(|before| before != expected) {
            // Settings that were edited by hand do not reach the client, and only it can say which holds.
            let is_vouched_for = learned.bounds.is_some() || learned.engine.is_some();
            if let Some(last) = self.memory.limit.filter(|_| sighting.is_none() && is_vouched_for)
                && (expected.source != Source::Default
                    || last.threshold.tokens() < expected.threshold.tokens())
            {
                let nearer = std::cmp::min_by_key(last, expected, |limit| limit.threshold.tokens());
                return Limit { threshold: nearer.threshold.doubted(), ..nearer };
            }
            (learned.bounds, learned.engine) = (None, None);
        }
        learned.expected = Some(expected);
        if let Some(reading) = sighting.and_then(|sighting| bounds_of(sighting, &rules)) {
            learned.bounds =
                Some(learned.bounds.map_or(reading, |bounds| bounds.narrowed(reading)));
        }
        learned.engine = sighting.and_then(|sighting| sighting.engine_limit).or(learned.engine);

        let checked = learned.bounds.map_or(expected, |bounds| bounds.check(&rules));
        let limit = learned.engine.map_or(checked, |engine| rules.of_engine(engine));
        let bounds_moved = learned.bounds != bounds_before;
        let before = self.memory.limit.replace(limit);
        if bounds_moved
            && [Some(limit), before].iter().flatten().any(|limit| limit.source == Source::Inferred)
        {
            self.keep_inference(model);
        }
        limit
    }

    /// For a model that is new to this record: what its parent, or the session before `/clear`, found out.
    pub(super) fn inherit_learning(&mut self, model: &ModelInUse) {
        let of_parent = || {
            let parent: Memory =
                state::peek(&Session { agent: None, ..self.session }.record(self.env)?)?;
            (parent.client.model.as_ref() == Some(model)).then_some(parent.client.learned)
        };
        let of_process = || {
            let kept: Inference =
                serde_json::from_slice(&std::fs::read(self.inference_file()?).ok()?).ok()?;
            let applies =
                kept.model == *model && kept.started == liveness::started(self.memory.client.pid?);
            applies.then(|| Learned {
                expected: kept.expected,
                bounds: kept.bounds,
                ..Learned::default()
            })
        };
        if let Some(learned) = if self.session.agent.is_some() { of_parent() } else { of_process() }
        {
            self.memory.client.learned = learned;
        }
    }

    fn keep_inference(&self, model: ModelInUse) {
        let Some(path) =
            self.inference_file().filter(|_| self.remembers() && self.session.agent.is_none())
        else {
            return;
        };
        let Learned { expected, bounds, .. } = self.memory.client.learned;
        let inference = Inference {
            started: self.memory.client.pid.and_then(liveness::started),
            model,
            expected,
            bounds,
        };
        // Without it, the window is only inferred again after the next reply.
        let _ = serde_json::to_vec(&inference)
            .map(|json| state::write_file(&path, &json, Durability::Lazy));
    }

    fn inference_file(&self) -> Option<PathBuf> {
        Some(
            StateDir::of(self.env)
                .cache()
                .join(format!("process-{}.json", self.memory.client.pid?)),
        )
    }
}

/// What a sighting's percentage says of the compaction window, where it can be trusted.
fn bounds_of(sighting: &Sighting, rules: &Rules) -> Option<Bounds> {
    let Reported::Usage { held, .. } = sighting.reported else { return None };
    if sighting.version? < Version::COMPACTION_WINDOW || rules.window.is_estimate() {
        return None;
    }
    let window = rules.window.tokens();
    let bounds = Bounds::of_reading(held, sighting.used_percentage?, window)?;
    // Until a process's first reply, the percentage leaves out a model's own default.
    let may_lack_default = sighting.replies == 0 && matches!(rules.fallback, Fallback::Growing(_));
    (!(may_lack_default && bounds.allow(window))).then_some(bounds)
}
