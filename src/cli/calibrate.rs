//! The arguments of `ctxview calibrate`.

#[derive(Debug, clap::Args)]
pub struct Args {}
