//! Many cases, all inside a step at once.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use planwright_adapters::Sqlite;
use planwright_runtime::{Capability, NewCase};
use tokio::{sync::Barrier, task::JoinSet};

use super::resident;
use crate::bench::counting::{Link, chain, planned};

const STEPS: u32 = 3;
/// It bounds the wait of all the others for a case that has failed.
const PATIENCE: Duration = Duration::from_secs(600);

/// No step ends until every case is inside that step.
pub(super) async fn run(cases: u32, store: &Path) -> Result<usize> {
    let everyone = Arc::new(Barrier::new(cases as usize));
    let meet = move |link: Link| {
        let everyone = Arc::clone(&everyone);
        async move {
            everyone.wait().await;
            Ok(link.count + 1)
        }
    };
    let engine = planned(chain("meet", STEPS))
        .capability(Capability::new("meet", "Wait for the other cases.").timeout(PATIENCE), meet)
        .store(Sqlite::open(store)?)
        .build()?;

    let runs = (0..cases).map(|_| engine.clone()).map(|engine| async move {
        let report = engine.run(NewCase::new()).await?;
        ensure!(*report.goals[0].output == STEPS, "a case is {}: {}", report.status, report.reason.unwrap_or_default());
        Ok(())
    });
    JoinSet::from_iter(runs).join_all().await.into_iter().collect::<Result<()>>()?;
    resident()
}
