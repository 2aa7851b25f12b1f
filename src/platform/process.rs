//! The processes that Claude Code starts.

use std::path::PathBuf;

use crate::env::Env;

/// Where the client keeps the output of background tasks, and its scratch files.
pub fn client_scratch(env: &Env) -> PathBuf {
    #[cfg(unix)]
    // SAFETY: `getuid` takes nothing and cannot fail.
    let (temporary, name) = (Some("/tmp".into()), format!("claude-{}", unsafe { libc::getuid() }));
    #[cfg(not(unix))]
    let (temporary, name) = (env.path("TEMP"), "claude");
    env.path("CLAUDE_CODE_TMPDIR").or(temporary).unwrap_or_default().join(name)
}
