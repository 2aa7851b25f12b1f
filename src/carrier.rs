//! Builds the [`Carrier`] that `ctxview_carry` needs for the card, the note and `recall`.

use ctxview_carry::{Carrier, HOOK_ROOM, RecallAccess};
use ctxview_meter::client::Settings;
use ctxview_meter::options::{Options, Savers};
use ctxview_transcript::Transcripts;
use ctxview_transcript::conversation::ResultFilter;

use crate::host::settings;
use crate::platform::{Env, shell};

/// The characters of a hook's output that are reserved for the savers' briefing.
const BRIEFING: usize = 1_600;

pub fn for_command(env: &Env, filter: Option<ResultFilter>) -> Carrier<'_> {
    let settings = settings::of_user(env);
    with_options(env, &Options::load(env, &settings), &settings, filter)
}

pub fn with_options<'a>(
    env: &'a Env,
    options: &Options,
    settings: &Settings,
    filter: Option<ResultFilter>,
) -> Carrier<'a> {
    Carrier {
        system: env,
        // The process ends soon, and freeing a long transcript would add a sixth to its time.
        transcripts: Box::leak(Box::new(Transcripts::filtered(filter))),
        access: RecallAccess::Command(shell::own_command(env).leak()),
        room: HOOK_ROOM - if options.savers == Savers::Off { 0 } else { BRIEFING },
        has_plugin: settings.enables_the_plugin(),
    }
}
