//! Declarations and references in source code.
