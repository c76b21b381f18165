//! The `command` worker: from a job to a process, and from how the process ended to an answer.

use async_trait::async_trait;
use planwright_common_spi::{Job, WorkError, Worker};
use planwright_engine_api::Excess;
use serde_json::Value;

use super::{
    process::{self, Ended, Mishap, STDOUT_LIMIT},
    program::{self, Program, TRY_AGAIN},
};

pub(super) struct CommandWorker(pub(super) Program);

#[async_trait]
impl Worker for CommandWorker {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        let (program, mut command) = self.0.command(&job.scope())?;
        command.env("PLANWRIGHT_IDEMPOTENCY_KEY", &job.idempotency_key).env("PLANWRIGHT_INSTANCE", &job.instance);
        match process::run(command, format!("{}\n", job.input).as_bytes()).await {
            Ok(ended) => answer(&program, ended),
            Err(Mishap::NotStarted(error)) => Err(self.0.not_started(&program, &error)),
            Err(Mishap::Unguarded(error)) => Err(program::unguarded(&program, &error)),
            Err(Mishap::TooMuchOutput) => Err(WorkError::Unknown(format!(
                "`{program}` wrote more than the limit of {} MiB to stdout; write large results to a file",
                STDOUT_LIMIT >> 20
            ))),
            Err(Mishap::Lost(error)) => Err(WorkError::Unknown(format!("lost track of `{program}`: {error}"))),
        }
    }
}

fn answer(program: &str, Ended { status, stdout, stderr }: Ended) -> Result<Value, WorkError> {
    let reason = || match stderr.as_str() {
        "" => format!("`{program}` {}", program::ending(status)),
        stderr => format!("`{program}` {}: {stderr}", program::ending(status)),
    };
    match status.code() {
        Some(0) => output(program, &stdout),
        Some(TRY_AGAIN) => Err(WorkError::try_again(reason())),
        Some(_) => Err(WorkError::Failed(reason())),
        None => Err(WorkError::Unknown(reason())),
    }
}

/// The work was done, so an output that cannot be read must not count as a failure after which it could be done again.
fn output(program: &str, stdout: &[u8]) -> Result<Value, WorkError> {
    let text = str::from_utf8(stdout).map_err(|error| {
        let at = error.valid_up_to();
        WorkError::Unknown(format!("the output of `{program}` is not UTF-8 at byte {at}; encode binary data as text"))
    })?;
    if let Some(excess) = Excess::of_json(text) {
        return Err(WorkError::Unknown(format!("the output of `{program}` {excess}")));
    }
    let line = text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text);
    Ok(serde_json::from_str(text).unwrap_or_else(|_| line.into()))
}
