//! The arguments of `ctxview setup`.

#[derive(Debug, clap::Args)]
pub struct Args {}
