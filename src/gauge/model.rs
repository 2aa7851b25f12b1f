//! Which model a session is on, and whether its reported window can be right.

use ctxview_core::{Content, Figure, Tokens};
use ctxview_transcript::tail::Tail;

use super::memory::{Learned, ModelInUse};
use super::{Gauge, Hint, transcript};
use crate::host::models::{self, LARGE_WINDOW, STANDARD_WINDOW};

impl Gauge<'_> {
    /// The model that is known to be in use, or else the one that a new session would get.
    pub(super) fn model(&self) -> ModelInUse {
        self.memory.client.model.clone().unwrap_or_else(|| {
            let history = &self.memory.history;
            let before = history
                .inherited
                .as_ref()
                .and_then(|inherited| inherited.opening.as_ref()?.model.as_deref());
            let own = history.first.as_ref().and_then(|opening| opening.model.as_deref());
            self.named(own.or(self.setup().model()).or(before).unwrap_or(models::DEFAULT))
        })
    }

    /// By the payload, else by what was seen after the transcript's last record, else by that record.
    pub(super) fn model_in_use(
        &self,
        hint: Hint,
        tail: &Tail,
        seen_since: bool,
    ) -> Option<ModelInUse> {
        let known = self.memory.client.model.clone();
        let window = hint.window.filter(|window| !window.is_zero());
        // A process that has not had a reply yet is on the model that it was started with.
        let is_resumed = self.memory.client.resumed_at == Some(transcript::last_id(tail));
        let recorded = self.env.var("ANTHROPIC_MODEL").filter(|_| is_resumed).or(tail.model());
        let switched_to = tail.switched_to.as_deref().and_then(models::of_display_name);
        let model = match (hint.model, switched_to.as_deref(), recorded, known) {
            (Some(id), ..) => self.named(id),
            (None, .., Some(known)) if seen_since => known,
            (None, Some(id), ..) => self.named(id),
            // An old client's transcript leaves `[1m]` off an id that the status line gave in full.
            (None, None, Some(id), Some(known)) if models::is_same(id, &known.id) => known,
            (None, None, Some(id), _) => self.named(self.as_configured(id)),
            (None, None, None, known) => known.or_else(|| window.map(|_| self.model()))?,
        };
        Some(ModelInUse { window: window.unwrap_or(model.window), ..model })
    }

    /// What was learned of one model says nothing of the next.
    pub(super) fn use_model(&mut self, model: Option<ModelInUse>, tail: &Tail) {
        let Some(model) = model else { return };
        let client = &mut self.memory.client;
        match client.model.replace(model.clone()) {
            Some(old) if models::is_same(&old.id, &model.id) && old.window == model.window => {}
            Some(_) => {
                let held = client.seen.as_ref().and_then(|seen| exact(seen.content));
                client.learned = Learned::default();
                client.switched_at = held
                    .or(tail.reply().map(|reply| reply.held))
                    .map(|held| (transcript::last_id(tail), held));
            }
            None => self.inherit_learning(&model),
        }
    }

    /// Notices when this very model has answered with more than its window is said to hold.
    pub(super) fn check_window(&mut self, content: Content, tail: &Tail) {
        let model = self.model();
        let Some(held) = exact(content).filter(|held| *held > model.window) else { return };
        let no_reply_since_switch = |(last, then): (u64, Tokens)| {
            last == transcript::last_id(tail) && (tail.reply().is_some() || then == held)
        };
        let is_another = |id: &str| {
            models::find(id).is_some()
                && (!models::is_same(id, &model.id)
                    || models::has_large_suffix(id) && !models::has_large_suffix(&model.id))
        };
        let under_another = self.memory.client.switched_at.is_some_and(no_reply_since_switch)
            || tail.switched_to.is_some()
            || tail.reply().and_then(|reply| reply.model.as_deref()).is_some_and(is_another);
        if !under_another && !self.setup().is_imposed(model.window) {
            let overflow = &mut self.memory.client.learned.overflow;
            *overflow = (*overflow).max(Some(held));
        }
    }

    pub(super) fn window(&self, model: &ModelInUse) -> Figure {
        let next_size = |held: Tokens| {
            if held <= STANDARD_WINDOW {
                STANDARD_WINDOW
            } else {
                LARGE_WINDOW.scaled(held.0.div_ceil(LARGE_WINDOW.0), 1)
            }
        };
        self.memory
            .client
            .learned
            .overflow
            .map_or(Figure::Exact(model.window), |held| Figure::Estimate(next_size(held)))
    }

    fn named(&self, id: &str) -> ModelInUse {
        ModelInUse { id: id.to_owned(), window: self.setup().window(id) }
    }

    /// The user's own spelling of a model, if it is this one with `[1m]`.
    fn as_configured<'id>(&'id self, id: &'id str) -> &'id str {
        self.setup()
            .model()
            .filter(|chosen| models::has_large_suffix(chosen) && models::is_same(chosen, id))
            .unwrap_or(id)
    }
}

fn exact(content: Content) -> Option<Tokens> {
    match content {
        Content::Known { held: Figure::Exact(held), .. } => Some(held),
        _ => None,
    }
}
