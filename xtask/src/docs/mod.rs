//! The reference pages. Their words are the doc comments of the commands and the types.

mod case_file;
mod commands;
mod page;

use crate::{codegen, generated::Generated};

pub(crate) const COMMAND: &str = "cargo xtask docs";

pub(crate) fn files() -> [Generated; 2] {
    [
        Generated { path: "docs/reference/commands.md", text: commands::page(planwright::command()).to_string() },
        Generated { path: "docs/reference/case-file.md", text: case_file::page(&codegen::case_file()).to_string() },
    ]
}
