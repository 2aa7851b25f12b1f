//! The arguments of `ctxview handoff`.

#[derive(Debug, clap::Args)]
pub struct Args {}
