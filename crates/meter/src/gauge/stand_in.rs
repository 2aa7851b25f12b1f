//! While another model answers in the place of the session's, its window and threshold apply.

use ctxview_core::threshold::{Fallback, Mode, Rules};
use ctxview_core::{Limit, Source};

use super::memory::{Client, Learned, ModelInUse, StandIn};
use super::{Guess, Hint, Reported, Scene, Sighting, Word, last_id, model};
use crate::client::{Setup, Version};
use crate::models;

/// By the transcript, since the client's figures go on naming the session's model.
pub fn recorded(
    sighting: &Sighting,
    client: &Client,
    scene: &Scene,
    setup: Setup,
) -> Option<StandIn> {
    let (tail, reply) = (scene.tail, scene.tail.reply()?);
    let (id, is_over) = (reply.model.as_deref()?, reply.calls.is_empty());
    let Reported::Usage { held, .. } = sighting.reported else { return None };
    // The transcript may be a reply behind, and does not show a rewind.
    let is_current = sighting.replies > 0 && (reply.held == held || !is_over);
    let was_switched = tail.switched_to.is_some()
        || client.switched_at.is_some_and(|(last, _)| last == last_id(tail));
    // An older client records the name that the server gave, not the one that it asked for.
    let is_as_asked = setup.version.is_none_or(|it| it >= Version::COMPACTION_WINDOW);
    let is_told =
        models::find(&setup.resolve(id)).is_some() || is_as_asked && reply.client_version.is_some();
    let stand_in = another(id, client, setup).filter(|_| is_current && !was_switched && is_told)?;
    Some(StandIn { is_over: is_over || !is_as_asked, ..stand_in }.in_turn(scene.earlier.turn))
}

/// By a tool hook's payload, where the client has said which model is the session's.
pub fn hinted(hint: Hint, client: &Client, scene: &Scene, setup: Setup) -> Option<StandIn> {
    let is_told = client.seen.is_some() && scene.tail.switched_to.is_none();
    another(hint.model.filter(|_| is_told)?, client, setup)
}

/// By the mod, unless the user has chosen another model since.
pub fn reported(sighting: &Sighting, client: &Client, setup: Setup) -> Option<StandIn> {
    let (told, Reported::Usage { held, .. }) = (sighting.stand_in?, sighting.reported) else {
        return None;
    };
    let StandIn { model, .. } =
        another(&told.model, client, setup).filter(|_| !client.has_switched_since(held))?;
    Some(StandIn { model, ..*told })
}

fn another(id: &str, client: &Client, setup: Setup) -> Option<StandIn> {
    let model = setup.resolve(id);
    (!models::is_same(&model, &client.model.as_ref()?.id)).then_some(StandIn {
        model,
        is_over: false,
        is_of_skill: false,
    })
}

/// Its limit, from the rules and the limit in force for the session's model. `None` if
/// that one holds.
pub fn limit(
    stand_in: &StandIn,
    (rules, in_force): (&Rules, Limit),
    client: &Client,
    scene: &Scene,
    setup: Setup,
) -> Option<(String, Limit, Option<Guess>)> {
    if stand_in.is_over && stand_in.is_of_skill {
        return None;
    }
    let mut model = model::named(&stand_in.model, setup);
    if let Word::Hint(Hint { model: Some(_), window: Some(window), .. }) = scene.word {
        model = ModelInUse { window, is_assumed: false, ..model };
    }
    let window = model::window(&model, &Learned::default(), setup);
    let mut own = Rules { opening: rules.opening, ..setup.rules(&model.id, window) };
    let expected = rules.limit();
    if own.limit() == expected {
        return None;
    }
    // What the rules did not foresee, such as a flag, holds for every model. But the lack of the
    // smaller default holds only for a model that would have it.
    let is_default = matches!(scene.word, Word::Sighting(it) if it.is_default);
    let is_foreseen = (in_force.mode, in_force.threshold.tokens())
        == (expected.mode, expected.threshold.tokens())
        || is_default
            && in_force.mode != Mode::Off
            && !matches!(own.fallback, Fallback::Growing(_));
    let chosen = in_force.compaction_window;
    match in_force.mode {
        _ if is_foreseen => {}
        Mode::Off => own.switched_off = Some(in_force.source),
        Mode::Auto | Mode::Reactive => own.chosen = Some((chosen.tokens(), in_force.source)),
    }
    // A choice that filled the first model's window may have been a larger one.
    let is_capped = chosen == in_force.window && window.tokens() > chosen.tokens();
    let is_unsure = !is_foreseen
        && (is_capped || expected.threshold.is_estimate() || in_force.source != Source::Engine);
    let limit = own.limit();
    let guess = match in_force.source {
        _ if stand_in.is_over || is_unsure => Some(Guess::StandIn),
        Source::Engine => Guess::of_rules(&model.id, setup),
        _ => Guess::of(&limit, &model, false, client, setup),
    };
    Some((model.id, limit, guess))
}
