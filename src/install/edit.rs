//! Changing the settings, the receipt and setup's files together.

use super::copies::{Copy, Update};
use super::receipt::Receipt;
use super::{Places, plugin, released};
use crate::host::settings_edit::{self, Document, Edited, Editor};
use crate::state::clear_drafts;

/// What a change says, and whether it touches any file of setup's own.
pub type Done<T> = Edited<(T, bool)>;

/// What [`carry_out`] would do.
pub fn rehearse<T>(
    places: &Places,
    copies: &[Copy],
    change: impl Fn(&mut Document, &mut Receipt) -> anyhow::Result<T>,
) -> anyhow::Result<Done<T>> {
    let mut settings = settings_edit::read(&places.settings())?;
    let (before, old) = (settings.to_bytes(), receipt(&settings, places)?);
    let mut new = old.clone();
    let value = change(&mut settings, &mut new)?;
    let has_files = Update::of(&old, &new, copies, places).is_needed();
    Ok(Edited { value: (value, has_files), changed: settings.to_bytes() != before, backup: None })
}

/// Applies `change`, and writes those of `copies` that it lists in the receipt.
///
/// Wherever this is cut short, the receipt names all that has been written, and the settings point
/// at nothing that is missing.
pub fn carry_out<T>(
    places: &Places,
    copies: &[Copy],
    change: impl Fn(&mut Document, &mut Receipt) -> anyhow::Result<T>,
) -> anyhow::Result<Done<T>> {
    let path = places.settings();
    let editor = Editor::of_settings(&path)?;
    clear_drafts(&places.receipt());
    let old = receipt(&settings_edit::read(&path)?, places)?;
    let (mut new, mut has_files) = (old.clone(), false);
    let edited = editor.edit(|settings| {
        let before = settings.to_bytes();
        new = old.clone();
        let value = change(settings, &mut new)?;
        if settings.to_bytes() != before {
            settings_edit::ensure_writable(&path)?;
        }
        old.and(&new).save(&places.receipt())?;
        let update = Update::of(&old, &new, copies, places);
        has_files |= update.is_needed();
        update.write().map(|()| (value, has_files))
    })?;
    if plugin::has_files(&old) && !plugin::has_files(&new) {
        plugin::remove_from_clients_records(places)?;
    }
    Update::of(&old, &new, &[], places).remove()?;
    new.save(&places.receipt())?;
    if new != old {
        // This fails, as it should, while anything is kept there.
        let _ = std::fs::remove_dir(places.folder());
    }
    Ok(edited)
}

fn receipt(settings: &Document, places: &Places) -> anyhow::Result<Receipt> {
    let (mut receipt, stored) = Receipt::read(&places.receipt())?.unwrap_or_default();
    released::complete(&mut receipt, &stored, settings, places);
    Ok(receipt)
}
