//! Installing: which parts, and in what order they reach the disk.

use std::path::PathBuf;

use anyhow::ensure;
use ctxview_meter::options::Spec;
use serde_json::{Value, json};

use super::bundle::Update;
use super::client::{self, OLDEST_FOR_PLUGIN};
use super::plugin::Origin;
use super::receipt::Receipt;
use super::report::{Finding, Outcome};
use super::{Places, config, hooks, lasting, plugin, status_line, uninstall};
use crate::host::settings_edit::{self, Document};
use crate::platform::{Env, shell, words};

/// What goes in besides the status line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Plugin,
    Hooks,
    Nothing,
}

#[derive(Debug)]
pub struct Plan<'a> {
    env: &'a Env,
    places: Places,
    own: PathBuf,
    /// What the settings are to run: this binary, or a copy of it that lasts.
    binary: PathBuf,
    route: Route,
    /// Why the route is not the usual one.
    reason: Option<Finding>,
    pub options: Vec<(&'static Spec, Value)>,
}

impl<'a> Plan<'a> {
    /// With no `route`, the client's version decides.
    pub fn new(route: Option<Route>, env: &'a Env) -> anyhow::Result<Self> {
        let (places, own) = (Places::of(env)?, shell::own_path(env));
        let binary = if lasting::is_passing(&own) { places.binary() } else { own.clone() };
        ensure!(
            binary.to_str().is_some_and(words::is_ctxview),
            "{} would not be recognised in the settings later. Name it ctxview, in a folder whose \
             path is Unicode, then try again",
            binary.display()
        );
        let version = route.is_none().then(|| client::version(env)).flatten();
        let reason = version.filter(|version| *version < OLDEST_FOR_PLUGIN).map(|version| {
            let text = format!(
                "left out: it needs Claude Code {OLDEST_FOR_PLUGIN}, and this is {version}. Only \
                 /ctxview and the band above the prompt are missing"
            );
            Finding::note(plugin::TOPIC, text, "Run `claude update`, then `ctxview setup`.")
        });
        let route = route.unwrap_or(if reason.is_some() { Route::Hooks } else { Route::Plugin });
        Ok(Self { env, places, own, binary, route, reason, options: Vec::new() })
    }

    /// What [`Plan::carry_out`] would do.
    pub fn rehearse(&self) -> anyhow::Result<Outcome> {
        let mut settings = settings_edit::read(&self.places.settings())?;
        let before = settings.to_bytes();
        let findings = self.change(&mut settings, &mut Receipt::load(&self.places.receipt()))?;
        let changed = settings.to_bytes() != before
            || self.update(&settings).is_some()
            || lasting::is_outdated(&self.own, &self.binary);
        Ok(Outcome { changed, findings })
    }

    /// The settings are written last, so they never point at what is not there yet.
    pub fn carry_out(&self) -> anyhow::Result<Outcome> {
        let is_first = !self.places.plugin().exists() && !self.places.receipt().exists();
        let edited = settings_edit::edit(&self.places.settings(), |settings| {
            let mut receipt = Receipt::load(&self.places.receipt());
            let findings = self.change(settings, &mut receipt)?;
            let (update, is_outdated) =
                (self.update(settings), lasting::is_outdated(&self.own, &self.binary));
            if is_outdated {
                lasting::copy(&self.own, &self.binary)?;
            }
            update.as_ref().map(Update::apply).transpose()?;
            receipt.save(&self.places.receipt())?;
            Ok(Outcome { changed: update.is_some() || is_outdated, findings })
        });
        if edited.is_err() && is_first {
            let _ = uninstall::delete_files(&self.places);
        }
        let outcome = Outcome::of(edited?, &self.places);
        if self.route == Route::Hooks {
            plugin::delete(&self.places)?;
        }
        Ok(outcome)
    }

    fn change(
        &self,
        settings: &mut Document,
        receipt: &mut Receipt,
    ) -> anyhow::Result<Vec<Finding>> {
        let mut findings = vec![status_line::install(settings, receipt, &self.binary, self.env)?];
        if self.own != self.binary {
            let text = format!(
                "copied to {}, to outlast the package's folder",
                self.places.show(&self.binary)
            );
            findings.insert(0, Finding::fine("Binary", text));
        }
        let mut chosen = Vec::new();
        for (spec, value) in &self.options {
            receipt.set(settings, &config::path_of(spec.key), value.clone())?;
            let text = format!("{} is {}", spec.key, config::spelled(value));
            chosen.push(Finding::fine(config::TOPIC, text));
        }
        match self.route {
            Route::Plugin => {
                findings.push(plugin::install(settings, receipt, &self.places)?);
                findings.extend(hooks::remove(settings, receipt));
                findings.extend(hooks::by_hand(settings, "the plugin runs these too"));
            }
            Route::Hooks => {
                // Hooks outside the plugin take it that awareness is why they were registered.
                let awareness = config::path_of("awareness");
                if settings.get(&awareness).is_none() && !hooks::speak_by_default(settings) {
                    receipt.set(settings, &awareness, json!(false))?;
                }
                findings.push(hooks::install(settings, receipt, &self.binary)?);
                let removal = plugin::remove(settings, receipt, &self.places)?;
                findings.extend(self.reason.clone().or(removal));
            }
            Route::Nothing => {}
        }
        findings.extend(chosen);
        Ok(findings)
    }

    /// What setup's copy of the plugin needs, if the settings point at it.
    fn update(&self, settings: &Document) -> Option<Update> {
        let is_used = self.route == Route::Plugin
            && Origin::of(settings, &self.places) == Some(Origin::Setup);
        is_used.then(|| Update::of(&self.places.plugin(), &self.binary)).filter(Update::is_needed)
    }
}
