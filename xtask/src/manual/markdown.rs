//! The written pages, and their fenced blocks.

use std::fs;

use anyhow::Result;

use crate::workspace;

pub(super) struct Page {
    /// Its path from the root.
    pub(super) name: String,
    pub(super) text: String,
}

#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub(super) language: &'a str,
    pub(super) text: &'a str,
    /// The line above it, which may be a comment that says how to treat it.
    pub(super) above: &'a str,
}

impl Page {
    pub(super) fn all() -> Result<Vec<Page>> {
        let mut names = vec!["README.md".to_owned(), "CONTRIBUTING.md".to_owned()];
        for entry in fs::read_dir(workspace::root().join("docs"))? {
            names.push(format!("docs/{}", entry?.file_name().display()));
        }
        names.retain(|name| name.ends_with(".md"));
        names.sort();
        names.into_iter().map(Page::read).collect()
    }

    pub(super) fn read(name: String) -> Result<Page> {
        Ok(Page { text: fs::read_to_string(workspace::root().join(&name))?, name })
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        let mut parts = self.text.split("```");
        std::iter::from_fn(move || {
            let (prose, (language, text)) = (parts.next()?, parts.next()?.split_once('\n')?);
            Some(Block { language, text, above: prose.lines().next_back().unwrap_or_default() })
        })
    }
}

impl Block<'_> {
    pub(super) fn is_whole_case(&self) -> bool {
        self.text.starts_with("name:")
    }
}
