//! What a run has come across, and the first promise that it has seen broken.

use std::{collections::BTreeMap, fmt, ops::Range};

use planwright_runtime::{Entry, Timestamp};
use tokio::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Promise {
    RecordThenAct,
    NothingRepeated,
    NothingLost,
    NothingForbidden,
    StaleResultsDropped,
    StepsInOrder,
    UndoneOnce,
    EndsOrWaits,
}

pub(super) struct Log {
    began: Instant,
    lines: Vec<(u128, Line)>,
    /// How often each fault and feature has occurred.
    pub(super) reached: BTreeMap<&'static str, u64>,
    pub(super) broken: Option<(Promise, String)>,
}

enum Line {
    Said(String),
    /// Events, by their places in the journal. They are put into words only if the trace is read.
    Stored(Range<usize>),
}

impl Log {
    pub(super) fn new() -> Self {
        Log { began: Instant::now(), lines: Vec::new(), reached: BTreeMap::new(), broken: None }
    }

    pub(super) fn now(&self) -> Timestamp {
        Timestamp::default() + self.began.elapsed()
    }

    pub(super) fn say(&mut self, words: impl fmt::Display) {
        self.add(Line::Said(words.to_string()));
    }

    pub(super) fn stored(&mut self, events: Range<usize>) {
        self.add(Line::Stored(events));
    }

    pub(super) fn reach(&mut self, what: &'static str) {
        *self.reached.entry(what).or_default() += 1;
    }

    /// `otherwise` says what is wrong if it does not hold.
    pub(super) fn check(&mut self, promise: Promise, holds: bool, otherwise: fmt::Arguments<'_>) {
        if !holds {
            self.breach(promise, otherwise);
        }
    }

    pub(super) fn breach(&mut self, promise: Promise, how: impl fmt::Display) {
        if self.broken.is_none() {
            self.say(format_args!("BROKEN {promise:?}: {how}"));
            self.broken = Some((promise, how.to_string()));
        }
    }

    /// Each line begins with its milliseconds, and an event has its number too.
    pub(super) fn trace(&self, history: &[Entry]) -> String {
        let lines = self.lines.iter().map(|(ms, line)| match line {
            Line::Said(words) => format!("{ms:>8}       {words}\n"),
            Line::Stored(events) => {
                let entries = history.iter().take(events.end).skip(events.start);
                entries.map(|entry| format!("{ms:>8} {:>4}  {entry}\n", entry.seq)).collect()
            }
        });
        lines.collect()
    }

    fn add(&mut self, line: Line) {
        self.lines.push((self.began.elapsed().as_millis(), line));
    }
}
