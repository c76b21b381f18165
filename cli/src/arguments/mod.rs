//! The commands. The doc comments are the help, and the reference.

mod examples;
mod flags;
mod hddl;
mod memory;
mod serve;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;
use planwright_runtime::Period;
use serde_json::Value;

pub(crate) use examples::with_examples;
pub(crate) use flags::{Attribution, Driving, Format, ModelFlags, Settlement, Source, StoreFlag, TemporalFlag};
use flags::{json, with_unit};
pub(crate) use hddl::{Hddl, Limits, ProblemFiles};
pub(crate) use memory::{Add, Forget, Memory};
pub(crate) use serve::{Mcp, Serve, Worker};

const AFTERWORD: &str = "\
Begin with `planwright init demo`, and then `planwright run demo/case.yaml`. Each command's `--help` has examples.

Exit codes:
- 0: it worked; a case that was run has completed
- 1: the case failed or was cancelled, or no plan was found
- 2: bad usage, a faulty file, or an unknown case or request; nothing ran
- 3: the case waits for a person, a signal or a long timer
- 4: another process, or Temporal, is driving the case
- 130, 143: stopped by Ctrl-C or SIGTERM; the case can be resumed";

/// Turns goals into checked plans, and runs them so that a crash loses no finished step and repeats no write.
#[derive(Debug, Parser)]
#[command(name = "planwright", version, after_help = AFTERWORD)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print the result as JSON.
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Write a first `case.yaml`, which runs as it stands, and the schema that gives an editor completion.
    Init {
        /// The folder, which is made if need be.
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Report every problem in a case file and its written plans, and warn of likely slips.
    ///
    /// Its MCP servers are started, to list their tools.
    Check(Source),
    /// List the capabilities of a case file, those of its MCP servers included, with their risks.
    Tools {
        #[command(flatten)]
        source: Source,
        /// List only those that the goals of this agent may use. In a conversation it is offered all.
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
    },
    /// Plan every goal and print the plans. No worker runs.
    ///
    /// Memories and earlier plans are read from the store, as for `run`. Nothing is stored.
    Plan(Plan),
    /// Run a case until it ends or only the outside can move it.
    Run(Run),
    /// Talk to an agent, and approve its actions in place.
    Chat(Chat),
    /// Host case files over HTTP, with an inspector for the browser.
    ///
    /// It takes up their unfinished cases and fires their timers. On Ctrl-C or SIGTERM it lets running steps finish.
    Serve(Serve),
    /// Offer the goals of a case file as MCP tools, on stdin and stdout.
    Mcp(Mcp),
    /// Drive the cases that were given to Temporal, and run their steps.
    ///
    /// It needs a binary that was built with the feature `temporal`. On Ctrl-C or SIGTERM it lets running steps finish.
    Worker(Worker),
    /// Go on with a case, by the definition that it started with.
    Resume {
        /// The case.
        id: String,
        /// Take the case away from Temporal, and drive it in this process.
        #[arg(long)]
        here: bool,
        #[command(flatten)]
        driving: Driving,
    },
    /// Show where a case stands.
    Status {
        /// The case.
        id: String,
        #[command(flatten)]
        store: StoreFlag,
    },
    /// Print a case's events, and each revision as a diff.
    Log {
        /// The case.
        id: String,
        #[command(flatten)]
        store: StoreFlag,
    },
    /// Tell how a step came to run, or not to: its goal, its plan, the votes, the policy's verdict and its attempts.
    Why {
        /// The case.
        id: String,
        /// The step, after the steps around it: `pay`, `ship/van`, `ping/0` or `pay/undo`.
        step: String,
        #[command(flatten)]
        store: StoreFlag,
    },
    /// List the cases in the store, oldest first.
    List(StoreFlag),
    /// List what waits across cases: tasks, approvals, steps in doubt, signals and timers.
    Inbox {
        /// List only what this person could answer now.
        #[arg(long = "for", value_name = "NAME")]
        person: Option<String>,
        #[command(flatten)]
        store: StoreFlag,
    },
    /// Let a held action run, and go on with the case.
    ///
    /// Where a rule names approvers, `--by` must be one of them, and the action runs once enough have approved.
    Approve(Answering),
    /// Refuse a held action, which ends its goal unless that is caught, and go on with the case.
    Reject(Answering),
    /// Take a task, so that nobody else may answer it, and go on with the case.
    Claim(Claim),
    /// Answer or decline a task, or say what became of a step in doubt or a failed undo, and go on with the case.
    ///
    /// A task that names candidates, or has been claimed, needs `--by`.
    Settle {
        #[command(flatten)]
        answering: Answering,
        #[command(flatten)]
        settlement: Settlement,
    },
    /// Send a case an event that a step waits for, or will, and go on with the case.
    Signal(Signal),
    /// End a case for good, and undo what its steps declare an `undo` for.
    Cancel {
        /// The case.
        id: String,
        #[command(flatten)]
        attribution: Attribution,
        #[command(flatten)]
        driving: Driving,
    },
    /// Go on from an earlier event of a case, as a new case. A write that the original has made since is held.
    Fork(Fork),
    /// Print a case as JSON lines, for `import`.
    Export {
        /// The case.
        id: String,
        /// Write to this file instead.
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        store: StoreFlag,
    },
    /// Store a case that was exported, and print its id. Nothing runs.
    Import {
        /// What `export` wrote, or `-` for stdin.
        file: PathBuf,
        /// The id to store it under. By default its own.
        #[arg(long, value_name = "NEW")]
        id: Option<String>,
        #[command(flatten)]
        store: StoreFlag,
    },
    /// Remove for good the cases that ended long enough ago, and print their ids.
    Prune {
        /// How long ago, such as `30d`.
        #[arg(long, value_name = "DURATION", value_parser = with_unit)]
        older_than: Period,
        /// Only print them.
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        store: StoreFlag,
    },
    /// List, forget or add to what outlasts cases: memories, plans that have worked, and workers' records.
    #[command(subcommand)]
    Memory(Memory),
    /// Solve a hierarchical planning problem that is written in HDDL, or check a plan for one.
    #[command(subcommand)]
    Hddl(Hddl),
    /// Print the JSON Schema of case files, for editors.
    Schema,
    /// Print the script by which a shell completes these commands.
    Completions {
        /// The shell.
        shell: Shell,
    },
}

