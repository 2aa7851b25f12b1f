//! The arguments of `ctxview run`.

#[derive(Debug, clap::Args)]
pub struct Args {}
