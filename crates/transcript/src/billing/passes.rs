//! From a `usage` object to what each of its passes is billed for.

use std::sync::Arc;

use ctxview_core::cost::Charges;

use super::Pass;
use super::names::Names;
use crate::usage::Usage;

/// A declined pass stays, with no charges, so that this line outranks one from before the fallback.
pub fn passes(usage: &Usage, model: Arc<str>, names: &mut Names) -> Box<[Pass]> {
    let whole = charges(usage);
    match usage.passes.as_slice() {
        [only] if only.is_own() => {
            Box::new([Pass { model, own: true, charges: whole.most(&charges(only)) }])
        }
        passes if passes.iter().all(|pass| charges(pass).is_empty()) => {
            Box::new([Pass { model, own: true, charges: whole }])
        }
        passes => {
            let mut web_searches = whole.web_searches;
            let billed = |(index, pass): (usize, &Usage)| Pass {
                model: pass.model.as_deref().map_or(model.clone(), |name| names.intern(name)),
                own: pass.is_own(),
                charges: match usage.was_declined(index) {
                    true => Charges::default(),
                    // As the client has it: an advisor pays the surcharge, but never runs fast.
                    false => Charges {
                        fast: whole.fast && pass.is_own(),
                        regional: whole.regional,
                        web_searches: std::mem::take(&mut web_searches),
                        ..charges(pass)
                    },
                },
            };
            passes.iter().enumerate().map(billed).collect()
        }
    }
}

fn charges(usage: &Usage) -> Charges {
    Charges {
        input: usage.input,
        cache_write: usage.cache_write,
        cache_write_1h: usage.cache_creation.for_an_hour.min(usage.cache_write),
        cache_read: usage.cache_read,
        output: usage.output,
        web_searches: usage.server_tool_use.web_search_requests,
        fast: usage.speed.as_deref() == Some("fast"),
        regional: usage.inference_geo.as_deref() == Some("us"),
    }
}
