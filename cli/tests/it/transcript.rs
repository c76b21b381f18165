//! What a command did, in a form to read and to snapshot.

use std::{fmt, path::Path, process::ExitStatus};

use regex::Regex;
use serde_json::Value;

pub(crate) struct Outcome {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "\n{self}");
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }

    /// Nothing that it printed could steer a terminal.
    #[track_caller]
    pub(crate) fn is_harmless(&self) {
        let steers = |c: char| (c.is_control() && c != '\n') || ('\u{202a}'..='\u{202e}').contains(&c);
        assert!(!self.stdout.contains(steers) && !self.stderr.contains(steers), "{:?}", self.to_string());
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The id of the first request in the report that it printed.
    #[track_caller]
    pub(crate) fn request(&self) -> String {
        self.json()["waiting"][0]["id"].as_str().expect("the case waits for something").to_owned()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (stream, text) in [("out", &self.stdout), ("err", &self.stderr)] {
            text.lines().try_for_each(|line| writeln!(f, "{}", format!("{stream}| {line}").trim_end()))?;
        }
        match self.status.code() {
            Some(code) => writeln!(f, "exit {code}"),
            None => writeln!(f, "killed"),
        }
    }
}

/// One command's output, without what differs from run to run.
pub(crate) fn redact(text: &str, folder: &Path) -> String {
    let folders = [folder.canonicalize().unwrap(), folder.to_owned()];
    let text = folders.iter().fold(text.to_owned(), |text, folder| text.replace(folder.to_str().unwrap(), "[FOLDER]"));
    let text = replace(&text, r"[0-9-]{10}T[0-9:.]+Z", "[TIME]");
    let text = replace(&text, r"127\.0\.0\.1:[0-9]+", "[ADDRESS]");
    let text = replace(&text, r"(?m)completed in [0-9][0-9a-z ]*$", "completed in [DURATION]");
    let text = replace(&text, r"(?-u:\b)in [0-9]+h[0-9]{2}m", "in [DUE]");
    let text = replace(&text, r"(attempt [0-9]+, after) [0-9][0-9a-z ]*,", "$1 [DURATION],");
    let timed = replace(&text, r"  +[0-9.]+m?s(?-u:\b)", "  [DURATION]");
    // A tree's column of times is as wide as its longest, which pads the rows that have no time too.
    if timed == text { text } else { replace(&timed, r"(─ [^ ]+ [^ \n]+(?: \([^ \n]+\))?)  +", "$1  ") }
}

fn replace(text: &str, pattern: &str, with: &str) -> String {
    Regex::new(pattern).unwrap().replace_all(text, with).into_owned()
}
