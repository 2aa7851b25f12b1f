use proptest::prelude::*;

use super::*;
use crate::reading::holding;

const ALWAYS: awareness::Policy =
    awareness::Policy { from: Tokens(0), within: Tokens(0), step: Tokens(20_000) };
const USUAL: warning::Policy = warning::Policy { warning_at: 84, critical_at: 94, every: 5 };
const AWARE: Policy = Policy { awareness: Some(ALWAYS), warnings: None };
const WARY: Policy = Policy { awareness: None, warnings: Some(USUAL) };

fn report(
    schedule: &mut Schedule,
    policy: &Policy,
    held: u64,
    results: &Results,
) -> Option<(Line, Fill)> {
    let due = schedule.consider(policy, &holding(held), results)?;
    schedule.spoke(due.0, &due.1, results);
    Some(due)
}

/// One letter for each request of one call: `a`wareness, `w`arning, `c`ritical, or `.` for silence.
fn heard(policy: Policy, sizes: &[u64]) -> String {
    let mut schedule = Schedule::default();
    let letter = |(id, held): (Id, &u64)| {
        let results = Results { calls: &[(id, Tokens::ZERO)], last: id, last_calls: &[id] };
        match report(&mut schedule, &policy, held * 1_000, &results) {
            None => '.',
            Some((Line::Awareness, _)) => 'a',
            Some((Line::Warning(Severity::Warning), _)) => 'w',
            Some((Line::Warning(Severity::Critical), _)) => 'c',
        }
    };
    (0..).zip(sizes).map(letter).collect()
}

fn aware(awareness: awareness::Policy) -> Policy {
    Policy { awareness: Some(awareness), warnings: None }
}

#[test]
fn the_line_comes_on_first_contact_after_a_step_at_a_new_level_and_after_a_drop() {
    assert_eq!(heard(AWARE, &[190, 209, 210, 220, 221, 230, 229, 229]), "a.a.a.a.");
}

#[test]
fn a_step_of_zero_takes_any_growth() {
    assert_eq!(heard(aware(awareness::Policy { step: Tokens(0), ..ALWAYS }), &[50, 51, 51]), "aa.");
}

#[test]
fn either_test_makes_the_line_active() {
    let from = awareness::Policy { from: Tokens(100_000), ..ALWAYS };
    assert_eq!(heard(aware(from), &[99, 100, 30, 101]), ".a.a");
    assert_eq!(
        heard(aware(awareness::Policy { within: Tokens(50_000), ..ALWAYS }), &[316, 317]),
        ".a"
    );
    assert_eq!(
        heard(aware(awareness::Policy { within: Tokens(300_000), ..from }), &[66, 67]),
        ".a"
    );
}

#[test]
fn five_calls_pass_in_silence_between_warnings() {
    assert_eq!(heard(WARY, &[308, 309, 310, 311, 312, 313, 314, 315, 316]), ".w.....w.");
}

#[test]
fn a_rise_to_critical_cuts_the_silence_short_and_a_compaction_resets_it() {
    assert_eq!(heard(WARY, &[310, 344, 345, 346, 30, 310]), "w.c..w");
}

#[test]
fn a_small_drop_does_not_end_the_silence() {
    assert_eq!(heard(WARY, &[320, 322, 321]), "w..");
}

#[test]
fn no_warning_goes_out_that_would_be_read_after_the_compaction() {
    assert_eq!(heard(Policy { awareness: Some(ALWAYS), ..WARY }, &[367]), "a");
}

#[test]
fn large_parallel_results_add_up() {
    let mut schedule = Schedule::default();
    schedule.tell(&holding(100_000));
    let mut result = |id| {
        let results = Results { calls: &[(id, Tokens(12_000))], last: 9, last_calls: &[1, 2] };
        report(&mut schedule, &AWARE, 100_000, &results).map(|(_, fill)| fill.held.to_string())
    };
    assert_eq!([result(1), result(2)], [None, Some("~124k".to_owned())]);
}

#[test]
fn a_line_that_went_out_before_its_request_landed_is_marked_and_not_repeated() {
    let mut schedule = Schedule::default();
    let early = Results { calls: &[(1, Tokens::ZERO)], last: 8, last_calls: &[7] };
    assert!(report(&mut schedule, &AWARE, 50_000, &early).unwrap().1.held.is_estimate());
    let late = Results { calls: &[(2, Tokens::ZERO)], last: 9, last_calls: &[1, 2] };
    assert_eq!(report(&mut schedule, &AWARE, 150_000, &late), None);
}

proptest! {
    #![proptest_config(ctxview_testing::seeded(256))]

    /// Every call is reported by itself and again in its batch, as under two registrations.
    #[test]
    fn never_twice_for_one_request_and_never_silent_on_a_rise(
        requests in prop::collection::vec((1u64..367_000, prop::collection::vec(0u64..30_000, 1..6)), 1..30),
        step in 0u64..100_000,
        every in 0u64..8,
    ) {
        let warnings = warning::Policy { every, ..USUAL };
        let policy = Policy { warnings: Some(warnings), ..aware(awareness::Policy { step: Tokens(step), ..ALWAYS }) };
        let mut schedule = Schedule::default();
        let (mut level, mut severity) = (None, None);
        for (request, (held, sizes)) in (0..).zip(requests) {
            let calls: Vec<_> = (request * 10..).zip(sizes.into_iter().map(Tokens)).collect();
            let ids: Vec<_> = calls.iter().map(|(id, _)| *id).collect();
            let lines: Vec<_> = calls.chunks(1).chain([&calls[..]])
                .filter_map(|calls| report(&mut schedule, &policy, held, &Results { calls, last: request, last_calls: &ids }))
                .collect();
            prop_assert!(lines.len() <= 1);

            let first = holding(held).with_pending(calls[0].1);
            if Some(first.level()) > level {
                prop_assert_eq!(lines.len(), 1);
            }
            if warnings.severity(&first) > severity && !first.compacts_next() {
                prop_assert_eq!(lines.first().map(|(line, _)| *line), warnings.severity(&first).map(Line::Warning));
            }
            if let Some((line, fill)) = lines.first() {
                level = Some(fill.level());
                if let Line::Warning(said) = line {
                    severity = Some(*said);
                }
            }
        }
    }
}
