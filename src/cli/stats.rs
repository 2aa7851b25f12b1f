//! The arguments of `ctxview stats`.

#[derive(Debug, clap::Args)]
pub struct Args {}
