//! Joins the bills of many transcripts, so that each request is there once, in one session.
//!
//! Every choice is made from what the files say, never from the order in which they were read.

use std::collections::BTreeMap;
use std::path::Path;

use ctxview_transcript::billing::{Bill, Compaction, Request, Role};
use jiff::Timestamp;

use super::Session;

#[derive(Debug, Default)]
pub struct Ledger {
    origins: Vec<Origin>,
    requests: Vec<Request>,
    compactions: Vec<Compaction>,
}

/// A thread of one file. Of those that record a request, the least is taken to have made it: a
/// resumed or forked copy begins no earlier than its original, and usually goes on after it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    /// A subagent can inherit its parent's records, and never the other way round.
    role: Role,
    began: Timestamp,
    ended: Option<Timestamp>,
    session: String,
    folder: Option<String>,
}

#[derive(Debug)]
pub struct Settled {
    pub sessions: Vec<Session>,
    pub threads: Vec<(usize, Role)>,
    pub requests: Vec<Request>,
    pub compactions: Vec<Compaction>,
}

impl Ledger {
    pub fn add(&mut self, bill: Bill, path: &Path) {
        let offset = self.origins.len() as u32;
        let ended = bill.requests.iter().filter_map(|request| request.time).max();
        let file_stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.origins.extend(bill.threads.into_iter().map(|thread| Origin {
            role: thread.role,
            began: bill.began.unwrap_or(Timestamp::MAX),
            ended,
            session: thread.session.unwrap_or_else(file_stem),
            folder: bill.folder.clone(),
        }));
        let requests = bill.requests.into_iter();
        self.requests.extend(requests.map(|it| Request { thread: it.thread + offset, ..it }));
        let compactions = bill.compactions.into_iter();
        self.compactions
            .extend(compactions.map(|it| Compaction { thread: it.thread + offset, ..it }));
    }

    pub fn settle(self) -> Settled {
        let Self { origins, mut requests, mut compactions } = self;
        let origin = |thread: u32| &origins[thread as usize];

        requests.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        requests.chunk_by_mut(|a, b| a.id == b.id).for_each(tell_apart);
        requests.sort_unstable_by(|a, b| {
            a.id.cmp(&b.id).then_with(|| origin(a.thread).cmp(origin(b.thread)))
        });
        requests.dedup_by(|copy, kept| (copy.id == kept.id).then(|| kept.absorb(copy)).is_some());
        requests.sort_unstable_by(|a, b| a.time.cmp(&b.time).then_with(|| a.id.cmp(&b.id)));

        compactions.sort_by_cached_key(|it| {
            (it.id.clone(), origin(it.thread), it.time, it.before, it.automatic)
        });
        compactions.dedup_by(|copy, kept| copy.id == kept.id);

        // A subagent may work elsewhere, so a session's folder is that of its first thread.
        let mut firsts = BTreeMap::<&str, &Origin>::new();
        for origin in &origins {
            let first = firsts.entry(&origin.session).or_insert(origin);
            *first = origin.min(first);
        }
        let session = |it: &&Origin| Session { id: it.session.clone(), project: it.folder.clone() };
        let sessions: Vec<_> = firsts.values().map(session).collect();
        let thread = |it: &Origin| (sessions.partition_point(|s| s.id < it.session), it.role);
        let threads = origins.iter().map(thread).collect();
        Settled { sessions, threads, requests, compactions }
    }
}

/// Some relays give every reply one id. Copies of one reply agree on its time or on its size, so
/// where these do not, each takes its time into its id.
fn tell_apart(namesakes: &mut [Request]) {
    let opening = |request: &Request| request.passes[0].charges.sent();
    let first = &namesakes[0];
    let sizes_differ = namesakes.iter().any(|it| opening(it) != opening(first));
    let times_differ = namesakes.iter().any(|it| it.time != first.time);
    if sizes_differ && (times_differ || first.time.is_none()) {
        for request in namesakes {
            let mark = request.time.map_or(opening(request).0 as i64, Timestamp::as_millisecond);
            request.id = format!("{}@{mark}", request.id).into();
        }
    }
}

#[cfg(test)]
mod tests {
    use ctxview_core::Tokenizer;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    /// A reply's id, second, input and output.
    type Line = (u8, u8, u64, u64);

    fn settle(files: &[(usize, Vec<Line>)]) -> Vec<(String, Request)> {
        let mut ledger = Ledger::default();
        for (session, lines) in files {
            let line = |(id, second, input, output): &Line| {
                let usage = json!({"input_tokens": input, "output_tokens": output});
                let record = json!({
                    "type": "assistant",
                    "sessionId": session.to_string(),
                    "timestamp": format!("2026-01-01T00:00:{second:02}Z"),
                    "message": {"id": id.to_string(), "model": "m", "usage": usage},
                });
                format!("{record}\n")
            };
            let text: String = lines.iter().map(line).collect();
            let bill = ctxview_transcript::billing::scan(text.as_bytes(), |_| Tokenizer::Current);
            ledger.add(bill.unwrap(), Path::new("file"));
        }
        let Settled { sessions, threads, requests, .. } = ledger.settle();
        let session = |thread: u32| sessions[threads[thread as usize].0].id.clone();
        requests.into_iter().map(|it| (session(it.thread), Request { thread: 0, ..it })).collect()
    }

    fn files() -> impl Strategy<Value = Vec<(usize, Vec<Line>)>> {
        let lines = prop::collection::vec((0..8_u8, 0..4_u8, 1..50_u64, 0..50_u64), 0..10);
        prop::collection::vec((0..4_usize, lines), 0..5)
    }

    proptest! {
        #![proptest_config(ctxview_testing::seeded(256))]

        #[test]
        fn neither_the_order_of_files_nor_a_second_copy_changes_anything(
            (files, shuffled) in files().prop_flat_map(|files| {
                (Just(files.clone()), Just([files.clone(), files].concat()).prop_shuffle())
            })
        ) {
            prop_assert_eq!(settle(&files), settle(&shuffled));
        }

        #[test]
        fn each_id_is_one_request_with_the_most_of_each_count(mut files in files()) {
            files.iter_mut().flat_map(|(_, lines)| lines).for_each(|line| line.1 = line.0);
            let mut expected = BTreeMap::<String, (u64, u64)>::new();
            for (id, _, input, output) in files.iter().flat_map(|(_, lines)| lines) {
                let most = expected.entry(id.to_string()).or_default();
                *most = (most.0.max(*input), most.1.max(*output));
            }
            let counts = |it: &Request| (it.context().charges.input.0, it.context().charges.output.0);
            let mut seen: Vec<_> =
                settle(&files).iter().map(|(_, it)| (it.id.to_string(), counts(it))).collect();
            seen.sort();
            prop_assert_eq!(seen, Vec::from_iter(expected));
        }
    }

    #[test]
    fn what_a_fork_repeats_stays_with_the_session_that_it_came_from() {
        let (first, then) = ((1, 0, 10, 1), (2, 9, 20, 1));
        let settled = settle(&[(0, vec![first, then]), (7, vec![first])]);
        assert_eq!(settled.iter().map(|(session, _)| session).collect::<Vec<_>>(), ["7", "0"]);
    }
}
