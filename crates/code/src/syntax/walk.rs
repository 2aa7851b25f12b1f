//! Walks a text's tree without recursion, asking the language about each node.

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{ParseOptions, Parser, Tree};

use super::finish::Finds;
use super::site::Step;
use super::{Reference, Role, Site, Span, Unparsed};
use crate::language::{Grammar, Language};

/// How deep code may be embedded in code, as macros are in macros.
const DEEPEST_EMBEDDING: usize = 4;

pub(super) fn finds(
    language: &'static Language,
    grammar: &Grammar,
    source: &str,
    deadline: Option<Instant>,
) -> Result<Finds, Unparsed> {
    let mut walk = Walk { language, parser: Parser::new(), deadline, finds: Finds::default() };
    walk.parser.set_language(&(grammar.load)()).map_err(|_| Unparsed::Unsupported)?;
    let tree = walk.tree_of(source)?;
    walk.visit_all(&tree, source, 0, 0)?;
    Ok(walk.finds)
}

struct Walk {
    language: &'static Language,
    parser: Parser,
    deadline: Option<Instant>,
    finds: Finds,
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

impl Walk {
    fn tree_of(&mut self, source: &str) -> Result<Tree, Unparsed> {
        let deadline = self.deadline;
        if is_past(deadline) {
            return Err(Unparsed::OutOfTime);
        }
        let mut check = |_: &tree_sitter::ParseState| {
            if is_past(deadline) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut read = |offset: usize, _| source.as_bytes().get(offset..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut check);
        self.parser.parse_with_options(&mut read, None, Some(options)).ok_or(Unparsed::OutOfTime)
    }

    /// Visits the tree of `source`, which starts at `base` in the file and is `depth` times embedded.
    fn visit_all(
        &mut self,
        tree: &Tree,
        source: &str,
        base: u32,
        depth: usize,
    ) -> Result<(), Unparsed> {
        let mut cursor = tree.walk();
        let mut path: Vec<Step> = Vec::new();
        let mut preamble = Preamble::default();
        for count in 1_u64.. {
            if count % 1024 == 0 && is_past(self.deadline) {
                return Err(Unparsed::OutOfTime);
            }
            let node = cursor.node();
            let kind = node.kind();
            let step = Step {
                node,
                kind,
                field: cursor.field_name().unwrap_or_default(),
                lead: preamble.start_for(node.start_byte(), source),
                is_in_import: path.last().is_some_and(|parent| parent.is_in_import)
                    || self.language.imports.contains(&kind),
            };
            let site = Site { step: &step, above: &path, source };
            let is_comment = kind.ends_with("comment");
            if is_comment || self.language.attributes.contains(&kind) {
                preamble.add(site, is_comment);
                self.finds.asides.push(site.span().moved(base));
            }
            if !is_comment && self.visit(site, base, depth)? && cursor.goto_first_child() {
                path.push(step);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Ok(());
                }
                path.pop();
            }
        }
        Ok(())
    }

    /// Records what a node declares or refers to, and says whether its children are still to visit.
    fn visit(&mut self, site: Site, base: u32, depth: usize) -> Result<bool, Unparsed> {
        let (language, node) = (self.language, site.node());
        if node.is_error() || node.is_missing() {
            self.finds.errors.push(site.span().moved(base));
        }
        let is_leaf = node.child_count() == 0;
        if is_leaf && (site.kind().contains("identifier") || language.names.contains(&site.kind()))
        {
            let role = if site.step.is_in_import {
                Some(Role::Import)
            } else {
                (language.role)(self.whole(site))
            };
            let start = base + site.span().start + raw_prefix(site.text());
            self.finds.references.extend(
                role.filter(|_| !node.is_missing()).map(|role| Reference::new(start, role)),
            );
        }
        if !node.is_named() {
            let is_bracket = matches!(site.kind(), "(" | ")" | "[" | "]" | "{" | "}" | "${")
                && !node.is_missing();
            self.finds.brackets.extend(is_bracket.then(|| base + site.span().end - 1));
            return Ok(!is_leaf);
        }
        if site.above.len() <= Site::FARTHEST {
            self.finds.declarations.extend((language.declare)(site).map(|found| found.moved(base)));
        }
        for name in (language.hidden_names)(site) {
            self.finds.add_unparsed_name(name.moved(base), &site.source[name.range().end..]);
        }
        if let Some(inner) = (language.embedded)(site).filter(|_| depth < DEEPEST_EMBEDDING) {
            let source = &site.source[inner.range()];
            let tree = self.tree_of(source)?;
            if !tree.root_node().has_error() {
                self.visit_all(&tree, source, base + inner.start, depth + 1)?;
                return Ok(false);
            }
        }
        Ok(!is_leaf)
    }

    /// The widest node that a name is the tail of.
    fn whole<'a>(&self, name: Site<'a>) -> Site<'a> {
        let is_tail = |site: &Site| {
            self.language.tails.contains(&site.place()) && !site.text_after().starts_with('.')
        };
        std::iter::once(name).chain(name.ancestors()).find(|site| !is_tail(site)).unwrap_or(name)
    }
}

/// The length of the `r#` that lets a keyword be a name in Rust.
pub(super) fn raw_prefix(name: &str) -> u32 {
    if name.starts_with("r#") { 2 } else { 0 }
}

/// The latest run of comments and attributes that has no blank line or code in it.
#[derive(Default)]
struct Preamble(Option<Span>);

impl Preamble {
    /// Where the run starts if it leads straight to `offset`, else `offset`.
    fn start_for(&self, offset: usize, source: &str) -> u32 {
        let leads_here = |run: &Span| {
            let gap = source.as_bytes().get(run.range().end..offset);
            gap.is_some_and(|gap| {
                gap.trim_ascii_start().is_empty()
                    && gap.iter().filter(|byte| **byte == b'\n').count() < 2
            })
        };
        self.0.filter(leads_here).map_or(offset as u32, |run| run.start)
    }

    fn add(&mut self, site: Site, is_comment: bool) {
        let Span { start, .. } = site.span();
        if self.0.is_some_and(|run| start < run.end) {
            return;
        }
        let before = site.text_before().trim_end_matches([' ', '\t']);
        let follows_code = site.step.lead == start && !before.is_empty() && !before.ends_with('\n');
        let end = start + site.text().trim_end().len() as u32;
        self.0 = (!(is_comment && follows_code)).then_some(Span { start: site.step.lead, end });
    }
}
