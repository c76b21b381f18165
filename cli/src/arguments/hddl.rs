//! The commands of the HDDL planner.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, Subcommand};
use planwright_runtime::Period;

const SOLVE_EXIT_CODES: &str = "\
Exit codes:
- 0: a plan was printed
- 1: no plan exists, or the time or the memory ran out
- 2: bad usage, a faulty file, or a partial order that was not solved";

const VERIFY_EXIT_CODES: &str = "\
Exit codes:
- 0: the plan solves the problem
- 1: it does not, or the time or the memory ran out
- 2: bad usage, a faulty file, or a partial order that the plan does not follow as it is written";

#[derive(Debug, Subcommand)]
pub(crate) enum Hddl {
    /// Print a plan in the IPC 2020 format.
    #[command(after_help = SOLVE_EXIT_CODES)]
    Solve {
        #[command(flatten)]
        files: ProblemFiles,
        #[command(flatten)]
        limits: Limits,
    },
    /// Check that a plan in the IPC 2020 format solves a problem.
    #[command(after_help = VERIFY_EXIT_CODES)]
    Verify {
        #[command(flatten)]
        files: ProblemFiles,
        /// The plan, or `-` for stdin. Text before `==>` and after `<==` is ignored.
        plan: PathBuf,
        #[command(flatten)]
        limits: Limits,
    },
}

#[derive(Debug, Args)]
pub(crate) struct ProblemFiles {
    /// The HDDL domain.
    pub(crate) domain: PathBuf,
    /// The HDDL problem.
    pub(crate) problem: PathBuf,
}

#[derive(Clone, Copy, Debug, Args)]
pub(crate) struct Limits {
    /// How long the whole command may take, such as `10s`. By default as long as it needs.
    #[arg(long, value_name = "DURATION")]
    pub(crate) timeout: Option<Period>,
    /// How much memory the whole process may hold.
    #[arg(long, value_name = "SIZE", default_value = "4GiB", value_parser = size)]
    pub(crate) memory: ByteSize,
}

fn size(text: &str) -> Result<ByteSize, String> {
    // Other planners take a bare number as megabytes, so one is more likely a slip than a count of bytes.
    let size = text.parse().ok().filter(|_| text.ends_with(char::is_alphabetic));
    size.ok_or_else(|| format!("`{text}` is not a size with a unit, such as `512MiB` or `4GiB`"))
}
