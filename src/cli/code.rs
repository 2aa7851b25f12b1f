//! The arguments of `ctxview code`.

#[derive(Debug, clap::Args)]
pub struct Args {}
