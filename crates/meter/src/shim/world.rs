//! What the mod has told the meter of its machine, and the files that follow from that.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::client::{Settings, Variables};
use crate::options::{Options, Segment};
use crate::{band, places};

#[derive(Deserialize)]
pub struct Told {
    variables: Vec<(String, String)>,
    settings: Settings,
    options: Map<String, Value>,
    platform: String,
    session: String,
}

#[derive(Debug, Default)]
pub struct World {
    pub env: Variables,
    pub settings: Settings,
    pub options: Options,
    pub pid: Option<u32>,
    pub home: Option<String>,
    pub files: Files,
}

/// Each is `None` where the row does not depend on it.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Files {
    hidden: String,
    swept: String,
    /// The session's folder, and the two files that the mod leaves in it.
    folder: String,
    reading: String,
    categories: String,
    record: Option<String>,
    prices: Option<String>,
    shows_branch: bool,
}

impl World {
    pub fn of(Told { variables, settings, options, platform, session }: Told) -> Self {
        let is_windows = platform == "windows";
        let env = Variables::from_iter(variables);
        let options = band::options(&options, &env, &settings);
        let home = env.var(if is_windows { "USERPROFILE" } else { "HOME" }).map(str::to_owned);
        // With no home at all, a path that cannot be made is safer than one in the project.
        let in_home = |rest: &str| format!("{}/{rest}", home.as_deref().unwrap_or("/dev/null"));

        let (variable, usual) = places::state_home(&platform);
        let is_absolute = |path: &&str| is_windows || path.starts_with('/');
        let states = env.var(variable).filter(is_absolute).map_or(in_home(usual), str::to_owned);
        let own = env.var("CTXVIEW_STATE_DIR").map_or(states + "/ctxview", str::to_owned);
        let root = format!("{own}/{}", places::FORMAT);
        let folder = format!("{root}/sessions/{}", places::file_name(&session));
        let config = env.var("CLAUDE_CONFIG_DIR").map_or(in_home(".claude"), str::to_owned);
        let prices =
            env.var("CTXVIEW_PRICES").map_or(config + "/ctxview/prices.json", str::to_owned);

        let needs_record =
            options.nudge || band::status_line_is_ours(&settings, None) == Some(false);
        let files = Files {
            hidden: format!("{root}/{}", places::HIDDEN),
            swept: format!("{root}/{}", places::SWEPT),
            reading: format!("{folder}/{}", places::MOD_READING),
            categories: format!("{folder}/{}", places::CATEGORIES),
            record: needs_record.then(|| format!("{folder}/{}", places::RECORD)),
            prices: (options.nudge || options.segments.contains(&Segment::Cache)).then_some(prices),
            shows_branch: options.segments.contains(&Segment::Branch),
            folder,
        };
        let pid = env.var("CLAUDE_PID").and_then(|pid| pid.parse().ok());
        Self { env, settings, options, pid, home, files }
    }
}
