//! Arguments in, exit code out.

/// Indexing a project makes millions of small allocations on every core. The system's allocator is
/// slow at that.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    playcal_ci::run(std::env::args_os())
}
