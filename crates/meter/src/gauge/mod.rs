//! The reading of one session, as a pure [`step`].

mod content;
mod guess;
mod limit;
mod memory;
mod model;
mod scene;
mod stand_in;
#[cfg(test)]
mod tests;

use ctxview_core::{Content, Figure, Limit, Reading, Source, Tokens};
use ctxview_transcript::tail::{Last, Opening};
pub use guess::Guess;
pub use limit::may_grow;
use memory::{Client, Seen};
pub use memory::{Flags, History, Inherited, Learned, Memory, ModelInUse, Stamp, StandIn};
pub use scene::{Earlier, Hint, ModReading, Reported, Scene, Sighting, Word, last_id, made_any};

use crate::client::{Setup, Version};
use crate::{fingerprint, models};

/// A reading, with what else the row and the reports show.
#[derive(Debug, Clone)]
pub struct Snapshot {
    pub reading: Reading,
    pub model: String,
    /// Why the threshold is marked, if it is by the rules.
    pub guess: Option<Guess>,
    pub turns_left: Option<u64>,
    /// The highest `held` that has been seen.
    pub peak: Tokens,
    /// What the subagents' windows held at the last prompt, under `nudgeOn: total`.
    pub subagents: Tokens,
    /// What a fresh session would open with.
    pub opening: Option<Tokens>,
}

/// From what was remembered and what is seen now, the reading and what to remember.
pub fn step(memory: Memory, scene: &Scene) -> (Snapshot, Memory) {
    let global = memory.global();
    let Memory { mut client, mut history, mut pace, limit: last, .. } = memory;
    // A report on a transcript with no reply has no figure.
    history.inherited.take_if(|_| !scene.is_inside);
    let recorded = || Version::parse(scene.tail.newest_reply()?.client_version.as_deref()?);
    client.version = match scene.word {
        Word::Sighting(sighting) => sighting.version.or(client.version),
        Word::Hint(_) => client.version.or_else(recorded),
    };
    let Scene { env, settings, .. } = *scene;
    let setup = Setup { env, settings, global: &global, version: client.version };

    let (content, sighting) = match scene.word {
        Word::Sighting(it) => (take_in(it, &mut client, &mut history, scene, setup), Some(it)),
        Word::Hint(hint) => (look_up(hint, &mut client, &history, scene, setup), None),
    };
    if let Content::Known { held: Figure::Exact(held), output } = content {
        history.peak = history.peak.max(held);
        if let Some(sighting) = sighting {
            pace.observe(sighting.turn.map_or(held.0, fingerprint), held + output);
        }
    }

    let (model, limit, guess, remembered) =
        limited(&mut client, &history, content, last, scene, setup);
    let (model, reading) = agreed((model, Reading { content, limit }), scene);
    let guess = guess.filter(|_| reading.limit.threshold.is_estimate());
    let turns_left = reading.fill().and_then(|fill| pace.turns_left(fill.headroom().tokens()));
    let opening = history.usual_opening().map(Opening::overhead);
    let History { peak, subagents, .. } = history;
    (
        Snapshot { reading, model, guess, turns_left, peak, subagents, opening },
        Memory { client, history, pace, limit: remembered, ..memory },
    )
}

/// The model that decides, its limit, what that takes for granted, and the limit to remember.
fn limited(
    client: &mut Client,
    history: &History,
    content: Content,
    last: Option<Limit>,
    scene: &Scene,
    setup: Setup,
) -> (String, Limit, Option<Guess>, Option<Limit>) {
    let sighting = if let Word::Sighting(it) = scene.word { Some(it) } else { None };
    let model = model::assumed(client, history, setup);
    let mut rules = setup.rules(&model.id, model::window(&model, &client.learned, setup));
    rules.opening = limit::opening(history, &rules, content);
    // From outside, the session's environment and flags do not show.
    let of_inside =
        last.filter(|it| !scene.is_inside && it.window.tokens() == rules.window.tokens());
    let told = sighting.and_then(|it| stand_in::reported(it, client, setup));
    let another = told.or_else(|| client.stand_in.clone());
    let is_untried = another.is_some()
        || model::exact(content).is_some_and(|held| client.has_switched_since(held));
    let (limit, remembered) = match of_inside {
        Some(limit) => (limit, last),
        None => limit::in_force(&rules, sighting, is_untried, &mut client.learned, last),
    };
    let is_confirmed = client.learned.bounds.is_some() && limit.source != Source::Inferred;
    let guess = Guess::of(&limit, &model, is_confirmed, client, setup)
        .filter(|_| of_inside.is_none_or(|it| it.threshold.is_estimate()));

    // Hooks alone take the last reply's model for the session's.
    let may_be_another =
        scene.earlier.fell_back || scene.earlier.turn.is_of_skill && another.is_none();
    let (model, in_force, doubt) = another
        .and_then(|it| stand_in::limit(&it, (&rules, limit), client, scene, setup))
        .unwrap_or((model.id, limit, guess.or(may_be_another.then_some(Guess::StandIn))));
    (
        model,
        limit::doubted_by(doubt, in_force),
        doubt,
        remembered.map(|it| limit::doubted_by(guess, it)),
    )
}

