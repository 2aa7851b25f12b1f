//! The arguments of `ctxview context`.

#[derive(Debug, clap::Args)]
pub struct Args {}
