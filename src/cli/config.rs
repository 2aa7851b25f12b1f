//! The arguments of `ctxview config`.

#[derive(Debug, clap::Args)]
pub struct Args {}
