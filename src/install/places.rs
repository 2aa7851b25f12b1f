//! The files that an installation involves.

use std::path::{self, Path, PathBuf};

use anyhow::ensure;

use crate::host::paths;
use crate::platform::Env;

#[derive(Debug)]
pub struct Places {
    config: PathBuf,
    home: Option<PathBuf>,
}

impl Places {
    pub fn of(env: &Env) -> anyhow::Result<Self> {
        ensure!(
            env.home.is_some() || env.var_os("CLAUDE_CONFIG_DIR").is_some(),
            "there is no home folder. Set HOME or CLAUDE_CONFIG_DIR, then try again"
        );
        // The plugin's path goes into the settings, and must hold in every folder.
        let config = path::absolute(env.cwd.join(paths::config_dir(env)))?;
        Ok(Self { config, home: env.home.clone() })
    }

    pub fn settings(&self) -> PathBuf {
        self.config.join("settings.json")
    }

    /// Beside the settings that point into it. The user may keep files there too.
    pub fn folder(&self) -> PathBuf {
        self.config.join("ctxview")
    }

    pub fn plugin(&self) -> PathBuf {
        self.folder().join("plugin")
    }

    pub fn receipt(&self) -> PathBuf {
        self.folder().join("setup.json")
    }

    pub fn known_marketplaces(&self) -> PathBuf {
        self.config.join("plugins").join("known_marketplaces.json")
    }

    pub fn installed_plugins(&self) -> PathBuf {
        self.config.join("plugins").join("installed_plugins.json")
    }

    /// The folder that Claude Code gives the plugin, where the launcher builds.
    pub fn plugin_data(&self) -> PathBuf {
        self.config.join("plugins").join("data").join("ctxview-ctxview")
    }

    /// A path for people to read.
    pub fn show(&self, path: &Path) -> String {
        crate::term::from_home(path, self.home.as_deref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_home_the_remedy_is_named() {
        assert!(Places::of(&Env::of(&[])).unwrap_err().to_string().contains("Set HOME"));
    }
}
