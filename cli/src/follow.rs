//! Follows a running case to its outcome: shows its progress, and stops it cleanly on Ctrl-C.

use std::io;

use planwright_runtime::{CaseHandle, CaseStatus, EngineError, Report, StepKind, StepReport, StepStatus};

use crate::{
    arguments::{Driving, StoreFlag},
    exit::{Exit, Failure},
    show::{self, Progress, Stream, note, print, print_json},
    stops::Stops,
};

pub(crate) struct Follower<'a> {
    driving: &'a Driving,
    results: Results,
    stops: Stops,
}

/// What goes to stdout in the end.
#[derive(PartialEq)]
enum Results {
    Report,
    OutputsAndAnswer,
    Answer,
}

impl<'a> Follower<'a> {
    /// Make it before the case starts: from then on, Ctrl-C does not end the process at once.
    pub(crate) fn new(driving: &'a Driving, json: bool) -> io::Result<Self> {
        let results = if json { Results::Report } else { Results::OutputsAndAnswer };
        Ok(Follower { driving, results, stops: Stops::listen()? })
    }

    /// Leaves out the outputs of goals, which an earlier command has printed.
    pub(crate) fn for_the_answer(self) -> Self {
        if self.results == Results::Report { self } else { Follower { results: Results::Answer, ..self } }
    }

    pub(crate) fn store(&self) -> &StoreFlag {
        &self.driving.store
    }

    pub(crate) async fn follow(mut self, handle: &CaseHandle) -> Result<Exit, Failure> {
        let store = &self.driving.store;
        let resume = store.to_go_on("resume", &[handle.id()]);
        let (report, stopped) =
            self.watch(handle).await.map_err(|error| Failure::Midway { error, hint: resume.clone() })?;
        report.warnings.iter().for_each(show::warn);
        match self.results {
            Results::Report => print_json(&report),
            Results::OutputsAndAnswer => show::outputs(&report).chain(show::answer(&report)).for_each(print),
            Results::Answer => show::answer(&report).into_iter().for_each(print),
        }
        match stopped.filter(|_| report.status == CaseStatus::Running) {
            Some(exit) => {
                note(format_args!("case {} was stopped. {resume}", report.id));
                Ok(exit)
            }
            None => {
                if !self.driving.quiet || report.status != CaseStatus::Completed {
                    note(show::verdict(&report, store, Stream::Err));
                }
                Ok(report.status.into())
            }
        }
    }

    /// The last report, and the way to exit if the user asked to stop.
    async fn watch(&mut self, handle: &CaseHandle) -> Result<(Report, Option<Exit>), EngineError> {
        let mut progress = Progress::new(self.driving.quiet);
        let mut history = handle.history();
        let mut stopped = None;
        let report = loop {
            tokio::select! {
                entry = history.next() => match entry? {
                    Some(entry) if entry.seq > handle.inherited() => progress.event(&entry),
                    Some(_) => {}
                    None => break handle.outcome().await?,
                },
                () = progress.frame_due() => progress.draw(|| history.report()),
                exit = self.stops.next() => match stopped.replace(exit) {
                    None => {
                        handle.stop();
                        progress.interject(stopping(&history.report()));
                    }
                    Some(_) => break history.report(),
                },
            }
        };
        progress.finish(&report);
        Ok((report, stopped))
    }
}

pub(crate) fn stopping(report: &Report) -> &'static str {
    let waits = |step: &StepReport| report.waiting.iter().any(|waiting| waiting.step == step.id);
    match report.steps().any(|step| step.kind == StepKind::Action && step.status == StepStatus::Running && !waits(step))
    {
        true => "Stopping. Steps that are not repeatable finish first; press Ctrl-C again to leave them in doubt.",
        false => "Stopping.",
    }
}
