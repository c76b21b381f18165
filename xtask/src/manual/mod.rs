//! Holds the README and the manual to the product: runs their commands and cases. Its tests check the
//! rest: every command's flags, every key of YAML and every link.
//!
//! A page's blocks run in order, in one shell and a folder of their own. A whole case file becomes `case.yaml` there, and
//! must not fail unless the line above it is `<!-- fails -->`. A block under a line `<!-- not run: REASON -->` only has its commands and flags checked. Rust blocks are doc tests of
//! the binary's crate.

#[cfg(test)]
mod links;
mod markdown;
#[cfg(test)]
mod spelling;

use std::{
    env, fs,
    os::unix::{fs::symlink, process::CommandExt},
    path::{self, Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rustix::process::{Pid, Signal, kill_process_group};

use crate::workspace;
use markdown::{Block, Page};

const PRELUDE: &str = include_str!("prelude.sh");

#[derive(Args)]
pub(crate) struct Manual {
    /// The `planwright` to run.
    #[arg(long, value_name = "PATH")]
    binary: PathBuf,
    /// Only the pages whose paths have this in them.
    only: Option<String>,
}

impl Manual {
    pub(crate) fn run(self) -> Result<()> {
        let (binary, only) = (path::absolute(&self.binary)?, self.only.unwrap_or_default());
        for page in Page::all()?.iter().filter(|page| page.name.contains(&only)) {
            let script = String::from_iter(page.blocks().filter_map(commands));
            if !script.is_empty() {
                eprintln!("running {}", page.name);
                run(&script, &binary).with_context(|| format!("in {}", page.name))?;
            }
        }
        Ok(())
    }
}

fn commands(block: Block<'_>) -> Option<String> {
    match block.language {
        _ if block.above.starts_with("<!-- not run: ") => None,
        "sh" => Some(block.text.to_owned()),
        "yaml" if block.is_whole_case() => {
            let verb = if block.text.contains("\nmodels:") { "check" } else { "run --store :memory:" };
            let ending = if block.above == "<!-- fails -->" { " && exit 1" } else { "" };
            Some(format!("cat >case.yaml <<'END'\n{}END\nplanwright {verb} case.yaml{ending}\ntrue\n", block.text))
        }
        _ => None,
    }
}

fn run(script: &str, binary: &Path) -> Result<()> {
    let folder = workspace::scratch()?;
    symlink(workspace::root().join("examples"), folder.path().join("examples"))?;
    let (log, mut shell) = (folder.path().join("log"), Command::new("bash"));
    let output = fs::File::create(&log)?;
    shell.args(["-c", &format!("{PRELUDE}\n{script}")]).current_dir(&folder).env("BINARY", binary).process_group(0);
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("PLANWRIGHT_")) {
        shell.env_remove(name);
    }
    let mut shell = shell.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn()?;
    let status = shell.wait()?;
    _ = kill_process_group(Pid::from_child(&shell), Signal::KILL);
    ensure!(status.success(), "a command failed:\n{}", fs::read_to_string(log)?);
    Ok(())
}