#[derive(Debug, Args)]
pub(crate) struct Plan {
    #[command(flatten)]
    pub(crate) source: Source,
    /// How to draw the plans.
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    pub(crate) format: Format,
    /// Also write the plans to this file, for `run --plan`. It is written only if every goal has a plan.
    #[arg(long, value_name = "FILE")]
    pub(crate) out: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) store: StoreFlag,
}

#[derive(Debug, Args)]
pub(crate) struct Run {
    #[command(flatten)]
    pub(crate) source: Source,
    /// The id of the case. An id that exists is resumed, and the file is not read. By default a fresh one is made.
    #[arg(long)]
    pub(crate) id: Option<String>,
    /// Run exactly the plans that `plan --out` wrote, from the facts that they were made for, and revise none.
    #[arg(long, value_name = "FILE")]
    pub(crate) plan: Option<PathBuf>,
    /// Send an agent this message, and print its answer. To a case that exists it is a further message.
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(crate) say: Option<String>,
    /// The agent that the message is for. By default the only one, or else `default`.
    #[arg(long, value_name = "NAME", requires = "say")]
    pub(crate) agent: Option<String>,
    #[command(flatten)]
    pub(crate) driving: Driving,
}

#[derive(Debug, Args)]
pub(crate) struct Chat {
    #[command(flatten)]
    pub(crate) source: Source,
    /// The id of the conversation. One that exists goes on, and the file is not read. By default a fresh one is made.
    #[arg(long)]
    pub(crate) id: Option<String>,
    /// The agent to talk to. By default the one that was spoken to last, the only one, or else `default`.
    #[arg(long, value_name = "NAME")]
    pub(crate) agent: Option<String>,
    #[command(flatten)]
    pub(crate) store: StoreFlag,
}

#[derive(Debug, Args)]
pub(crate) struct Answering {
    /// The case.
    pub(crate) id: String,
    /// The request, as `status` and `inbox` list it.
    pub(crate) request: String,
    #[command(flatten)]
    pub(crate) attribution: Attribution,
    #[command(flatten)]
    pub(crate) driving: Driving,
}

#[derive(Debug, Args)]
pub(crate) struct Claim {
    /// The case.
    pub(crate) id: String,
    /// The task, as `status` and `inbox` list it.
    pub(crate) request: String,
    /// Who takes or releases it: one of its candidates, if it names any.
    #[arg(long, value_name = "NAME")]
    pub(crate) by: String,
    /// Open it to all its candidates again, whoever has it.
    #[arg(long)]
    pub(crate) release: bool,
    #[command(flatten)]
    pub(crate) driving: Driving,
}

#[derive(Debug, Args)]
pub(crate) struct Signal {
    /// The case.
    pub(crate) id: String,
    /// The `event` of a `wait` worker. A signal that comes early is kept.
    pub(crate) name: String,
    /// The output of the step that takes it. By default null.
    #[arg(long, value_name = "JSON", value_parser = json, allow_hyphen_values = true)]
    pub(crate) data: Option<Value>,
    /// Makes it safe to send again: a case takes one signal of a name for each key.
    #[arg(long)]
    pub(crate) key: Option<String>,
    #[command(flatten)]
    pub(crate) driving: Driving,
}

#[derive(Debug, Args)]
pub(crate) struct Fork {
    /// The original, which is left as it is.
    pub(crate) id: String,
    /// The last event to keep, as `log` numbers them.
    #[arg(long, value_name = "SEQ")]
    pub(crate) at: u64,
    /// The id of the new case. By default a fresh one is made.
    #[arg(long = "id", value_name = "NEW")]
    pub(crate) new_id: Option<String>,
    #[command(flatten)]
    pub(crate) driving: Driving,
}
