//! The arguments of `ctxview doctor`.

#[derive(Debug, clap::Args)]
pub struct Args {}
