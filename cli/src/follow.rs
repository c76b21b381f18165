//! Follows a running case to its outcome: shows its progress, and stops it cleanly on Ctrl-C.

use std::{io, time::Duration};

use planwright_runtime::{CaseHandle, CaseStatus, EngineError, Entry, Event, Report, StepKind, StepReport, StepStatus};
use tokio::time::Instant;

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
        let temporal = self.driving.temporal.address().into_iter().flat_map(|address| ["--temporal", address]);
        let resume = store.to_go_on("resume", &Vec::from_iter([handle.id().as_str()].into_iter().chain(temporal)));
        let (report, stopped) =
            self.watch(handle).await.map_err(|error| Failure::Midway { error, hint: resume.clone() })?;
        report.warnings.iter().for_each(show::warn);
        match self.results {
            Results::Report => print_json(&report),
            Results::OutputsAndAnswer => show::outputs(&report).chain(show::answer(&report)).for_each(print),
            Results::Answer => show::answer(&report).into_iter().for_each(print),
        }
        let goes_on = self.is_remote() && !report.status.has_ended();
        match stopped.filter(|_| goes_on || report.status == CaseStatus::Running) {
            Some(exit) if self.is_remote() => {
                note(format_args!("case {} goes on with Temporal's workers", report.id));
                Ok(exit)
            }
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

    fn is_remote(&self) -> bool {
        self.driving.temporal.address().is_some()
    }

    /// The last report, and the way to exit if the user asked to stop.
    async fn watch(&mut self, handle: &CaseHandle) -> Result<(Report, Option<Exit>), EngineError> {
        let mut progress = Progress::new(self.driving.quiet);
        let mut history = handle.follow();
        let (mut stopped, mut unattended) = (None, Unattended::new(self.is_remote()));
        let report = loop {
            tokio::select! {
                entry = history.next() => match entry? {
                    Some(entry) => {
                        unattended.note(&entry);
                        if entry.seq > handle.inherited() {
                            progress.event(&entry);
                        }
                    }
                    None => break handle.outcome().await?,
                },
                () = progress.frame_due() => progress.draw(|| history.report()),
                () = unattended.for_long() => {
                    let store = self.store();
                    progress.interject(&format!("Nothing has happened yet. It needs a `planwright worker` on the same Temporal, with the store {store}."));
                },
                exit = self.stops.next() => match stopped.replace(exit) {
                    None => {
                        handle.stop();
                        if !self.is_remote() {
                            progress.interject(stopping(&history.report()));
                        }
                    }
                    Some(_) => break history.report(),
                },
            }
        };
        progress.finish(&report);
        Ok((report, stopped))
    }
}

/// The time since a case was given to Temporal, for as long as nothing has happened to it.
struct Unattended {
    is_remote: bool,
    too_long: Option<Instant>,
}

impl Unattended {
    fn new(is_remote: bool) -> Self {
        Unattended { is_remote, too_long: None }
    }

    fn note(&mut self, entry: &Entry) {
        let has_begun = self.is_remote && matches!(entry.event, Event::CaseHandedOver { .. });
        self.too_long = has_begun.then(|| Instant::now() + Duration::from_secs(5));
    }

    async fn for_long(&mut self) {
        match self.too_long {
            Some(time) => tokio::time::sleep_until(time).await,
            None => std::future::pending().await,
        }
        self.too_long = None;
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
