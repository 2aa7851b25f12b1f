//! Declarations and references in source code.
//!
//! A file is parsed once into a [`Syntax`]. The questions are answered from those and the files'
//! text, which a [`Codebase`] supplies: nothing here touches the disk.

mod file;
mod language;
mod name;
mod question;
mod sealed;
mod syntax;
mod vocabulary;
mod words;

pub use file::{Codebase, SourceFile, Symbol, is_test};
pub use language::Language;
pub use name::{Name, NotAName};
pub use question::*;
pub use sealed::Sealed;
pub use syntax::{Kind, Role, Syntax, Unparsed};
pub use vocabulary::Vocabulary;
