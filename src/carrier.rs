//! Builds the [`Carrier`] that `ctxview_carry` needs for the card, the note and `recall`.

use std::mem::ManuallyDrop;

use ctxview_carry::{Carrier, HOOK_ROOM, RecallAccess};
use ctxview_meter::client::Settings;
use ctxview_meter::options::{Options, Savers};
use ctxview_transcript::Transcripts;

use crate::host::settings;
use crate::platform::{Env, shell};

/// The characters of a hook's output that are reserved for the savers' briefing.
const BRIEFING: usize = 1_600;

/// Owns what a [`Carrier`] borrows.
pub struct CarrierParts<'a> {
    env: &'a Env,
    /// The process ends soon, and freeing a long transcript would take a seventh of its time.
    transcripts: ManuallyDrop<Transcripts>,
    program: String,
    room: usize,
    has_plugin: bool,
}

impl<'a> CarrierParts<'a> {
    pub fn of(env: &'a Env, transcripts: Transcripts) -> Self {
        let settings = settings::of_user(env);
        Self::under(env, &Options::load(env, &settings), &settings, transcripts)
    }

    pub fn under(
        env: &'a Env,
        options: &Options,
        settings: &Settings,
        transcripts: Transcripts,
    ) -> Self {
        Self {
            env,
            transcripts: ManuallyDrop::new(transcripts),
            program: shell::own_command(env),
            room: HOOK_ROOM - if options.savers == Savers::Off { 0 } else { BRIEFING },
            has_plugin: settings.enables_the_plugin(),
        }
    }

    pub fn carrier(&self) -> Carrier<'_> {
        Carrier {
            system: self.env,
            transcripts: &self.transcripts,
            access: RecallAccess::Command(&self.program),
            room: self.room,
            has_plugin: self.has_plugin,
        }
    }
}
