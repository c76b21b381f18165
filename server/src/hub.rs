//! What every request shares.

use planwright_runtime::{CancellationToken, CaseId, CaseSummary, Engine, EngineError};

use crate::{
    access::Tokens,
    capacity::Capacity,
    fault::{Code, Fault},
    metrics::Metrics,
    origins::Origins,
};

#[derive(Debug)]
pub(crate) struct Hub {
    /// At least one.
    engines: Vec<Engine>,
    pub(crate) tokens: Tokens,
    pub(crate) origins: Origins,
    pub(crate) capacity: Capacity,
    pub(crate) metrics: Metrics,
    pub(crate) draining: CancellationToken,
}

impl Hub {
    pub(crate) fn new(engines: Vec<Engine>, tokens: Tokens, origins: Origins, capacity: Capacity) -> Self {
        let metrics = Metrics::of(&engines);
        Hub { engines, tokens, origins, capacity, metrics, draining: CancellationToken::new() }
    }

    pub(crate) fn engines(&self) -> &[Engine] {
        &self.engines
    }

    /// Any engine can read any case.
    pub(crate) fn reader(&self) -> &Engine {
        &self.engines[0]
    }

    pub(crate) fn hosting(&self, definition: &str) -> Option<&Engine> {
        self.engines.iter().find(|engine| engine.definition().name == definition)
    }

    pub(crate) fn running(&self) -> usize {
        self.engines.iter().map(Engine::driving).sum()
    }

    pub(crate) async fn summary(&self, case: &CaseId) -> Result<CaseSummary, Fault> {
        Ok(self.reader().summary(case).await?.ok_or_else(|| EngineError::UnknownCase(case.clone()))?)
    }

    /// The engine that may move a case. To move one is to run its commands, so its definition must be hosted.
    pub(crate) async fn driver_of(&self, case: &CaseId) -> Result<&Engine, Fault> {
        let name = self.summary(case).await?.name;
        let reason =
            || format!("the case `{case}` is of `{name}`, which this server does not host; it can only be read");
        self.hosting(&name).ok_or_else(|| Code::NotHosted.because(reason()))
    }
}
