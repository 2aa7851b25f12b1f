//! The history, divided by day, project, session, model, size or tool.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ctxview_core::Tokens;
use jiff::civil::Date;
use serde::Serialize;

use super::History;
use super::tally::Tally;

/// Where each band of context size starts.
const SIZES: [u64; 5] = [0, 50_000, 100_000, 200_000, 400_000];
/// Where each band of session length starts, in requests.
const LENGTHS: [u64; 5] = [0, 25, 100, 250, 1_000];

/// The requests that have a key in common.
#[derive(Debug, Default, Serialize)]
pub struct Row<K> {
    #[serde(flatten)]
    pub key: K,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct DayKey {
    #[serde(serialize_with = "as_text")]
    pub day: Option<Date>,
}

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ProjectKey<'a> {
    pub project: Option<&'a str>,
}

#[derive(Debug, Default, Serialize)]
pub struct SessionKey<'a> {
    pub session: &'a str,
    pub project: Option<&'a str>,
    #[serde(serialize_with = "as_text")]
    pub last_day: Option<Date>,
}

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ModelKey<'a> {
    pub model: &'a str,
}

/// At least `from`, and less than `below`.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Band {
    pub from: u64,
    pub below: Option<u64>,
}

#[derive(Debug, Default, Serialize)]
pub struct LengthKey {
    #[serde(flatten)]
    pub band: Band,
    pub sessions: u64,
}

/// What one tool's results put into the context. The counts are estimates.
#[derive(Debug, Default, Serialize)]
pub struct ToolRow<'a> {
    pub tool: &'a str,
    pub calls: u64,
    pub tokens: Tokens,
    pub largest: Tokens,
}

impl History {
    pub fn by_day(&self) -> Vec<Row<DayKey>> {
        let mut totals = BTreeMap::<_, Tally>::new();
        for request in &self.requests {
            *totals.entry(DayKey { day: self.day_of(request) }).or_default() +=
                &self.tally(request);
        }
        rows(totals)
    }

    pub fn by_session(&self) -> Vec<Row<SessionKey<'_>>> {
        let mut totals = vec![(Tally::default(), None); self.sessions.len()];
        for request in &self.requests {
            let (tally, last) = &mut totals[self.session_of(request)];
            *tally += &self.tally(request);
            *last = Some(request);
        }
        let rows = self.sessions.iter().zip(totals).filter_map(|(session, (tally, last))| {
            let (project, last_day) = (session.project.as_deref(), self.day_of(last?));
            Some(Row { key: SessionKey { session: &session.id, project, last_day }, tally })
        });
        dearest_first(rows.collect())
    }

    pub fn by_model(&self) -> Vec<Row<ModelKey<'_>>> {
        let mut totals = BTreeMap::<_, Tally>::new();
        for request in &self.requests {
            let name = |index: usize| self.model(&request.passes[index].model).name.as_str();
            for (index, model) in (0..request.passes.len()).map(name).enumerate() {
                if (0..index).all(|earlier| name(earlier) != model) {
                    *totals.entry(ModelKey { model }).or_default() +=
                        &self.tally_passes(request, |pass| self.model(&pass.model).name == model);
                }
            }
        }
        dearest_first(rows(totals))
    }

    /// Every band, the empty ones too.
    pub fn by_size(&self) -> Vec<Row<Band>> {
        let mut rows = bands(SIZES, |band| band);
        for request in &self.requests {
            rows[band_of(SIZES, request.held().0)].tally += &self.tally(request);
        }
        rows
    }

    pub fn by_tool(&self) -> Vec<ToolRow<'_>> {
        let mut tools = BTreeMap::<&str, ToolRow<'_>>::new();
        for result in self.requests.iter().flat_map(|request| &request.results) {
            let tool = &*result.tool;
            let row = tools.entry(tool).or_insert(ToolRow { tool, ..ToolRow::default() });
            row.calls += 1;
            row.tokens += result.tokens;
            row.largest = row.largest.max(result.tokens);
        }
        let mut rows: Vec<_> = tools.into_values().collect();
        rows.sort_by_key(|row| Reverse(row.tokens));
        rows
    }
}

pub fn by_project<'a>(sessions: &[Row<SessionKey<'a>>]) -> Vec<Row<ProjectKey<'a>>> {
    let mut totals = BTreeMap::<_, Tally>::new();
    for Row { key, tally } in sessions {
        *totals.entry(ProjectKey { project: key.project }).or_default() += tally;
    }
    dearest_first(rows(totals))
}

/// Every band, the empty ones too. A session's length counts its subagents' requests.
pub fn by_length(sessions: &[Row<SessionKey<'_>>]) -> Vec<Row<LengthKey>> {
    let mut rows = bands(LENGTHS, |band| LengthKey { band, sessions: 0 });
    for session in sessions {
        let row = &mut rows[band_of(LENGTHS, session.tally.requests)];
        row.key.sessions += 1;
        row.tally += &session.tally;
    }
    rows
}

fn rows<K>(totals: BTreeMap<K, Tally>) -> Vec<Row<K>> {
    totals.into_iter().map(|(key, tally)| Row { key, tally }).collect()
}

fn dearest_first<K>(mut rows: Vec<Row<K>>) -> Vec<Row<K>> {
    rows.sort_by_key(|row| Reverse((row.tally.cost, row.tally.charges.sent())));
    rows
}

fn bands<K>(starts: [u64; 5], key: fn(Band) -> K) -> Vec<Row<K>> {
    let band = |index: usize| Band { from: starts[index], below: starts.get(index + 1).copied() };
    (0..starts.len()).map(|index| Row { key: key(band(index)), tally: Tally::default() }).collect()
}

fn band_of(starts: [u64; 5], value: u64) -> usize {
    starts.partition_point(|start| *start <= value) - 1
}

pub fn as_text<S: serde::Serializer>(
    value: &Option<impl ToString>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    value.as_ref().map(ToString::to_string).serialize(serializer)
}
