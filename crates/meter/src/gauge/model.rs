//! Which model a session is on, and whether its reported window can be right.

use ctxview_core::{Content, Figure, Tokens};
use ctxview_transcript::tail::Tail;

use super::memory::{Client, History, Learned, ModelInUse};
use super::{Guess, Hint, Scene, Word, last_id};
use crate::client::Setup;
use crate::models::{self, LARGE_WINDOW, STANDARD_WINDOW};

/// The model that is known to be in use, or else the one that a new session would get.
pub fn assumed(client: &Client, history: &History, setup: Setup) -> ModelInUse {
    client.model.clone().unwrap_or_else(|| {
        let [own, usual] = [history.first.as_ref(), history.usual_opening()]
            .map(|opening| opening?.model.as_deref().filter(|id| !id.is_empty()));
        let chosen = flagged(client, setup).or_else(|| setup.model());
        named(own.or(chosen.as_deref()).or(usual).unwrap_or(models::DEFAULT), setup)
    })
}

/// By the payload, else by what was seen after the transcript's last record, else by that record.
pub fn in_use(
    hint: Hint,
    client: &Client,
    history: &History,
    scene: &Scene,
    setup: Setup,
) -> Option<ModelInUse> {
    let (tail, window) = (scene.tail, hint.window.filter(|window| !window.is_zero()));
    let seen_since = matches!(scene.word, Word::Hint(_)) && client.seen_since(tail).is_some();
    // A process that has not had a reply yet is on the model that it was started with.
    let is_resumed = client.resumed_at == Some(last_id(tail));
    let started = || {
        flagged(client, setup).or_else(|| Some(setup.started_as(setup.env.var("ANTHROPIC_MODEL")?)))
    };
    let recorded =
        is_resumed.then(started).flatten().or_else(|| Some(setup.resolve(tail.model()?)));
    let switched_to = tail.switched_to.as_deref().and_then(models::of_display_name);
    let model =
        match (hint.model, switched_to.as_deref(), recorded.as_deref(), client.model.clone()) {
            (Some(id), ..) => named(id, setup),
            (None, .., Some(known)) if seen_since => known,
            (None, Some(id), ..) => named(id, setup),
            // An old client's transcript leaves `[1m]` off an id that the status line gave in full.
            (None, None, Some(id), Some(known)) if models::is_same(id, &known.id) => known,
            (None, None, Some(id), _) => {
                let with_suffix =
                    |it: &String| models::has_large_suffix(it) && models::is_same(it, id);
                let chosen = flagged(client, setup).or_else(|| setup.model());
                named(chosen.filter(with_suffix).as_deref().unwrap_or(id), setup)
            }
            (None, None, None, known) => {
                known.or(window.map(|_| assumed(client, history, setup)))?
            }
        };
    let is_assumed = model.is_assumed && window.is_none();
    Some(ModelInUse { window: window.unwrap_or(model.window), is_assumed, ..model })
}

fn flagged(client: &Client, setup: Setup) -> Option<String> {
    Some(setup.started_as(client.flags.as_ref()?.model.as_deref()?))
}

/// What was learned of one model says nothing of the next.
pub fn follow(client: &mut Client, model: Option<ModelInUse>, scene: &Scene) {
    let Some(model) = model else { return };
    match (client.model.replace(model.clone()), scene.lesson) {
        (Some(old), _) if models::is_same(&old.id, &model.id) && old.window == model.window => {}
        (Some(_), _) => {
            let seen = client.seen.as_ref().and_then(|seen| exact(seen.content));
            let held = seen.or(scene.tail.reply().map(|reply| reply.held));
            client.learned = Learned::default();
            client.switched_at = held.map(|held| (last_id(scene.tail), held));
        }
        (None, Some((of, learned))) if (&of.id, of.window) == (&model.id, model.window) => {
            client.learned = learned.clone()
        }
        (None, _) => {}
    }
}

/// Notices when this very model has answered with more than its window is said to hold.
pub fn check_window(
    client: &mut Client,
    model: &ModelInUse,
    content: Content,
    tail: &Tail,
    setup: Setup,
) {
    let Some(held) = exact(content).filter(|held| *held > model.window) else { return };
    let no_reply_since_switch =
        |(last, then)| last == last_id(tail) && (tail.reply().is_some() || then == held);
    let is_another = |id: &str| {
        models::find(id).is_some()
            && (!models::is_same(id, &model.id)
                || models::has_large_suffix(id) && !models::has_large_suffix(&model.id))
    };
    let under_another = client.stand_in.is_some()
        || client.switched_at.is_some_and(no_reply_since_switch)
        || tail.switched_to.is_some()
        || tail.reply().and_then(|reply| reply.model.as_deref()).is_some_and(is_another);
    if !under_another && !setup.is_imposed(model.window) {
        client.learned.overflow = client.learned.overflow.max(Some(held));
    }
}

/// The model's window, or the next size that there is if it has held more.
pub fn window(model: &ModelInUse, learned: &Learned, setup: Setup) -> Figure {
    let is_guess =
        || Guess::of_rules(&model.id, setup).is_some() && !setup.is_imposed(model.window);
    match learned.overflow {
        None if model.is_assumed && is_guess() => Figure::Estimate(model.window),
        None => Figure::Exact(model.window),
        Some(held) if held <= STANDARD_WINDOW => Figure::Estimate(STANDARD_WINDOW),
        Some(held) => Figure::Estimate(LARGE_WINDOW.scaled(held.0.div_ceil(LARGE_WINDOW.0), 1)),
    }
}

pub fn named(id: &str, setup: Setup) -> ModelInUse {
    let id = setup.resolve(id);
    ModelInUse { window: setup.window(&id), id, is_assumed: true }
}

pub fn exact(content: Content) -> Option<Tokens> {
    match content {
        Content::Known { held: Figure::Exact(held), .. } => Some(held),
        _ => None,
    }
}
