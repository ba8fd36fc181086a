//! The `fauxlet` command.

fn main() -> std::process::ExitCode {
    fauxlet::main()
}
