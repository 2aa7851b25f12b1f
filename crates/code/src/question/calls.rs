//! What calls a name, and what its declaration calls.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::usages::{Namesakes, search};
use crate::file::{Codebase, Receiver, SourceFile, Symbol};
use crate::name::Name;
use crate::syntax::{Declaration, Role};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Caller {
    pub path: String,
    /// `None` for code outside any declaration.
    pub name: Option<String>,
    pub lines: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Callee {
    /// As it is written, with a receiver of one word: `self.flush`, `Vec::new`, `.push`.
    pub name: String,
    pub path: String,
    /// The line of the declaration that calls it.
    pub caller_line: u32,
    pub lines: Vec<u32>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Calls {
    /// The declarations of the name, the likeliest first.
    pub declarations: Vec<Symbol>,
    pub callers: Vec<Caller>,
    /// What each of the likeliest declarations calls, in the order of the first call.
    pub callees: Vec<Vec<Callee>>,
    /// How many lines use the name without calling or importing it, as to pass it on.
    pub other_usages: usize,
    pub namesakes: Namesakes,
}

pub fn calls(codebase: &impl Codebase, name: &Name) -> Calls {
    let (found, callees) = search(codebase, name, callees);
    let mut calls = Calls {
        declarations: found.declarations,
        callees,
        namesakes: found.namesakes,
        ..Calls::default()
    };
    for usage in found.usages {
        let same = |last: &&mut Caller| last.path == usage.path && last.name == usage.holder;
        match (usage.role, calls.callers.last_mut().filter(same)) {
            (Role::Call, Some(caller)) => caller.lines.push(usage.line),
            (Role::Call, None) => {
                calls.callers.push(Caller {
                    path: usage.path,
                    name: usage.holder,
                    lines: vec![usage.line],
                });
            }
            (Role::Import, _) => {}
            _ => calls.other_usages += 1,
        }
    }
    calls
}

fn callees(file: &SourceFile, declaration: &Declaration) -> Vec<Callee> {
    let mut line_of = file.line_counter();
    let mut callees: Vec<Callee> = Vec::new();
    let mut places = FxHashMap::default();
    for call in file.references_in(declaration.span).iter().filter(|each| each.role() == Role::Call)
    {
        let name = match file.receiver(*call) {
            Receiver::Written(word, separator) => [word, separator, file.word(*call)].concat(),
            Receiver::None | Receiver::Unknown => file.word(*call).to_owned(),
        };
        let place = *places.entry(name).or_insert_with_key(|name| {
            let (name, path) = (name.clone(), file.path.to_owned());
            callees.push(Callee { name, path, caller_line: declaration.line, lines: Vec::new() });
            callees.len() - 1
        });
        let (lines, line) = (&mut callees[place].lines, line_of(call.offset()));
        lines.extend((lines.last() != Some(&line)).then_some(line));
    }
    callees
}
