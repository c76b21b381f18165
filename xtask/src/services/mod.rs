//! Runs a command beside a scratch PostgreSQL and a scratch Temporal on loopback, for the tests that need them.

mod postgres;
mod server;
mod temporal;

use std::{env, process::Command, thread, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::Args;
use tempfile::TempDir;

use server::Server;

#[derive(Args)]
pub(crate) struct Services {
    /// Start only PostgreSQL.
    #[arg(long)]
    no_temporal: bool,
    /// What to run. By default your shell.
    ///
    /// It is given `TEST_POSTGRES`, `TEST_POSTGRES_CA` and `TEST_TEMPORAL`. A server is down for as long as the folder
    /// `TEST_SERVICES` has a file `postgres.down` or `temporal.down`.
    #[arg(last = true)]
    command: Vec<String>,
}

/// The servers are stopped, and their data are removed, when it is dropped.
pub(crate) struct Scratch {
    pub(crate) postgres: Server,
    pub(crate) temporal: Option<Server>,
    folder: TempDir,
}

impl Services {
    pub(crate) fn run(self) -> Result<()> {
        let mut scratch = Scratch::start(!self.no_temporal)?;
        let program = self.command.first().cloned().or(env::var("SHELL").ok()).unwrap_or("sh".to_owned());
        let mut command = Command::new(&program);
        command.args(self.command.iter().skip(1)).env("TEST_SERVICES", scratch.folder.path());
        command.env("TEST_POSTGRES_CA", scratch.folder.path().join(postgres::CERTIFICATE));
        for Server { name, address, .. } in [&scratch.postgres].into_iter().chain(&scratch.temporal) {
            eprintln!("{name} is at {address}, until the command ends");
            command.env(format!("TEST_{}", name.to_uppercase()), address);
        }
        let mut process = command.spawn().with_context(|| format!("cannot run `{program}`"))?;
        while process.try_wait()?.is_none() {
            scratch.obey()?;
            thread::sleep(Duration::from_millis(50));
        }
        ensure!(process.wait()?.success(), "`{program}` failed");
        Ok(())
    }
}

impl Scratch {
    pub(crate) fn start(with_temporal: bool) -> Result<Scratch> {
        // `TMPDIR` may be closed to the user that PostgreSQL runs as.
        let folder = TempDir::new_in("/tmp")?;
        let temporal = with_temporal.then(|| temporal::prepare(folder.path())).transpose()?;
        let mut scratch = Scratch { postgres: postgres::prepare(folder.path())?, temporal, folder };
        scratch.obey().map(|()| scratch)
    }

    fn obey(&mut self) -> Result<()> {
        [&mut self.postgres].into_iter().chain(&mut self.temporal).try_for_each(|it| it.obey(self.folder.path()))
    }
}
