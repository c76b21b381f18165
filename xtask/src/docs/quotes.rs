//! Written pages whose code blocks quote other files.
//!
//! A line `<!-- quote PATH ITEM… -->` says what the fenced block after it holds: those top-level items of a Rust file,
//! where `use` stands for its imports; or, with no items, the content of an `insta` snapshot.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::{generated::Generated, workspace};

/// The page with each quotation as its source now has it.
pub(super) fn refreshed(path: &'static str) -> Result<Generated> {
    let read =
        |path: &str| fs::read_to_string(workspace::root().join(path)).with_context(|| format!("cannot read {path}"));
    Ok(Generated { path, text: requote(&read(path)?, read).with_context(|| format!("in {path}"))? })
}

fn requote(page: &str, read: impl Fn(&str) -> Result<String>) -> Result<String> {
    let (mut lines, mut text) = (page.lines(), String::new());
    while let Some(line) = lines.next() {
        text += &format!("{line}\n");
        let Some(source) = line.strip_prefix("<!-- quote ").and_then(|rest| rest.strip_suffix(" -->")) else {
            continue;
        };
        let fence = lines.next().filter(|fence| fence.starts_with("```"));
        let fence = fence.filter(|_| lines.any(|line| line == "```"));
        let fence = fence.with_context(|| format!("no fenced block follows `{line}`"))?;
        let quotation = match source.split_once(' ') {
            Some((path, names)) => items(&read(path)?, names).with_context(|| format!("in {path}"))?,
            None => read(source)?.split_once("\n---\n").with_context(|| format!("{source} is no snapshot"))?.1.into(),
        };
        text += &format!("{fence}\n{}\n```\n", quotation.trim_end());
    }
    Ok(text)
}

/// What is `pub(crate)` only for the sake of tests is shown as private.
fn items(source: &str, names: &str) -> Result<String> {
    let source = source.replace("pub(crate) ", "");
    let (all, mut quoted) = (paragraphs(&source), Vec::new());
    for name in names.split(' ') {
        let before = quoted.len();
        quoted.extend(all.iter().map(String::as_str).filter(|paragraph| name_of(paragraph) == Some(name)));
        ensure!(quoted.len() > before, "there is no item `{name}`");
    }
    Ok(quoted.join("\n\n").trim_end().to_owned())
}

/// In formatted code, an item begins where a blank line is followed by one that is not indented.
fn paragraphs(source: &str) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for part in source.trim_end().split("\n\n") {
        match all.last_mut() {
            Some(item) if part.starts_with(' ') => *item += &format!("\n\n{part}"),
            _ => all.push(part.to_owned()),
        }
    }
    all
}

fn name_of(item: &str) -> Option<&str> {
    let head = item.lines().find(|line| !line.starts_with(['/', '#']))?;
    head.split([' ', '(', ':', '<']).find(|word| !["async", "const", "fn", "struct"].contains(word))
}

#[cfg(test)]
mod tests {
    use super::requote;

    const SOURCE: &str =
        "use a;\n\nuse b;\n\n/// Doc.\npub(crate) async fn one() {\n    1;\n\n    2;\n}\n\nstruct Two;\n";

    fn check(page: &str) -> String {
        let read = |path: &str| Ok(if path == "it.rs" { SOURCE } else { "---\nsource: x\n---\nsaid\n" }.to_owned());
        requote(page, read).unwrap_or_else(|error| format!("{error:#}"))
    }

    #[test]
    fn a_stale_block_gets_the_items_or_the_snapshot_that_it_names() {
        assert_eq!(
            check("<!-- quote it.rs one use -->\n```rust\nold\n```\nProse.\n"),
            "<!-- quote it.rs one use -->\n```rust\n/// Doc.\nasync fn one() {\n    1;\n\n    2;\n}\n\nuse a;\n\nuse b;\n```\nProse.\n"
        );
        assert_eq!(check("<!-- quote it.snap -->\n```text\n```\n"), "<!-- quote it.snap -->\n```text\nsaid\n```\n");
    }

    #[test]
    fn a_missing_item_or_block_is_an_error() {
        assert_eq!(check("<!-- quote it.rs three -->\n```\n```\n"), "in it.rs: there is no item `three`");
        assert_eq!(
            check("<!-- quote it.snap -->\n```\nunclosed\n"),
            "no fenced block follows `<!-- quote it.snap -->`"
        );
    }
}
