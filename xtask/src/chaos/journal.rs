//! What the engine says happened, as `planwright log --json` gives it.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde_json::Value;

use super::{CASE, STORE};

#[derive(Default)]
pub(super) struct Journal(pub(super) Vec<Value>);

impl Journal {
    /// It reads a copy of the store, so that the next command finds the real one just as a crash has left it.
    pub(super) fn read(binary: &Path, folder: &Path) -> Result<Journal> {
        let copy = tempfile::tempdir()?;
        for file in ["", "-wal", "-journal"].map(|suffix| format!("{STORE}{suffix}")) {
            if folder.join(&file).exists() {
                fs::copy(folder.join(&file), copy.path().join(&file))?;
            }
        }
        let log = Command::new(binary).args(["log", CASE, "--json", "--store", STORE]).current_dir(&copy).output()?;
        let said = String::from_utf8_lossy(&log.stderr);
        ensure!(log.status.success() || said.contains("there is no case"), "the log cannot be read: {said}");

        let store = Connection::open(copy.path().join(STORE))?;
        let integrity: String = store.query_row("PRAGMA integrity_check", [], |row| row.get(0))?;
        ensure!(integrity == "ok", "the store is damaged: {integrity}");

        Ok(Journal(serde_json::Deserializer::from_slice(&log.stdout).into_iter().collect::<Result<_, _>>()?))
    }

    pub(super) fn attempts(&self, step: &str) -> usize {
        self.of_type("step_started").filter(|event| event["step"] == step).count()
    }

    /// Each step that completed, with its output.
    pub(super) fn results(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.of_type("step_completed").filter_map(|event| Some((event["step"].as_str()?, &event["output"])))
    }

    pub(super) fn has_result(&self, step: &str) -> bool {
        self.results().any(|(completed, _)| completed == step)
    }

    /// How often a person has given a step this reply.
    pub(super) fn replies(&self, step: &str, reply: &str) -> usize {
        self.of_type("request_answered").filter(|event| event["step"] == step && event["reply"] == reply).count()
    }

    /// Whether it has what a command has said to the case, if that said anything.
    pub(super) fn has_heard(&self, verb: &str, arguments: &[String]) -> bool {
        match verb {
            "signal" => self.of_type("signal_received").next().is_some(),
            "cancel" => self.of_type("case_halted").next().is_some(),
            "approve" | "reject" | "settle" => self.of_type("request_answered").any(|it| it["request"] == arguments[1]),
            _ => true,
        }
    }

    /// The status with which the case ended, if it has.
    pub(super) fn ending(&self) -> Option<&str> {
        self.of_type("case_ended").find_map(|event| event["status"].as_str())
    }

    fn of_type(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |event| event["type"] == name)
    }
}
