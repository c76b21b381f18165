//! The reference pages, whose words are the doc comments of the commands and the types; and the pages that quote the
//! examples.

mod case_file;
mod commands;
mod page;
mod quotes;

use anyhow::Result;
use planwright_adapters::CaseFile;

use crate::generated::Generated;

pub(crate) const COMMAND: &str = "cargo xtask docs";

pub(crate) fn files() -> Result<[Generated; 4]> {
    Ok([
        Generated { path: "docs/reference/commands.md", text: commands::page(planwright::command()).to_string() },
        Generated { path: "docs/reference/case-file.md", text: case_file::page(&CaseFile::schema()).to_string() },
        quotes::refreshed("docs/examples.md")?,
        quotes::refreshed("docs/learning.md")?,
    ])
}
