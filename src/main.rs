use std::process::ExitCode;

fn main() -> ExitCode {
    ctxview::main()
}
