//! A type's supertypes, subtypes and implementations.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::type_graph::{Methods, Type, TypeGraph};
use crate::file::{Codebase, Symbol};
use crate::name::{Name, best};
use crate::syntax::{Kind, Role};

/// How many steps a hierarchy is followed in each direction.
const FARTHEST: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hierarchy {
    /// `None` for a type from outside the project, of which only the subtypes are known.
    pub declaration: Option<Symbol>,
    /// Each is followed by its own, one deeper.
    pub supertypes: Vec<Relative>,
    pub subtypes: Vec<Relative>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Relative {
    pub name: String,
    pub relation: Relation,
    /// 1 for a direct relative.
    pub depth: usize,
    /// The `impl` block that makes it a relative, or else its declaration, if the project has it.
    pub declaration: Option<Symbol>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Extends,
    Implements,
    /// The type has methods with the names and parameter counts of the interface's.
    Satisfies,
}

impl From<Role> for Relation {
    fn from(role: Role) -> Self {
        if role == Role::Implements { Self::Implements } else { Self::Extends }
    }
}

/// The hierarchy of each type that answers to a name.
pub fn hierarchy(codebase: &impl Codebase, name: &Name) -> Vec<Hierarchy> {
    let mut search = Search { codebase, name, graph: TypeGraph::default() };
    search.follow(vec![name.last.clone()], vec![name.last.clone()]);
    let graph = &search.graph;
    let declared = graph.named(&name.last).filter(|index| !graph.types[*index].is_impl());
    let roots = best(declared.filter_map(|index| Some((graph.types[index].fit?, index))));
    if roots.is_empty() {
        let foreign = search.family(None);
        let is_known = !foreign.subtypes.is_empty() || !foreign.supertypes.is_empty();
        return is_known.then_some(foreign).into_iter().collect();
    }
    let with_implicit = |root| {
        let mut family = search.family(Some(root));
        if search.graph.types[root].language.has_implicit_interfaces {
            search.add_implicit(root, &mut family);
        }
        family
    };
    roots.into_iter().map(with_implicit).collect()
}

struct Search<'a, C> {
    codebase: &'a C,
    name: &'a Name,
    graph: TypeGraph,
}

/// The relatives found so far in one direction. Each is listed once, so a cycle ends.
#[derive(Default)]
struct Line {
    relatives: Vec<Relative>,
    listed: FxHashSet<(String, Option<usize>)>,
}

