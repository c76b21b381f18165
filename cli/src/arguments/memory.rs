//! The commands on what outlasts a case.

use std::num::NonZeroUsize;

use clap::{ArgGroup, Args, Subcommand, value_parser};
use planwright_runtime::{NoteKind, Selection};

use super::{Source, StoreFlag};

#[derive(Debug, Subcommand)]
pub(crate) enum Memory {
    /// List the notes in the store, newest first.
    List {
        #[command(flatten)]
        filter: Filter,
        /// How many to list at most.
        #[arg(long, value_name = "N", default_value = "50")]
        limit: NonZeroUsize,
        #[command(flatten)]
        store: StoreFlag,
    },
    /// Forget notes for good, and print them. A case that has recalled one keeps its own copy.
    Forget(Forget),
    /// Give an agent a lasting memory, and print its id.
    Add(Add),
}

#[derive(Debug, Args)]
#[command(
    group = ArgGroup::new("notes").args(["ids", "all", "definition", "owner", "kind"]).required(true).multiple(true)
)]
pub(crate) struct Forget {
    /// The notes, as `memory list` shows them. If one of them is unknown, none is forgotten.
    #[arg(value_name = "ID", conflicts_with_all = ["all", "definition", "owner", "kind"])]
    pub(crate) ids: Vec<String>,
    #[command(flatten)]
    pub(crate) filter: Filter,
    /// Every note in the store.
    #[arg(long, conflicts_with_all = ["definition", "owner", "kind"])]
    all: bool,
    /// Only print them.
    #[arg(long)]
    pub(crate) dry_run: bool,
    #[command(flatten)]
    pub(crate) store: StoreFlag,
}

#[derive(Debug, Args)]
pub(crate) struct Add {
    #[command(flatten)]
    pub(crate) source: Source,
    /// What to remember. The same text is kept once.
    #[arg(value_parser = words)]
    pub(crate) text: String,
    /// Who is to remember it. By default the only agent whose memory is `lasting`, or else `default`.
    #[arg(long, value_name = "NAME")]
    pub(crate) agent: Option<String>,
    /// How much it matters, from 1 to 10.
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u8).range(1..=10))]
    pub(crate) importance: u8,
    #[command(flatten)]
    pub(crate) store: StoreFlag,
}

#[derive(Debug, Args)]
pub(crate) struct Filter {
    /// Only the notes of the case files that have this `name`.
    #[arg(long, value_name = "NAME")]
    definition: Option<String>,
    /// Only those of this agent, worker or person.
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Only those of this kind: `memory`, `plan`, `outcome`, `assignment`, `profile` or `setback`.
    #[arg(long)]
    kind: Option<NoteKind>,
}

impl From<Filter> for Selection {
    fn from(Filter { definition, owner, kind }: Filter) -> Self {
        let mut selection = Selection::all();
        (selection.definition, selection.owner, selection.kind) = (definition, owner, kind);
        selection
    }
}

fn words(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("there is nothing to remember") } else { Ok(text.to_owned()) }
}
