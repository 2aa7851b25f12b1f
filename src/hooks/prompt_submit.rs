//! After a prompt: the line for Claude, and the nudge.

use ctxview_core::cost::Dollars;
use ctxview_core::{Figure, Fill};

use super::lines::{self, Nudge};
use super::{Hook, Reply};
use crate::gauge::{self, Gauge, Hint};
use crate::handoff;
use crate::history::prices::Prices;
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
    if let Some(counted) = snapshot.reading.fill() {
        let text = payload.prompt.map_or("", |prompt| prompt.get());
        let id = payload.prompt_id.as_deref().map(|id| {
            gauge::id_of(id)
                ^ gauge::id_of(text)
                ^ gauge::last_id(&tail)
                ^ counted.held.tokens().0.rotate_left(32)
        });
        let is_repeat = id.is_some() && std::mem::replace(&mut gauge.memory.prompt, id) == id;
        let fill =
            counted.with_pending(results::prompt_adds(payload, models::tokenizer(&snapshot.model)));

        gauge.memory.schedule.observe(&counted);
        let aware = options.awareness
            && options.awareness_at != AwarenessAt::ToolResults
            && options.awareness_policy().is_active(&fill);
        if aware && !is_repeat {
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