impl<C: Codebase> Search<'_, C> {
    /// Learns all the ancestors of some names, and all the descendants of others.
    fn follow(&mut self, mut up: Vec<String>, mut down: Vec<String>) {
        let (mut risen, mut fallen) = (FxHashSet::default(), FxHashSet::default());
        for _ in 0..=FARTHEST {
            up.retain(|name| risen.insert(name.clone()));
            down.retain(|name| fallen.insert(name.clone()));
            self.graph.learn(self.codebase, self.name, up.iter().chain(&down).cloned());
            let graph = &self.graph;
            let above = up
                .iter()
                .flat_map(|name| graph.named(name))
                .flat_map(|index| &graph.types[index].supertypes);
            up = above.map(|(_, name)| name.clone()).collect();
            let below =
                down.iter().flat_map(|name| graph.extending(name)).map(|index| &graph.types[index]);
            down = below
                .filter(|each| can_be_extended(each))
                .map(|each| each.symbol.name.clone())
                .collect();
        }
    }

    fn family(&self, root: Option<usize>) -> Hierarchy {
        let [mut up, mut down] = [(); 2].map(|()| Line {
            listed: [(self.name.last.clone(), root)].into_iter().collect(),
            relatives: Vec::new(),
        });
        self.rise(&self.name.last, root, 1, &mut up);
        self.descend(&self.name.last, root, 1, &mut down);
        let declaration = root.map(|root| self.graph.types[root].symbol.clone());
        Hierarchy { declaration, supertypes: up.relatives, subtypes: down.relatives }
    }

    fn rise(&self, name: &str, declared: Option<usize>, depth: usize, line: &mut Line) {
        let graph = &self.graph;
        let is_its_impl = |index: &usize| {
            graph.types[*index].is_impl() && graph.resolve(name, *index) == declared
        };
        for index in declared.into_iter().chain(graph.named(name).filter(is_its_impl)) {
            let stated = &graph.types[index];
            for (role, name) in &stated.supertypes {
                let parent = graph.resolve(name, index);
                let shown = if stated.is_impl() { Some(index) } else { parent };
                if depth <= FARTHEST && line.listed.insert((name.clone(), shown)) {
                    let declaration = shown.map(|shown| graph.types[shown].symbol.clone());
                    line.relatives.push(Relative {
                        name: name.clone(),
                        relation: (*role).into(),
                        depth,
                        declaration,
                    });
                    if parent.is_some() {
                        self.rise(name, parent, depth + 1, line);
                    }
                }
            }
        }
    }

    fn descend(&self, name: &str, declared: Option<usize>, depth: usize, line: &mut Line) {
        let graph = &self.graph;
        for index in graph.extending(name).filter(|index| self.may_mean(*index, name, declared)) {
            let child = &graph.types[index];
            if depth > FARTHEST || !line.listed.insert((child.symbol.name.clone(), Some(index))) {
                continue;
            }
            let stated = child.supertypes.iter().find(|(_, supertype)| supertype == name);
            line.relatives.push(relative(
                child,
                stated.map_or(Relation::Extends, |(role, _)| (*role).into()),
                depth,
            ));
            if can_be_extended(child) {
                self.descend(&child.symbol.name, Some(index), depth + 1, line);
            }
        }
    }

    /// Whether `user` may mean the `declared` type by its name: yes, unless its own file has another.
    fn may_mean(&self, user: usize, name: &str, declared: Option<usize>) -> bool {
        let types = &self.graph.types;
        let own = self
            .graph
            .resolve(name, user)
            .filter(|near| types[*near].symbol.path == types[user].symbol.path);
        declared.is_none_or(|declared| types[declared].language == types[user].language)
            && own.is_none_or(|own| Some(own) == declared)
    }

    /// Adds the types that satisfy an interface, or the interfaces that a type satisfies.
    fn add_implicit(&mut self, root: usize, family: &mut Hierarchy) {
        let own = self.method_set(root);
        let wants_types = self.graph.types[root].symbol.kind == Kind::Interface;
        self.graph.learn(self.codebase, self.name, own.iter().map(|(name, _)| name.clone()));
        let is_candidate = |methods: &Methods| !methods.is_disjoint(&own);
        let homes = self.graph.methods.iter().filter(|(_, methods)| is_candidate(methods));
        let candidates: Vec<String> = homes.map(|((_, name), _)| name.clone()).collect();
        // Whatever embeds a candidate has its methods too.
        self.graph.learn(self.codebase, self.name, candidates.iter().cloned());
        let embedding = candidates.iter().flat_map(|name| self.graph.extending(name));
        let embedding: Vec<String> =
            embedding.map(|index| self.graph.types[index].symbol.name.clone()).collect();
        self.follow([candidates, embedding].concat(), Vec::new());

        let relatives = if wants_types { &mut family.subtypes } else { &mut family.supertypes };
        let mut found: Vec<Relative> = Vec::new();
        for (index, other) in self.graph.types.iter().enumerate() {
            let is_listed = || {
                relatives.iter().any(|listed| listed.declaration.as_ref() == Some(&other.symbol))
            };
            if (other.symbol.kind == Kind::Interface) == wants_types || is_listed() {
                continue;
            }
            let theirs = self.method_set(index);
            let (required, offered) = if wants_types { (&own, &theirs) } else { (&theirs, &own) };
            let is_known = wants_types || !self.embeds_foreign(index);
            if is_known && !required.is_empty() && required.is_subset(offered) {
                found.push(relative(other, Relation::Satisfies, 1));
            }
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        relatives.append(&mut found);
    }

    /// A type and all that it embeds.
    fn with_embedded(&self, index: usize) -> Vec<usize> {
        let mut all = vec![index];
        for next in 0.. {
            let Some(&user) = all.get(next) else { break };
            for (_, name) in &self.graph.types[user].supertypes {
                all.extend(self.graph.resolve(name, user).filter(|found| !all.contains(found)));
            }
        }
        all
    }

    fn embeds_foreign(&self, index: usize) -> bool {
        self.with_embedded(index).into_iter().any(|user| {
            self.graph.types[user]
                .supertypes
                .iter()
                .any(|(_, name)| self.graph.resolve(name, user).is_none())
        })
    }

    fn method_set(&self, index: usize) -> Methods {
        let homes = self.with_embedded(index).into_iter().map(|each| self.graph.types[each].home());
        homes.filter_map(|home| self.graph.methods.get(&home)).flatten().cloned().collect()
    }
}

/// A type that derives a trait, or has an `impl` of it, passes it on to nothing.
fn can_be_extended(each: &Type) -> bool {
    let derives = || each.supertypes.iter().all(|(role, _)| *role == Role::Implements);
    matches!(each.symbol.kind, Kind::Class | Kind::Interface) || !derives()
}

fn relative(of: &Type, relation: Relation, depth: usize) -> Relative {
    Relative {
        name: of.symbol.qualified.clone(),
        relation,
        depth,
        declaration: Some(of.symbol.clone()),
    }
}
