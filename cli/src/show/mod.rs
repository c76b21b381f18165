//! What the commands print. Results go to stdout, and progress and errors to stderr.

mod events;
mod graph;
mod inbox;
mod notes;
mod outline;
mod people;
mod progress;
mod remarks;
mod requests;
mod summary;
mod tables;
mod text;
mod tree;

use std::{
    fmt::Display,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::{SystemTime, UNIX_EPOCH},
};

use console::Style;
use planwright_runtime::Timestamp;
use serde::Serialize;

pub(crate) use events::log_entry;
pub(crate) use inbox::{how_to_answer, inbox};
pub(crate) use notes::notes;
pub(crate) use outline::Drawing;
pub(crate) use people::standing;
pub(crate) use progress::{Progress, meanwhile};
pub(crate) use requests::{headline, request};
pub(crate) use summary::{after_planning, answer, outputs, verdict};
pub(crate) use tables::{cases, tools, tools_as_json};
pub(crate) use text::{Sieve, brief, command_line, counted, escape_json, json_line, one_line, pretty_json, printable};

static RESULT_LOST: AtomicBool = AtomicBool::new(false);

/// Where text is bound for, which decides whether it may have colour.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stream {
    Out,
    Err,
}

impl Stream {
    pub(crate) fn style(self) -> Style {
        match self {
            Stream::Out => Style::new().for_stdout(),
            Stream::Err => Style::new().for_stderr(),
        }
    }
}

/// Writes a line of the result.
pub(crate) fn print(line: impl Display) {
    write(Stream::Out, &format!("{line}\n"));
}

pub(crate) fn print_json(value: &impl Serialize) {
    print(pretty_json(value));
}

/// Writes a line of progress, or an error.
pub(crate) fn note(line: impl Display) {
    write(Stream::Err, &format!("{line}\n"));
}

/// Tells of something that a command or a case has gone on without.
pub(crate) fn warn(warning: impl Display) {
    let label = Stream::Err.style().yellow().bold().apply_to("warning");
    note(format_args!("{label}: {}", one_line(&warning.to_string())));
}

/// A reader that has gone away is no error; any other loss of a result is. If stderr fails there is nobody to tell.
pub(crate) fn write(stream: Stream, text: &str) {
    let written = match stream {
        Stream::Out => io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()),
        Stream::Err => io::stderr().write_all(text.as_bytes()).or(Ok(())),
    };
    if let Err(error) = written
        && error.kind() != io::ErrorKind::BrokenPipe
        && !RESULT_LOST.swap(true, Ordering::Relaxed)
    {
        note(format_args!("error: the result could not be written: {error}"));
    }
}

pub(crate) fn a_result_was_lost() -> bool {
    RESULT_LOST.load(Ordering::Relaxed)
}

pub(crate) fn now() -> Timestamp {
    Timestamp::default() + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}
