//! The arguments of `ctxview uninstall`.

#[derive(Debug, clap::Args)]
pub struct Args {}
