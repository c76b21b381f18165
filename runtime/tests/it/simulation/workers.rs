//! Workers that go wrong in every way that they may, and the ledger in which they keep what really happened.

use std::collections::{BTreeMap, BTreeSet};

use planwright_runtime::{Job, ModelRequest, WorkError, Worker, WorkerName, async_trait};
use serde_json::{Value, json};

use super::{
    log::{Log, Promise},
    process::{Process, World},
};

/// What the world knows, whatever the journal says.
#[derive(Default)]
pub(super) struct Ledger {
    /// By name, each write that a worker was called for.
    pub(super) writes: BTreeMap<String, Write>,
    /// By name, who has sent an approval of each action.
    pub(super) approvals: BTreeMap<String, BTreeSet<String>>,
    /// The calls that have been neither answered nor overtaken, oldest first.
    out: Vec<(String, u32)>,
}

#[derive(Default)]
pub(super) struct Write {
    /// The key under which it happened, and the worker that knows that key.
    pub(super) happened: Option<(String, Option<WorkerName>)>,
    /// Whether neither its worker nor a person has said that the latest attempt did nothing.
    pub(super) is_open: bool,
    pub(super) is_undoable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mishap {
    Busy,
    RequestLost,
    AnswerLost,
    /// The work is done, and the answer would come after the timeout.
    Late,
    Panic,
    Garbled,
}

pub(super) fn name(input: &Value) -> &str {
    input["name"].as_str().unwrap_or_default()
}

pub(super) fn output(input: &Value) -> Value {
    json!({ "did": name(input) })
}

pub(super) fn is_write(job: &Job) -> bool {
    !matches!(job.capability.as_str(), "read" | "watch")
}

#[async_trait]
impl Worker for Process {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        self.live().await;
        let mishap = self.world.lock().receive(&job);
        if let Some(model) = job.model.as_ref().filter(|_| job.input["asks"] == true) {
            model.complete(&ModelRequest::new("", "Well?")).await.map_err(WorkError::try_again)?;
        }
        self.dawdle(15).await;
        let result = self.world.with(|World { ledger, log, .. }| match mishap {
            Some(Mishap::RequestLost) => Err(WorkError::unknown("the line went dead")),
            Some(Mishap::Busy) => Err(ledger.decline(&job, WorkError::try_again("it is busy"))),
            _ if job.input["fails"] == true => Err(ledger.decline(&job, WorkError::failed("it broke down"))),
            _ => Ok(ledger.carry_out(&job, log)),
        });
        self.dawdle(15).await;
        self.world.with(|World { ledger, log, .. }| ledger.answer(&job, log));
        match mishap {
            Some(Mishap::AnswerLost) => Err(WorkError::unknown("the line went dead")),
            Some(Mishap::Late) => std::future::pending().await,
            // Unlike `panic!`, this prints nothing.
            Some(Mishap::Panic) => std::panic::resume_unwind(Box::new("it fell over")),
            Some(Mishap::Garbled) => result.map(|_| json!("garbled")),
            Some(Mishap::Busy | Mishap::RequestLost) | None => result,
        }
    }
}

impl World {
    fn receive(&mut self, job: &Job) -> Option<Mishap> {
        use Mishap::*;
        let World { dice, weather, ledger, witness, log, .. } = self;
        let mishaps = [Busy, Busy, Busy, RequestLost, AnswerLost, AnswerLost, Late, Panic, Garbled];
        let mishap = dice.chance(weather.mishaps).then(|| dice.pick(&mishaps));
        log.say(format_args!("`{}` is called with {}; mishap: {mishap:?}", job.capability, job.input));
        mishap.inspect(|mishap| {
            log.reach(match mishap {
                Busy => "worker: busy",
                RequestLost | AnswerLost => "worker: outcome unknown",
                Late => "worker: later than its timeout",
                Panic => "worker: panics",
                Garbled => "worker: output garbled",
            });
        });
        witness.attest(job, log);
        ledger.admit(job, log);
        mishap
    }
}

impl Ledger {
    pub(super) fn has_happened(&self, name: &str) -> bool {
        self.writes.get(name).is_some_and(|write| write.happened.is_some())
    }

    fn admit(&mut self, job: &Job, log: &mut Log) {
        let (name, has) = (name(&job.input), |key| job.input[key] == true);
        let needed = if has("quorum") { 2 } else { usize::from(has("held") || job.capability == "pay") };
        let given = self.approvals.get(name).map_or(0, BTreeSet::len);
        log.check(Promise::NothingForbidden, !has("denied"), format_args!("`{name}` ran, and it is denied"));
        log.check(Promise::NothingForbidden, given >= needed, format_args!("`{name}` ran with {given} approvals"));
        if is_write(job) {
            let write = self.writes.entry(name.to_owned()).or_default();
            let may_run = !write.is_open || job.capability == "idempotent";
            log.check(
                Promise::NothingRepeated,
                may_run,
                format_args!("`{name}` was tried again, and nobody had asked"),
            );
            (write.is_open, write.is_undoable) = (true, has("undoable"));
        }
        self.out.push((job.idempotency_key.clone(), job.attempt));
    }

    fn decline(&mut self, job: &Job, error: WorkError) -> WorkError {
        self.writes.entry(name(&job.input).to_owned()).and_modify(|write| write.is_open = false);
        error
    }

    /// An idempotent worker does nothing for a key that it has had.
    fn carry_out(&mut self, job: &Job, log: &mut Log) -> Value {
        let (name, under) = (name(&job.input), (job.idempotency_key.clone(), job.worker.clone()));
        if let Some(write) = self.writes.get_mut(name) {
            let is_known = job.capability == "idempotent" && write.happened.as_ref() == Some(&under);
            let is_first = write.happened.replace(under).is_none();
            log.say(format_args!("`{name}` {}", if is_known { "is known by its key" } else { "happens" }));
            log.check(Promise::NothingRepeated, is_first || is_known, format_args!("`{name}` happened twice"));
        }
        output(&job.input)
    }

    fn answer(&mut self, job: &Job, log: &mut Log) {
        let place = self.out.iter().position(|(key, attempt)| *key == job.idempotency_key && *attempt == job.attempt);
        match place {
            Some(place) => drop(self.out.drain(..=place)),
            None => log.reach("result: overtaken by a later one"),
        }
    }
}
