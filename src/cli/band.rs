//! The arguments of `ctxview band`.

#[derive(Debug, clap::Args)]
pub struct Args {}
