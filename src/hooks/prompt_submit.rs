//! After a prompt: the line for Claude, and the nudge.

use ctxview_core::cost::Dollars;
use ctxview_core::schedule::Id;
use ctxview_core::{Figure, Fill};

use super::lines::{self, Nudge};
use super::{Hook, Reply};
use crate::gauge::{self, Gauge, Hint, Snapshot};
use crate::handoff;
use crate::history::prices::Prices;
use crate::host::payload::HookPayload;
use crate::host::{models, results};
use crate::options::{AwarenessAt, NudgeOn};

pub fn answer(hook: &Hook) -> Reply {
    let (options, payload) = (hook.options, hook.payload);
    let speaks = options.awareness || options.warnings || options.nudge;
    if !speaks || payload.is_notification() || payload.agent_id.is_some() {
        return Reply::default();
    }
    let mut gauge = Gauge::open(hook.env, hook.settings(), hook.main_thread());
    let (snapshot, tail) = gauge.read(Hint::default());
    let mut reply = Reply::default();
    let starts_a_turn = starts_a_turn(&mut gauge, payload, gauge::last_id(&tail), &snapshot);
    if let Some(counted) = snapshot.reading.fill().filter(|_| starts_a_turn) {
        let fill =
            counted.with_pending(results::prompt_adds(payload, models::tokenizer(&snapshot.model)));

        gauge.memory.schedule.observe(&counted);
        let aware = options.awareness
            && options.awareness_at != AwarenessAt::ToolResults
            && options.awareness_policy().is_active(&fill);
        if aware {
            gauge.memory.schedule.tell(&fill);
            reply.context.push(lines::awareness(&fill));
        }
        // With nowhere to note that a rung is spent, it would fire at every prompt.
        if options.nudge
            && !fill.compacts_next()
            && gauge.remembers()
            && let Some(nudge) = nudge(&mut gauge, hook, &counted, &snapshot.model)
        {
            reply.context.push(nudge.for_claude(&handoff::steps(hook.env)));
            reply.notice = Some(nudge.for_user());
        }
    }
    gauge.save();
    reply
}

/// False for a prompt that a second registration reports again, and for one typed during a turn.
fn starts_a_turn(gauge: &mut Gauge, payload: &HookPayload, last: Id, snapshot: &Snapshot) -> bool {
    let Some(turn) = payload.prompt_id.as_deref() else { return true };
    let text = payload.prompt.map_or("", |prompt| prompt.get());
    let held = snapshot.reading.fill().map_or(0, |fill| fill.held.tokens().0);
    let prompt = (gauge::id_of(turn), gauge::id_of(text) ^ last ^ held.rotate_left(32));
    let before = gauge.memory.prompt.replace(prompt);
    // A queued prompt comes under the running turn's id, and is sent only after replies still to
    // come. Any figure would be old by then, so the next tool result brings the line.
    if before != Some(prompt)
        && before.is_some_and(|(id, _)| id == prompt.0)
        && gauge.has_recorded(turn)
    {
        gauge.memory.schedule.tell_again();
        return false;
    }
    before != Some(prompt)
}

fn nudge(gauge: &mut Gauge, hook: &Hook, fill: &Fill, model: &str) -> Option<Nudge> {
    let options = hook.options;
    let (ladder, held) = (options.ladder(), fill.held);
    // An estimate is of a window that has just opened, which is no time for a handoff.
    let counted = Some(held.tokens()).filter(|_| !held.is_estimate());
    let size = match options.nudge_on {
        NudgeOn::Peak => gauge.peak(),
        NudgeOn::Total => counted? + gauge.subagents(),
        NudgeOn::Live => {
            gauge.rearm_rungs();
            counted?
        }
    };
    let rung = gauge.memory.climb.fire(&ladder, size)?;
    let reread = Prices::of_user(hook.env)
        .find(model)
        .map(|price| Dollars::new(price.reread(held.tokens())));
    Some(Nudge { on: options.nudge_on, size: Figure::Exact(size), rung, ladder, held, reread })
}
