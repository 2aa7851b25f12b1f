//! The arguments of `ctxview sessions`.

#[derive(Debug, clap::Args)]
pub struct Args {}
