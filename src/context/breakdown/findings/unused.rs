//! What is sent with every request, and was never used: servers, skills and agents.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use ctxview_core::{Tokens, counted};
use ctxview_transcript::conversation::{AGENT_LIST, Item, Source, server_of};

use super::super::label::quote;
use super::super::{Category, Share};
use super::{Evidence, Finding, Kind};

/// Less is not worth the trouble of turning it off.
const LEAST: Tokens = Tokens(1_000);
const MOST_NAMED: usize = 3;
/// The client lists its own skills like any others, and `/skills` does not offer them.
const BUILT_IN_SKILLS: [&str; 16] = [
    "claude-api",
    "code-review",
    "dataviz",
    "fewer-permission-prompts",
    "init",
    "keybindings-help",
    "loop",
    "plugin-authoring",
    "review",
    "run",
    "schedule",
    "security-review",
    "simplify",
    "update-config",
    "verify",
    "workflow-authoring",
];

/// What the session has made use of, in any of its windows.
#[derive(Default)]
struct Used<'a> {
    servers: BTreeSet<&'a str>,
    skills: BTreeSet<&'a str>,
    agents: BTreeSet<&'a str>,
    requests: usize,
}

pub fn findings(evidence: &Evidence<'_>) -> Vec<Finding> {
    let used = Used::of(evidence);
    // A subagent is given what its session has, and one errand says little of what that needs.
    if used.requests == 0 || evidence.basis.is_subagent {
        return Vec::new();
    }
    let server = |&Share { ref name, tokens, .. }| match name {
        Category::Server(Some(server)) if !used.servers.contains(&**server) => Some(Finding {
            kind: Kind::UnusedServer,
            subject: server.clone(),
            tokens,
            turn: None,
            message: format!("MCP server {server} takes ~{tokens} and was never called."),
            advice: "Turn it off in /mcp where this project does not need it.",
        }),
        _ => None,
    };
    let mut findings: Vec<_> = evidence.categories.iter().filter_map(server).collect();

    let mut skills = listed(evidence, |source| *source == Source::SkillList);
    skills.retain(|name, _| !used.skills.contains(name) && !BUILT_IN_SKILLS.contains(name));
    let advice = "Turn off those that this project does not need, in /skills or /plugin.";
    findings.push(of_listing(Kind::UnusedSkills, "skill", skills, advice));

    let mut agents = listed(evidence, |it| matches!(it, Source::Reminder(it) if it == AGENT_LIST));
    agents.retain(|name, _| !used.agents.contains(name));
    let advice = r#"Take one off the list with "Agent(NAME)" in permissions.deny."#;
    findings.push(of_listing(Kind::UnusedAgents, "agent", agents, advice));
    findings.retain(|finding| finding.tokens >= LEAST);
    findings
}

impl<'a> Used<'a> {
    fn of(evidence: &Evidence<'a>) -> Self {
        let mut used = Self::default();
        for entry in &evidence.conversation.entries {
            match &entry.item {
                Item::Request(_) => used.requests += 1,
                Item::Call(call) => {
                    used.servers.extend(server_of(&call.name));
                    used.skills.extend(call.input["skill"].as_str().map(bare));
                    used.agents.extend(call.input["subagent_type"].as_str());
                }
                Item::Command(line) => used.skills.extend(line.text.split(' ').next().map(bare)),
                Item::Injected(Source::Skill(name), _) => drop(used.skills.insert(name)),
                _ => {}
            }
        }
        used
    }
}

fn bare(command: &str) -> &str {
    command.trim_start_matches('/')
}

/// Each name in the window's listings of one kind, with its share of them.
fn listed<'a>(evidence: &Evidence<'a>, is_it: fn(&Source) -> bool) -> BTreeMap<&'a str, Tokens> {
    let mut sizes = BTreeMap::<_, Tokens>::new();
    for placed in evidence.placed {
        let Item::Injected(source, listing) = placed.item else { continue };
        // An entry is `- name: description`, and its description may run over more lines.
        let mut name = None;
        for line in listing.text.split_inclusive('\n').filter(|_| is_it(source)) {
            let opening =
                line.strip_prefix("- ").and_then(|rest| rest.trim_end().split(": ").next());
            name = opening.filter(|it| !it.is_empty() && !it.contains(' ')).or(name);
            if let Some(name) = name {
                *sizes.entry(name).or_default() +=
                    placed.tokens.scaled(line.len() as u64, listing.text.len() as u64);
            }
        }
    }
    sizes
}

fn of_listing(
    kind: Kind,
    noun: &str,
    unused: BTreeMap<&str, Tokens>,
    advice: &'static str,
) -> Finding {
    let tokens: Tokens = unused.values().copied().sum();
    let mut names: Vec<_> = unused.keys().copied().collect();
    names.sort_by_key(|name| Reverse(unused[name]));
    let named = quote(&names[..names.len().min(MOST_NAMED)].join(", "));
    let more = names.len().saturating_sub(MOST_NAMED);
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    let count = counted(names.len(), noun);
    Finding {
        kind,
        subject: names.join(", "),
        tokens,
        turn: None,
        message: format!(
            "Listing {count} that this session never used takes ~{tokens}: {named}{more}."
        ),
        advice,
    }
}
