//! The commands that read the store, and change nothing.

use planwright_runtime::{CaseStatus, EngineError, Inbox, Listing};

use super::Invocation;
use crate::{
    arguments::StoreFlag,
    exit::{Exit, Failure},
    show::{self, Drawing, Stream, note, print, print_json},
};

impl Invocation {
    pub(super) async fn status(&self, id: &str, store: &StoreFlag) -> Result<Exit, EngineError> {
        let engine = self.open(store, self.builder())?;
        let report = engine.report(id).await?;
        report.warnings.iter().for_each(show::warn);
        if self.json {
            print_json(&report);
            return Ok(Exit::Success);
        }
        let driven = engine.summary(id).await?.is_some_and(|summary| summary.driven);
        Drawing::of(&report).tree(Stream::Out, driven.then(show::now)).lines.into_iter().for_each(print);
        print(show::verdict(&report, store, Stream::Out));
        if report.status == CaseStatus::Running && report.handed_over {
            print(
                "It is with Temporal. A step that no `planwright worker` has taken from its queue counts as running.",
            );
        } else if report.status == CaseStatus::Running && !driven {
            print(format_args!("No process is driving it. To go on: {}", store.command("resume", &[id])));
        }
        Ok(Exit::Success)
    }

    pub(super) async fn log(&self, id: &str, store: &StoreFlag) -> Result<Exit, EngineError> {
        let mut history = self.open(store, self.builder())?.history(id).await?;
        while let Some(entry) = history.next().await? {
            print(if self.json { show::json_line(&entry) } else { show::log_entry(&entry) });
        }
        Ok(Exit::Success)
    }

    pub(super) async fn why(&self, id: &str, step: &str, store: &StoreFlag) -> Result<Exit, EngineError> {
        let why = self.open(store, self.builder())?.why(id, step).await?;
        print(if self.json { show::pretty_json(&why) } else { show::printable(&why.to_string()) });
        Ok(Exit::Success)
    }

    pub(super) async fn list(&self, store: &StoreFlag) -> Result<Exit, Failure> {
        let cases = self.open(store, self.builder())?.cases(&Listing::all()).await?;
        match cases.as_slice() {
            _ if self.json => print_json(&cases),
            [] => note(format_args!("there are no cases in {store}")),
            cases => print(show::cases(cases)),
        }
        Ok(Exit::Success)
    }

    pub(super) async fn inbox(&self, person: Option<&str>, store: &StoreFlag) -> Result<Exit, Failure> {
        let Inbox { mut entries, unreadable, .. } = self.open(store, self.builder())?.inbox(&Listing::all()).await?;
        entries.retain(|entry| person.is_none_or(|person| entry.waiting.is_for(person)));
        for (case, error) in unreadable {
            show::warn(format_args!("case {case} is left out, since it cannot be read: {error}"));
        }
        match entries.as_slice() {
            _ if self.json => print_json(&entries),
            [] => {
                let whom = person.map(|person| format!(" for {}", show::one_line(person))).unwrap_or_default();
                note(format_args!("nothing waits{whom} in {store}"));
            }
            entries => {
                print(show::inbox(entries, show::now()));
                note(format_args!("\n{}", show::how_to_answer(entries, person, store).join("\n")));
            }
        }
        Ok(Exit::Success)
    }
}
