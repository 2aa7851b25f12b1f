//! What the mod passes on from the client's engine, and what that means to the gauge.
//!
//! Clients before 2.1.358 leave some fields out, so all but the session's id have a default.

use std::path::PathBuf;

use ctxview_core::Tokens;
use ctxview_core::threshold::EngineLimit;
use ctxview_transcript::usage::Usage;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::gauge::categories::Category;
use crate::gauge::{Reported, Sighting};
use crate::host::payload::{self, StatusPayload};
use crate::host::version::Version;

/// The input of `ctxview band`.
#[derive(Debug, Deserialize)]
pub struct Figures {
    pub session: Session,
    usage: SessionUsage,
    #[serde(default)]
    requests: Requests,
    /// The plugin's options as the client has them, with the defaults filled in.
    #[serde(default)]
    pub options: Map<String, Value>,
}

/// The input of `ctxview band --agent`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentFigures {
    pub session: Session,
    pub id: String,
    model: Option<String>,
    token_count: Tokens,
    context_window_size: Tokens,
    #[serde(default)]
    pub options: Map<String, Value>,
}

#[derive(Debug, Deserialize)]
pub struct Session {
    pub id: String,
    pub root: PathBuf,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    model: Option<String>,
    version: Option<String>,
    prompt: Option<String>,
}

/// What the mod has seen of the main thread's requests.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Requests {
    /// By this process, in any session.
    has_sent: bool,
    replies: u64,
    lacks_usage: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SessionUsage {
    /// In milliseconds since 1970.
    started_at: f64,
    context: Context,
    cost: Option<Cost>,
    prompt_cache: Option<PromptCache>,
    rate_limits: Vec<RateLimit>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Context {
    window: Option<Tokens>,
    breakdown: Breakdown,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Breakdown {
    /// The last request's, and of an advisor request already its last pass.
    api_usage: Option<Usage>,
    total_tokens: Option<Tokens>,
    is_auto_compact_enabled: Option<bool>,
    auto_compact_threshold: Option<Tokens>,
    autocompact_source: String,
    model_label: Option<String>,
    categories: Vec<Share>,
}

#[derive(Debug, Deserialize)]
struct Share {
    kind: String,
    #[serde(flatten)]
    category: Category,
}

#[derive(Debug, Deserialize)]
struct Cost {
    usd: f64,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PromptCache {
    is_warm: Option<bool>,
    ttl: Option<String>,
    /// In milliseconds since 1970.
    expires_at: Option<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RateLimit {
    kind: String,
    percent_used: Option<f64>,
    resets_at: Option<String>,
}

impl Figures {
    pub fn sighting(&self) -> Sighting<'_> {
        let Context { window, breakdown } = &self.usage.context;
        let reported = match &breakdown.api_usage {
            Some(usage) if !usage.held().is_zero() => {
                Reported::Usage { held: usage.held(), output: usage.context().output }
            }
            _ if self.requests.lacks_usage => Reported::Unbilled,
            _ => Reported::Nothing,
        };
        Sighting {
            model: self.session.model.as_deref(),
            window: *window,
            version: self.session.version(),
            reported,
            used_percentage: None,
            replies: self.requests.replies,
            turn: self.session.prompt.as_deref(),
            engine_limit: self.limit(),
            engine_estimate: breakdown.total_tokens.filter(|_| reported == Reported::Nothing),
        }
    }

    fn limit(&self) -> Option<EngineLimit> {
        let breakdown = &self.usage.context.breakdown;
        if !breakdown.is_auto_compact_enabled? {
            return Some(EngineLimit::Off);
        }
        match breakdown.autocompact_source.as_str() {
            // It names a threshold here too, but never acts on it.
            "auto" => Some(EngineLimit::Reactive),
            // A smaller default comes into force with the first request.
            "model-default" if !self.requests.has_sent => None,
            _ => breakdown.auto_compact_threshold.map(EngineLimit::At),
        }
    }

    pub fn started_ms(&self) -> u64 {
        self.usage.started_at as u64
    }

    /// What is in the window, as `/context` divides it.
    pub fn categories(&self) -> Vec<Category> {
        let shares = self.usage.context.breakdown.categories.iter();
        shares.filter(|share| share.kind == "used").map(|share| share.category.clone()).collect()
    }

    /// What the optional segments draw on, in the form that the status line gets it.
    pub fn for_segments(&self) -> StatusPayload {
        let SessionUsage { context, cost, prompt_cache, rate_limits, .. } = &self.usage;
        let limit = |kind: &str| {
            let Some(limit) = rate_limits.iter().find(|limit| limit.kind == kind) else {
                return payload::RateLimit::default();
            };
            let reset = limit.resets_at.as_ref().and_then(|time| time.parse().ok());
            payload::RateLimit {
                used_percentage: limit.percent_used,
                resets_at: reset.map(|time: jiff::Timestamp| time.as_second() as f64),
            }
        };
        let mut payload =
            StatusPayload { cwd: self.session.cwd.clone(), ..StatusPayload::default() };
        payload.model.id = self.session.model.clone();
        payload.model.display_name = context.breakdown.model_label.clone();
        payload.cost.total_cost_usd = cost.as_ref().map(|cost| cost.usd);
        payload.rate_limits.five_hour = limit("five_hour");
        payload.rate_limits.seven_day = limit("seven_day");
        payload.prompt_cache = prompt_cache.as_ref().map(|cache| payload::PromptCache {
            caching_observed: Some(cache.expires_at.is_some()),
            warm: cache.is_warm,
            ttl: cache.ttl.clone(),
            expires_at: cache.expires_at.map(|ms| ms / 1e3),
            requests: self.requests.replies,
        });
        payload
    }
}

impl AgentFigures {
    pub fn sighting(&self) -> Sighting<'_> {
        Sighting {
            model: self.model.as_deref(),
            window: Some(self.context_window_size),
            version: self.session.version(),
            // The engine's count has the output in it.
            reported: Reported::Usage { held: self.token_count, output: Tokens::ZERO },
            ..Sighting::default()
        }
    }
}

impl Session {
    fn version(&self) -> Option<Version> {
        self.version.as_deref().and_then(Version::parse)
    }
}
