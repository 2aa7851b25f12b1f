//! Whether the user has hidden the row. It is a file's presence, so asking costs one system call.

use std::io;
use std::path::PathBuf;

use crate::platform::Env;
use crate::state::{Durability, StateDir, write_file};

pub fn marker(env: &Env) -> PathBuf {
    StateDir::of(env).root().join(ctxview_meter::places::HIDDEN)
}

pub fn is_hidden(env: &Env) -> bool {
    marker(env).exists()
}

pub fn set_hidden(env: &Env, hidden: bool) -> io::Result<()> {
    match (hidden, is_hidden(env)) {
        (true, false) => write_file(&marker(env), b"", Durability::Synced),
        (false, true) => std::fs::remove_file(marker(env)),
        _ => Ok(()),
    }
}
