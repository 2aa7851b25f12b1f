//! At the end of a turn: word to the user of a rung that it has passed.

use ctxview_meter::gauge::{Hint, Word};
use ctxview_meter::lines::Nudge;

use super::{Hook, Reply};
use crate::gauge::Gauge;
use crate::host::settings;

pub fn answer(hook: &Hook) -> Reply {
    let options = &hook.options;
    if !options.nudge || hook.payload.agent_id.is_some() {
        return Reply::default();
    }
    let session = hook.main_thread();
    session.transcript.into_iter().for_each(crate::gauge::wait_for_turns_end);
    let mut gauge = Gauge::open(hook.env, hook.settings(), session);
    let (snapshot, _) = gauge.take(Word::Hint(Hint::default()));
    gauge.learn_size(options.nudge_on);
    let price = settings::price_of(&snapshot.model, hook.settings(), hook.env);
    let nudge = Nudge::at_turns_end(&snapshot, price, options, &mut gauge.memory);
    let how = match hook.env.var("CLAUDE_PLUGIN_ROOT") {
        Some(_) => "/ctxview fresh goes on in one, from a note.",
        None => "Ask Claude for a handoff to go on in one.",
    };
    // With nowhere to note that it has been said, it would be said at every turn.
    let notice = nudge.filter(|_| gauge.save()).map(|nudge| nudge.for_user(how));
    Reply { notice, ..Reply::default() }
}
