//! What a language sees of a tree, and what it answers with.

use tree_sitter::Node;

use super::{Kind, Span};

/// One node on the way down from the root.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step<'a> {
    pub node: Node<'a>,
    pub kind: &'static str,
    /// The field of its parent that it fills, or nothing.
    pub field: &'static str,
    /// Where the comments and attributes directly above it start.
    pub lead: u32,
    pub is_in_import: bool,
}

/// A node with its ancestors at hand: tree-sitter finds a parent by searching from the root.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(super) step: &'a Step<'a>,
    pub(super) above: &'a [Step<'a>],
    pub(super) source: &'a str,
}

impl<'a> Site<'a> {
    /// How far any search goes from a node, so that a deep tree takes no more than linear time.
    /// Nothing deeper than this is a declaration.
    pub const FARTHEST: usize = 200;

    pub fn node(self) -> Node<'a> {
        self.step.node
    }

    pub fn kind(self) -> &'static str {
        self.step.kind
    }

    /// The kind of its parent, and the field there that it fills.
    pub fn place(self) -> (&'static str, &'static str) {
        (self.above.last().map_or("", |parent| parent.kind), self.step.field)
    }

    fn parent(&self) -> Option<Self> {
        let (step, above) = self.above.split_last()?;
        Some(Self { step, above, ..*self })
    }

    /// Its parent. The root is its own.
    pub fn up(self) -> Self {
        self.parent().unwrap_or(self)
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), Self::parent).take(Self::FARTHEST)
    }

    /// The outermost of the ancestors of these kinds that directly wrap it, or itself.
    pub fn within(self, kinds: &[&str]) -> Self {
        self.ancestors().take_while(|outer| kinds.contains(&outer.kind())).last().unwrap_or(self)
    }

    pub fn child(self, field: &str) -> Option<Node<'a>> {
        self.node().child_by_field_name(field)
    }

    pub fn child_of_kind(self, kind: &str) -> Option<Node<'a>> {
        self.node().children(&mut self.node().walk()).find(|child| child.kind() == kind)
    }

    pub fn span(self) -> Span {
        span_of(self.node())
    }

    /// The text of any node of this tree.
    pub fn of(self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn text(self) -> &'a str {
        self.of(self.node())
    }

    pub fn text_before(self) -> &'a str {
        self.source.get(..self.node().start_byte()).unwrap_or_default()
    }

    pub fn text_after(self) -> &'a str {
        self.source.get(self.node().end_byte()..).unwrap_or_default()
    }

    /// This node as a declaration, by its fields `name`, and `body` or `value`.
    pub fn declares(self, kind: Kind) -> Option<Found> {
        Some(self.declares_as(kind, self.child("name")?))
    }

    pub fn declares_as(self, kind: Kind, name: Node) -> Found {
        let found = Found {
            kind,
            name: span_of(name),
            owner: None,
            lead: self.step.lead,
            extent: self.span(),
            head_end: None,
            is_prototype: false,
        };
        match self.child("body") {
            None => found.value(self.child("value")),
            body => found.body(body),
        }
    }
}

fn span_of(node: Node) -> Span {
    Span::new(node.start_byte(), node.end_byte())
}

/// A declaration, as a language reports it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Found {
    pub(super) kind: Kind,
    pub(super) name: Span,
    pub(super) owner: Option<Span>,
    pub(super) lead: u32,
    pub(super) extent: Span,
    pub(super) head_end: Option<u32>,
    pub(super) is_prototype: bool,
}

impl Found {
    /// Takes in what wraps the declaration, such as `export` or `template <…>`.
    pub fn spanning(self, whole: Site) -> Self {
        Self { lead: whole.step.lead, extent: whole.span(), ..self }
    }

    pub fn owner(self, owner: Node) -> Self {
        Self { owner: Some(span_of(owner)), ..self }
    }

    pub fn prototype(self) -> Self {
        Self { is_prototype: true, ..self }
    }

    pub fn name_ends(self, end: usize) -> Self {
        Self { name: Span { end: end as u32, ..self.name }, ..self }
    }

    pub fn head_ends(self, end: usize) -> Self {
        Self { head_end: Some(end as u32), ..self }
    }

    /// Ends the signature before `body`, or runs it to the end if there is none.
    pub fn body(self, body: Option<Node>) -> Self {
        Self { head_end: body.map(|body| body.start_byte() as u32), ..self }
    }

    /// Keeps a short value in the signature, and leaves out any other.
    pub fn value(self, value: Option<Node>) -> Self {
        const SHORT: usize = 40;
        self.body(value.filter(|value| {
            value.byte_range().len() > SHORT
                || value.start_position().row != value.end_position().row
        }))
    }

    pub(super) fn moved(self, by: u32) -> Self {
        Self {
            name: self.name.moved(by),
            owner: self.owner.map(|owner| owner.moved(by)),
            lead: self.lead + by,
            extent: self.extent.moved(by),
            head_end: self.head_end.map(|end| end + by),
            ..self
        }
    }
}
