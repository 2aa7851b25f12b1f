//! The threshold in force: the engine's, or the rules' as far as the client's percentages bear them out.

use ctxview_core::threshold::{Fallback, Rules};
use ctxview_core::{Bounds, Content, Figure, Limit, Source, Tokens};
use ctxview_transcript::tail::Opening;

use super::{Guess, History, Learned, Reported, Sighting};
use crate::client::Version;
use crate::fingerprint;
use crate::models::{LARGE_WINDOW, USUAL_COMPACTION_WINDOW};

/// The limit, and the one to remember. `last` is the one that was remembered before.
/// `is_untried`: whether the last reply was not of the rules' model.
pub fn in_force(
    rules: &Rules,
    sighting: Option<&Sighting>,
    is_untried: bool,
    learned: &mut Learned,
    last: Option<Limit>,
) -> (Limit, Option<Limit>) {
    let expected = rules.limit();
    // A window that was assumed and is then confirmed is no change.
    let figures = |it: Limit| (it.window.tokens(), it.threshold.tokens(), it.mode, it.source);
    if learned.expected.is_some_and(|before| figures(before) != figures(expected)) {
        // Settings that were edited by hand do not reach the client, and only it can say which holds.
        let is_vouched_for = learned.bounds.is_some() || learned.engine.is_some();
        if let Some(last) = last.filter(|_| sighting.is_none() && is_vouched_for)
            && (expected.source != Source::Default
                || last.threshold.tokens() < expected.threshold.tokens())
        {
            let nearer = std::cmp::min_by_key(last, expected, |limit| limit.threshold.tokens());
            return (Limit { threshold: nearer.threshold.doubted(), ..nearer }, Some(last));
        }
        (learned.bounds, learned.engine) = (None, None);
    }
    learned.expected = Some(expected);
    if let Some(sighting) = sighting {
        learn(sighting, rules, is_untried, learned);
    }

    let checked = learned.bounds.map_or(expected, |bounds| bounds.check(rules));
    let limit = learned.engine.map_or(checked, |engine| rules.of_engine(engine));
    (limit, Some(limit))
}

/// The client leaves out a model's own default until that model has had a request.
fn learn(sighting: &Sighting, rules: &Rules, is_untried: bool, learned: &mut Learned) {
    let has_default = matches!(rules.fallback, Fallback::Growing(_));
    let turn = sighting.turn.map(fingerprint);
    // Whose a reply is shows a moment later than its figures.
    if has_default && is_untried && turn.is_some() && learned.first_turn == turn {
        (learned.bounds, learned.engine, learned.first_turn) = (None, None, None);
    } else if !is_untried && sighting.replies > 0 {
        learned.first_turn = learned.first_turn.or(turn);
    }
    let may_lack_default = has_default && (is_untried || sighting.replies == 0);
    if let Some(reading) = bounds_of(sighting, rules, may_lack_default) {
        learned.bounds = Some(learned.bounds.map_or(reading, |bounds| bounds.narrowed(reading)));
    }
    if !(has_default && is_untried && sighting.is_default) {
        learned.engine = sighting.engine_limit.or(learned.engine);
    }
}

pub fn doubted_by(guess: Option<Guess>, limit: Limit) -> Limit {
    let Limit { compaction_window, threshold, .. } = limit;
    let doubted = Limit {
        compaction_window: compaction_window.doubted(),
        threshold: threshold.doubted(),
        ..limit
    };
    guess.map_or(limit, |_| doubted)
}

/// Whether a session began so large that its later windows' first requests have to be looked for.
/// A window opens with little more than the session did.
pub fn may_grow(first: &Opening) -> bool {
    let usual = Fallback::Growing(USUAL_COMPACTION_WINDOW);
    Rules::of_model(Figure::Exact(LARGE_WINDOW), usual).grown_by(first.held).is_some()
}

/// The current window's first request, if it could be large enough to raise the threshold.
pub fn opening(history: &History, rules: &Rules, content: Content) -> Option<Tokens> {
    let first = history.first.as_ref().filter(|first| rules.grown_by(first.held).is_some())?;
    // An estimate is of a window that has not had its first request.
    let Content::Known { held: Figure::Exact(_), .. } = content else { return None };
    history.window.as_ref().map_or(Some(first), |(_, it)| it.as_ref()).map(Opening::overhead)
}

/// What a sighting's percentage says of the compaction window, where it can be trusted.
fn bounds_of(sighting: &Sighting, rules: &Rules, may_lack_default: bool) -> Option<Bounds> {
    let Reported::Usage { held, .. } = sighting.reported else { return None };
    if sighting.version? < Version::COMPACTION_WINDOW || rules.window.is_estimate() {
        return None;
    }
    let window = rules.window.tokens();
    let bounds = Bounds::of_reading(held, sighting.used_percentage?, window)?;
    (!(may_lack_default && bounds.allow(window))).then_some(bounds)
}
