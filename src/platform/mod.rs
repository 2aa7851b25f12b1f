//! Everything that differs between Linux, macOS and Windows.

pub mod browser;
pub mod detach;
mod files;
pub mod liveness;
pub mod process;
pub mod shell;
pub mod stdin;

pub use files::{
    create_private_dir, follow_links, home, keep_owner, make_private, private_file, state_home,
};
