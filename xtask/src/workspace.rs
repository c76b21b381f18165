//! The checkout that the chores work on.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

pub(crate) fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// A fresh folder on the checkout's disk. The system's own may be in memory, where a sync costs nothing.
pub(crate) fn scratch() -> io::Result<TempDir> {
    let parent = target().join("tmp");
    fs::create_dir_all(&parent)?;
    tempfile::tempdir_in(parent)
}

/// The cargo that started this program, at the root.
pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// Builds `planwright`, optimised.
pub(crate) fn release_binary() -> Result<PathBuf> {
    release_binary_with("")
}

pub(crate) fn release_binary_with(features: &str) -> Result<PathBuf> {
    let mut cargo = cargo();
    cargo.args(["build", "--release", "--package=planwright", "--message-format=json-render-diagnostics"]);
    let output = cargo.args(["--features", features]).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "the release build failed");
    let mut messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(Result::ok);
    messages.find_map(|message| message["executable"].as_str().map(PathBuf::from)).context("cargo built no binary")
}
