//! The arguments of `ctxview doc`.

#[derive(Debug, clap::Args)]
pub struct Args {}
