//! Files that are made from the code, and committed.

use std::fs;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::workspace;

/// What to do with generated files.
#[derive(Args)]
pub(crate) struct Output {
    /// Write nothing, and fail if a file is stale.
    #[arg(long)]
    check: bool,
}

/// What a file ought to hold.
pub(crate) struct Generated {
    /// From the root of the workspace.
    pub(crate) path: &'static str,
    pub(crate) text: String,
}

impl Output {
    /// Writes the files that are stale or, with `--check`, names them and the `command` that mends them.
    pub(crate) fn update(&self, files: &[Generated], command: &str) -> Result<()> {
        let mut stale = files.iter().filter(|file| file.is_stale());
        if !self.check {
            return stale.try_for_each(Generated::write);
        }
        let paths: Vec<_> = stale.map(|file| file.path).collect();
        ensure!(paths.is_empty(), "out of date: {}\nRun `{command}`, and commit the result.", paths.join(", "));
        Ok(())
    }
}

impl Generated {
    fn is_stale(&self) -> bool {
        !fs::read_to_string(workspace::root().join(self.path)).is_ok_and(|text| text == self.text)
    }

    fn write(&self) -> Result<()> {
        let path = workspace::root().join(self.path);
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        folder.and_then(|()| fs::write(&path, &self.text)).with_context(|| format!("cannot write {}", self.path))?;
        println!("wrote {}", self.path);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Generated, Output};

    #[test]
    fn a_check_names_the_files_that_differ_or_are_missing() {
        let files = [
            Generated { path: "xtask/src/main.rs", text: include_str!("main.rs").to_owned() },
            Generated { path: "Cargo.toml", text: String::new() },
            Generated { path: "missing.json", text: String::new() },
        ];
        let error = Output { check: true }.update(&files, "mend").unwrap_err();
        assert_eq!(error.to_string(), "out of date: Cargo.toml, missing.json\nRun `mend`, and commit the result.");
    }
}
