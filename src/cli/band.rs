//! The arguments of `ctxview band`.

/// The row as JSON, for the plugin's mod, from the engine's figures on standard input
#[derive(Debug, clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// Draw a subagent's small meter instead
    #[arg(long)]
    pub agent: bool,
}