/// A reading, corrected by the mod's where the engine knows better.
fn agreed((model, own): (String, Reading), scene: &Scene) -> (String, Reading) {
    let Some((theirs, is_later)) = scene.of_mod else { return (model, own) };
    // A rewind or `/model` shows in the engine alone.
    if is_later && matches!(scene.word, Word::Hint(Hint { calls: [], model: None, .. })) {
        return (theirs.model.clone(), theirs.reading);
    }
    let Reading { content, limit } = theirs.reading;
    let is_guess = |content| match content {
        Content::Known { held, .. } => held.is_estimate(),
        other => other == Content::Awaited,
    };
    let opens = scene.tail.unreported.is_none() && is_guess(own.content) && is_guess(content);
    let applies = models::is_same(&model, &theirs.model) && limit.window == own.limit.window;
    let reading = Reading {
        content: if opens && content != Content::Awaited { content } else { own.content },
        limit: if applies && limit.source == Source::Engine { limit } else { own.limit },
    };
    (model, reading)
}

/// The client asks again and again while nothing happens, and then the transcript is not needed.
pub fn is_unchanged(client: &Client, sighting: &Sighting, stamp: Option<Stamp>) -> bool {
    client.seen.as_ref().zip(client.model.as_ref()).is_some_and(|(seen, model)| {
        (seen.reported, seen.stamp) == (sighting.reported, stamp)
            && sighting.engine_estimate.is_none_or(|it| Some(it) == seen.engine_estimate)
            && (sighting.model, sighting.window) == (Some(&model.id), Some(model.window))
    })
}

/// The content by the client's own figures.
fn take_in(
    sighting: &Sighting,
    client: &mut Client,
    history: &mut History,
    scene: &Scene,
    setup: Setup,
) -> Content {
    if let Some(seen) = client.seen.as_ref().filter(|_| is_unchanged(client, sighting, scene.stamp))
    {
        return seen.content;
    }
    let (tail, reported) = (scene.tail, sighting.reported);
    // The client may go on reporting the request from before a compaction.
    let is_stale =
        matches!(reported, Reported::Usage { held, .. } if Some(held) == scene.earlier.compacted);
    let sighting = &Sighting {
        reported: if is_stale { Reported::Zeros } else { reported },
        ..sighting.clone()
    };
    let hint = Hint { model: sighting.model, window: sighting.window, calls: &[] };
    model::follow(client, model::in_use(hint, client, history, scene, setup), scene);

    let earlier = client.seen_since(tail).and_then(|seen| seen.engine_estimate);
    let mut engine_estimate = sighting.engine_estimate.or(earlier);
    if let Reported::Usage { held, .. } = sighting.reported {
        (engine_estimate, client.has_reported) = (None, true);
        // The first reply as the client reported it, until the transcript has it.
        if sighting.replies == 1 && tail.last == Last::Nothing {
            history.first.get_or_insert(Opening { model: None, held, typed: 0 });
        }
    }
    let model = model::assumed(client, history, setup);
    let content = content::reported(sighting, client.has_reported, history, tail)
        .or(engine_estimate.map(Content::estimate))
        .unwrap_or_else(|| content::estimated(history, tail, models::tokenizer(&model.id)));
    client.stand_in = stand_in::recorded(sighting, client, scene, setup);
    if sighting.stand_in.is_none() {
        model::check_window(client, &model, content, tail, setup);
    }
    let (stamp, after) = (scene.stamp, scene::state_id(tail));
    client.seen = Some(Seen { reported, content, stamp, after, engine_estimate });
    content
}

/// The content with no figure from the client: what was last seen, unless the transcript is newer.
fn look_up(
    hint: Hint,
    client: &mut Client,
    history: &History,
    scene: &Scene,
    setup: Setup,
) -> Content {
    let tail = scene.tail;
    if client.is_successor {
        client.resumed_at.get_or_insert(last_id(tail));
    }
    let seen = client.seen_since(tail).map(|seen| seen.content);
    if hint.model.is_some() || seen.is_none() {
        client.stand_in = stand_in::hinted(hint, client, scene, setup);
    }
    client.stand_in = client.stand_in.take().map(|it| it.in_turn(scene.earlier.turn));
    if client.stand_in.is_none() {
        model::follow(client, model::in_use(hint, client, history, scene, setup), scene);
    }
    let model = model::assumed(client, history, setup);
    let content = seen
        .filter(|content| *content != Content::Awaited || tail.reply().is_some())
        // A reply whose calls have just run is the current one, whatever was seen since.
        .filter(|_| !made_any(tail, hint.calls))
        .or_else(|| content::recorded(tail))
        .unwrap_or_else(|| content::estimated(history, tail, models::tokenizer(&model.id)));
    model::check_window(client, &model, content, tail, setup);
    content
}
