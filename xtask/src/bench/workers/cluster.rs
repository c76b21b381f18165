//! Fresh services, a server and its workers, for one measurement.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    path::Path,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_postgres::NoTls;

use super::cpu;
use crate::{services::Scratch, workspace};

pub(super) struct Load {
    pub(super) cases: usize,
    /// Of each case, one after another.
    pub(super) steps: usize,
    pub(super) command: &'static [&'static str],
    pub(super) slots: usize,
}

/// All but the rate are for each step, and the times are the processor's, in milliseconds.
pub(super) struct Measured {
    pub(super) rate: f64,
    /// Without the steps' own commands.
    pub(super) ours: f64,
    pub(super) postgres: f64,
    pub(super) temporal: f64,
    pub(super) bytes: f64,
}

pub(super) struct Cluster<'a> {
    load: &'a Load,
    processes: Vec<Process>,
    url: String,
    store: String,
    services: Scratch,
    _folder: TempDir,
}

struct Process(Child);

impl<'a> Cluster<'a> {
    /// With no workers there is no Temporal, and the server runs the steps.
    pub(super) fn start(binary: &Path, load: &'a Load, workers: usize) -> Result<Self> {
        let (services, folder) = (Scratch::start(workers > 0)?, workspace::scratch()?);
        let definition = json!({
            "name": "bench",
            "capabilities": { "work": { "worker": { "command": load.command } } },
            "goals": { "all": { "steps": vec![json!({ "do": "work" }); load.steps] } },
        });
        fs::write(folder.path().join("case.json"), definition.to_string())?;
        let store = format!("{}/postgres?sslmode=disable", services.postgres.address);
        let spawn = |arguments: &[&str]| {
            let mut command = Command::new(binary);
            command.args(arguments).args(["--store", &store]).current_dir(&folder);
            command.args(services.temporal.iter().flat_map(|temporal| ["--temporal", &temporal.address]));
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map(Process)
        };

        let mut processes = Vec::new();
        for _ in 0..workers {
            let worker = processes.push_mut(spawn(&["worker", "--slots", &load.slots.to_string()])?);
            let said = first_line(worker.0.stderr.as_mut());
            ensure!(said.starts_with("working"), "a worker did not start: {said}");
        }
        let server = processes.push_mut(spawn(&["serve", "case.json", "--port", "0"])?);
        let said = first_line(server.0.stdout.as_mut());
        let url = said.strip_prefix("listening on ").with_context(|| first_line(server.0.stderr.as_mut()))?.to_owned();
        Ok(Cluster { load, processes, url, store, services, _folder: folder })
    }

    /// From the first request until every case has completed. One case has warmed everything up before.
    pub(super) async fn measure(self) -> Result<Measured> {
        let (database, connection) = tokio_postgres::connect(&self.store, NoTls).await?;
        tokio::spawn(connection);
        let count = async |sql| anyhow::Ok(database.query_one(sql, &[]).await?.get::<_, i64>(0) as usize);
        // reqwest wants a provider even for plain HTTP.
        #[allow(deprecated, reason = "it is never used, and aws-lc takes minutes to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = reqwest::Client::builder().no_proxy().build()?;
        let run = async |cases, in_all| {
            for _ in 0..cases {
                let request = client.post(format!("{}api/cases", self.url)).json(&json!({ "definition": "bench" }));
                request.send().await?.error_for_status()?.json::<Value>().await?;
            }
            let deadline = Instant::now() + Duration::from_secs(600);
            while count("SELECT count(*) FROM planwright.cases WHERE status = 'completed'").await? < in_all {
                ensure!(Instant::now() < deadline, "the cases have not completed");
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            Ok(())
        };
        let spent = async || {
            let ours = self.processes.iter().map(|it| cpu::own(it.0.id())).sum::<Result<f64>>()?;
            let postgres = self.services.postgres.pid().map_or(Ok(0.0), cpu::with_children)?;
            let temporal = self.services.temporal.as_ref().and_then(|it| it.pid()).map_or(Ok(0.0), cpu::own)?;
            let size =
                "SELECT pg_total_relation_size('planwright.commits') + pg_total_relation_size('planwright.cases')";
            anyhow::Ok([ours, postgres, temporal, count(size).await? as f64])
        };

        run(1, 1).await?;
        let (before, began) = (spent().await?, Instant::now());
        run(self.load.cases, 1 + self.load.cases).await?;
        let (took, after) = (began.elapsed(), spent().await?);
        let steps = (self.load.cases * self.load.steps) as f64;
        let [ours, postgres, temporal, bytes] = std::array::from_fn(|at| (after[at] - before[at]) / steps);
        Ok(Measured { rate: steps / took.as_secs_f64(), ours, postgres, temporal, bytes })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn first_line(pipe: Option<impl Read>) -> String {
    pipe.and_then(|pipe| BufReader::new(pipe).lines().next()?.ok()).unwrap_or_default()
}
