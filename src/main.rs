//! Arguments in, exit code out.

fn main() -> std::process::ExitCode {
    playcal_ci::run(std::env::args_os())
}
