//! Finding the active branch in the tree that a transcript's records form.

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Item, Request};

/// Where a record says that it belongs.
pub(super) enum Link<'a> {
    /// The first of a session, or the first after `/clear`.
    Root,
    After(&'a str),
    /// It does not say, so it follows the record before it.
    Unknown,
}

pub(super) enum Role {
    /// On the branch only if a later record descends from it.
    Step,
    /// On the branch whenever its parent is. The results of parallel calls each hang from their own
    /// call, and the conversation goes on from only one of them.
    Follower,
    /// A follower that says nothing about where the conversation stands.
    Progress,
    /// One line of the response with this index.
    Response(usize),
    /// A compaction, with the records that it carried over.
    Boundary { kept: Vec<usize> },
}

struct Node {
    parent: Option<usize>,
    role: Role,
    /// How many of the tree's entries are its own.
    entries: usize,
}

#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    /// Those of all nodes in order. Each line of a response opens with room for its request.
    entries: Vec<Entry>,
    by_uuid: FxHashMap<Box<str>, usize>,
    /// The counts of each, and whether they come from its passes.
    responses: Vec<(Request, bool)>,
    by_message_id: FxHashMap<String, usize>,
    leaf: Option<usize>,
    last_boundary: usize,
}

impl Tree {
    pub fn find(&self, uuid: &str) -> Option<usize> {
        self.by_uuid.get(uuid).copied()
    }

    /// The response that a record which is there already is a line of.
    pub fn response_of(&self, uuid: &str) -> Option<usize> {
        match self.nodes[self.find(uuid)?].role {
            Role::Response(response) => Some(response),
            _ => None,
        }
    }

    /// The index of the response with this id, or of a new one.
    pub fn response(&mut self, message_id: Option<String>, is_new: bool) -> usize {
        let next = self.responses.len();
        let index = message_id.map_or(next, |id| {
            let known = self.by_message_id.entry(id).or_insert(next);
            *known = if is_new { next } else { *known };
            *known
        });
        self.responses.resize(next.max(index + 1), Default::default());
        index
    }

    /// A response's counts are the largest that any of its lines gives. A line that lists the
    /// passes outranks the others, which may describe one that was declined.
    pub fn count(&mut self, response: usize, counts: Request, has_passes: bool) {
        let (known, had_passes) = &mut self.responses[response];
        if has_passes && !*had_passes {
            (known.held, *had_passes) = (counts.held, true);
        } else if has_passes == *had_passes {
            known.held = known.held.max(counts.held);
        }
        known.output = known.output.max(counts.output);
    }

    /// Adds a record, unless it is a copy of one that is there.
    pub fn add(
        &mut self,
        uuid: Option<&str>,
        link: Link,
        role: Role,
        time: Option<Timestamp>,
        items: Vec<Item>,
    ) {
        if uuid.is_some_and(|uuid| self.by_uuid.contains_key(uuid)) {
            return;
        }
        let index = self.nodes.len();
        self.by_uuid.extend(uuid.map(|uuid| (uuid.into(), index)));
        // A parent may never have been written. One from before a compaction was carried over it.
        let parent = match link {
            Link::Root => None,
            Link::After(parent) => self
                .find(parent)
                .filter(|parent| (self.last_boundary..index).contains(parent))
                .or(self.leaf),
            Link::Unknown => self.leaf,
        };
        if matches!(role, Role::Boundary { .. }) {
            self.last_boundary = index;
        }
        if !matches!(role, Role::Progress) {
            self.leaf = Some(index);
        }
        let request = matches!(role, Role::Response(_)).then(|| Item::Request(Request::default()));
        let before = self.entries.len();
        let items = request.into_iter().chain(items);
        self.entries.extend(items.map(|item| Entry { time, in_window: false, item }));
        self.nodes.push(Node { parent, role, entries: self.entries.len() - before });
    }

    /// The entries of the branch that the last record is on, in the order of the file.
    pub fn into_entries(self) -> Vec<Entry> {
        let active = self.active();
        let boundary = self.nodes.iter().enumerate().rev().find_map(|(index, node)| {
            let Role::Boundary { kept } = &node.role else { return None };
            active[index].then(|| (index, FxHashSet::from_iter(kept.iter().copied())))
        });
        let (start, kept) = boundary.unwrap_or_default();
        let mut unannounced: Vec<_> =
            self.responses.into_iter().map(|(counts, _)| Some(counts)).collect();
        let mut entries = self.entries;
        let nodes = self.nodes.iter().enumerate();
        let mut owners = nodes.flat_map(|(index, node)| std::iter::repeat_n(index, node.entries));
        entries.retain_mut(|entry| {
            let Some(index) = owners.next().filter(|index| active[*index]) else { return false };
            entry.in_window = index >= start;
            match (&mut entry.item, &self.nodes[index].role) {
                (Item::Request(counts), Role::Response(response)) => {
                    *counts = unannounced[*response].take().unwrap_or_default();
                    !counts.held.is_zero()
                }
                _ => {
                    entry.in_window |= kept.contains(&index);
                    true
                }
            }
        });
        put_commands_first(&mut entries);
        entries
    }

    fn active(&self) -> Vec<bool> {
        let mut active = vec![false; self.nodes.len()];
        let mut answered = vec![false; self.responses.len()];
        for index in std::iter::successors(self.leaf, |&index| self.nodes[index].parent) {
            active[index] = true;
            if let Role::Response(response) = self.nodes[index].role {
                answered[response] = true;
            }
        }
        for (index, node) in self.nodes.iter().enumerate() {
            active[index] |= match node.role {
                Role::Response(response) => answered[response],
                Role::Follower | Role::Progress => node.parent.is_some_and(|parent| active[parent]),
                Role::Step | Role::Boundary { .. } => false,
            };
        }
        active
    }
}

/// The client records a `/compact` after the compaction that it caused.
fn put_commands_first(entries: &mut [Entry]) {
    let mut compaction = None;
    for at in 0..entries.len() {
        match &entries[at].item {
            Item::Compaction(it) => compaction = (!it.automatic).then_some(at),
            Item::Command(line) if line.text.split_whitespace().next() == Some("/compact") => {
                if let Some(start) = compaction.take() {
                    entries[start..=at].rotate_right(1);
                }
            }
            Item::Command(_) | Item::Prompt(_) | Item::Request(_) => compaction = None,
            _ => {}
        }
    }
}
