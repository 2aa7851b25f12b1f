//! The settings that make Claude Code load the plugin.

use std::fs;
use std::path::Path;

use anyhow::Context;
use serde_json::{Value, json};

use super::Places;
use super::receipt::Receipt;
use super::report::Finding;
use crate::host::settings_edit::{self, Document};
use crate::platform::files;

pub const TOPIC: &str = "Plugin";
pub const ID: &str = "ctxview@ctxview";
const MARKETPLACE: &str = "ctxview";
pub const ENABLED: [&str; 2] = ["enabledPlugins", ID];
const DECLARED: [&str; 2] = ["extraKnownMarketplaces", MARKETPLACE];

/// Where the marketplace of our name has the plugin from.
#[derive(Debug, PartialEq, Eq)]
pub enum Origin {
    Setup,
    /// A folder or repository that the user added.
    Elsewhere(String),
}

impl Origin {
    /// `None` if there is no such marketplace, or its folder is gone.
    pub fn of(settings: &Document, places: &Places) -> Option<Self> {
        let entry = settings.get(&DECLARED).or_else(|| known_marketplace(places))?;
        let source = &entry["source"];
        if is_ours(&entry, places) {
            return Some(Self::Setup);
        }
        let place =
            ["repo", "url", "package", "path"].iter().find_map(|key| source[key].as_str())?;
        let is_gone = source["source"] == "directory" && !Path::new(place).exists();
        (!is_gone).then(|| Self::Elsewhere(place.to_owned()))
    }
}

fn is_ours(marketplace: &Value, places: &Places) -> bool {
    let path = marketplace["source"]["path"].as_str().map(Path::new);
    path.is_some_and(|path| path == places.plugin() || files::same_file(path, &places.plugin()))
}

fn known_marketplace(places: &Places) -> Option<Value> {
    settings_edit::read(&places.known_marketplaces()).ok()?.get(&[MARKETPLACE])
}

/// A copy from the user's own marketplace is kept, since that is where its updates come from.
pub fn install(
    settings: &mut Document,
    receipt: &mut Receipt,
    places: &Places,
) -> anyhow::Result<Finding> {
    let text = if let Some(Origin::Elsewhere(place)) = Origin::of(settings, places) {
        format!("from the marketplace that you added, {place}")
    } else {
        let folder = places.plugin();
        let path = folder.to_str().context("the path of Claude Code's folder is not Unicode")?;
        let source = json!({"source": "directory", "path": path});
        receipt.set(settings, &[DECLARED[0], DECLARED[1], "source"], source)?;
        format!("in {}", places.show(&folder))
    };
    receipt.set(settings, &ENABLED, json!(true))?;
    Ok(Finding::fine(TOPIC, text))
}

/// Takes the plugin out of the settings, if setup put it there.
pub fn remove(
    settings: &mut Document,
    receipt: &mut Receipt,
    places: &Places,
) -> anyhow::Result<Option<Finding>> {
    let was_ours = Origin::of(settings, places) == Some(Origin::Setup);
    receipt.undo(settings, &ENABLED)?;
    receipt.undo(settings, &DECLARED)?;
    if was_ours {
        settings.remove(&ENABLED, 0);
        settings.remove(&DECLARED, 0);
    }
    Ok(was_ours.then(|| Finding::fine(TOPIC, "removed")))
}

/// Deletes setup's copy, and Claude Code's own record of it, without which `/plugin` would report a
/// broken marketplace from then on.
pub fn delete(places: &Places) -> anyhow::Result<()> {
    if known_marketplace(places).is_some_and(|entry| is_ours(&entry, places)) {
        for (file, path) in [
            (places.installed_plugins(), &["plugins", ID][..]),
            (places.known_marketplaces(), &[MARKETPLACE]),
        ] {
            let edited = settings_edit::edit(&file, |record| {
                record.remove(path, path.len());
                Ok(())
            })?;
            edited.backup.map(fs::remove_file).transpose()?;
        }
    }
    let folder = places.plugin();
    if folder.exists() {
        // An earlier launcher's note of the binary. Anything else there is from another copy of the plugin.
        let _ = fs::remove_file(places.plugin_data().join("checked"));
        let _ = fs::remove_dir(places.plugin_data());
        fs::remove_dir_all(&folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}
