//! The commands on whole cases.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use planwright_runtime::{CaseId, Period};

use super::Invocation;
use crate::{
    arguments::{Fork, StoreFlag},
    exit::{Exit, Failure},
    follow::Follower,
    output,
    show::{self, Stream, note, one_line, print, print_json},
};

const LARGEST_IMPORT: u64 = 256 << 20;

impl Invocation {
    pub(super) async fn fork(&self, Fork { id, at, new_id, driving }: Fork) -> Result<Exit, Failure> {
        let engine = self.driver(&driving).await?;
        let (follower, store) = (Follower::new(&driving, self.json)?, &driving.store);
        let fork = engine.fork(&*id, at, new_id.map(CaseId::from)).await.map_err(|error| store.explain(&id, error))?;
        note(format_args!("case {fork} goes on from event {at} of case {id}"));
        follower.follow(&engine.resume(&fork).await.map_err(|error| store.explain(&fork, error))?).await
    }

    pub(super) async fn export(&self, id: &str, out: Option<&Path>, store: &StoreFlag) -> Result<Exit, Failure> {
        if out.is_some_and(|out| output::is_same_file(out, &store.store)) {
            return Err(Failure::usage("`--out` names the store itself", "name another file, such as `case.jsonl`"));
        }
        let text = self.open(store, self.builder())?.export(id).await.map_err(|error| store.explain(id, error))?;
        let text = show::escape_json(&text);
        match out {
            Some(out) => output::write(out, &text)?,
            None => show::write(Stream::Out, &text),
        }
        Ok(Exit::Success)
    }

    pub(super) async fn import(&self, file: &Path, id: Option<String>, store: &StoreFlag) -> Result<Exit, Failure> {
        let text = read(file).map_err(|error| {
            Failure::usage(format!("`{}` cannot be read: {error}", file.display()), "name a file that `export` wrote")
        })?;
        let engine = self.create(store, self.builder())?;
        let id = engine.import(&text, id.map(CaseId::from)).await.map_err(|error| store.explain("", error))?;
        let report = engine.report(&id).await?;
        match self.json {
            true => print_json(&report),
            false => print(one_line(&id)),
        }
        if !report.status.has_ended() {
            note("It has not ended. Going on with it runs whatever commands its definition names.");
            note(store.to_go_on("resume", &[&id]));
        }
        Ok(Exit::Success)
    }

    pub(super) async fn prune(&self, older_than: Period, dry_run: bool, store: &StoreFlag) -> Result<Exit, Failure> {
        let (engine, age) = (self.open(store, self.builder())?, older_than.duration());
        let cases = if dry_run { engine.prunable(age).await? } else { engine.prune(age).await? };
        match self.json {
            true => print_json(&cases),
            false => cases.iter().for_each(|id| print(one_line(id))),
        }
        let verb = if dry_run { "would remove" } else { "removed" };
        note(format_args!("{verb} {}", show::counted(cases.len(), "case")));
        Ok(Exit::Success)
    }
}

fn read(file: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let (mut source, mut text) = (source.take(LARGEST_IMPORT), String::new());
    source.read_to_string(&mut text)?;
    match source.limit() {
        0 => Err(io::Error::other(format!("it is larger than the limit of {} MiB", LARGEST_IMPORT >> 20))),
        _ => Ok(text),
    }
}
