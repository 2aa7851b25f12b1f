//! `~12 turns left`, at this session's own pace.

use super::Facts;

pub fn text(facts: &Facts) -> Option<String> {
    Some(match facts.snapshot.turns_left? {
        1 => "~1 turn left".to_owned(),
        turns @ ..1_000 => format!("~{turns} turns left"),
        _ => "~999+ turns left".to_owned(),
    })
}
