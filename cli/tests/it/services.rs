//! The servers of `cargo xtask services`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{self, Command},
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::sandbox::eventually;

/// Tests take turns, since some of them stop a server.
static TURN: Mutex<()> = Mutex::new(());

/// A new database.
pub(crate) struct Database {
    pub(crate) url: String,
    _turn: MutexGuard<'static, ()>,
}

/// The server comes back when this is dropped.
pub(crate) struct Outage(&'static str);

impl Database {
    pub(crate) fn new(name: &str) -> Database {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let (server, name) = (setting("TEST_POSTGRES"), format!("{name}_{}", process::id()));
        succeed(Command::new("psql").args([&format!("{server}/postgres"), "-Xqc", &format!("CREATE DATABASE {name}")]));
        Database { url: format!("{server}/{name}"), _turn }
    }
}

impl Outage {
    pub(crate) fn of(server: &'static str) -> Outage {
        let outage = Outage(server);
        fs::write(outage.file("down"), "").unwrap();
        eventually(&format!("{server} is down"), || outage.file("stopped").exists());
        outage
    }

    fn file(&self, extension: &str) -> PathBuf {
        Path::new(&setting("TEST_SERVICES")).join(self.0).with_extension(extension)
    }
}

impl Drop for Outage {
    fn drop(&mut self) {
        fs::remove_file(self.file("down")).unwrap();
        eventually(&format!("{} is back", self.0), || !self.file("stopped").exists());
    }
}

pub(crate) fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run this under `cargo xtask services`"))
}

/// What the command printed.
pub(crate) fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
