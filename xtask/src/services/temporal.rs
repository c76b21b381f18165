//! Temporal's development server, with a database that outlasts a restart.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result};

use super::server::{Server, free_port};

pub(super) fn prepare(folder: &Path) -> Result<Server> {
    let missing = "there is no `temporal`; install conda-forge's `temporalio-cli`, or pass `--no-temporal`";
    Command::new("temporal").arg("--version").output().context(missing)?;
    let port = free_port()?;
    let settings = format!(
        "server start-dev --headless --ip 127.0.0.1 --port {port} --db-filename temporal.db \
         --sqlite-pragma journal_mode=wal --sqlite-pragma synchronous=off \
         --dynamic-config-value frontend.enableServerVersionCheck=false"
    );
    let mut command = Command::new("temporal");
    command.args(settings.split_whitespace()).current_dir(folder).stdin(Stdio::null());
    Ok(Server::new("temporal", format!("127.0.0.1:{port}"), command, "Server:"))
}
