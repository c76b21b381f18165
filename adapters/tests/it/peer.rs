//! A second process for a test: this binary again, running the same test in another role.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

const FOLDER: &str = "PLANWRIGHT_TEST_PEER";

/// Dropping it sends SIGKILL, and waits for the end.
pub(crate) struct Peer(Child);

impl Peer {
    /// The folder that the test shares, if this process is its peer.
    pub(crate) fn role() -> Option<PathBuf> {
        env::var_os(FOLDER).map(PathBuf::from)
    }

    pub(crate) fn start(folder: &Path) -> Peer {
        Peer::start_with(folder, |_| {})
    }

    pub(crate) fn start_with(folder: &Path, prepare: impl FnOnce(&mut Command)) -> Peer {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "--nocapture", thread::current().name().unwrap()]);
        prepare(command.env(FOLDER, folder).stdout(Stdio::null()));
        Peer(command.spawn().unwrap())
    }

    #[cfg(feature = "sqlite")]
    pub(crate) fn succeeds(mut self) {
        assert!(self.0.wait().unwrap().success(), "the peer failed");
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Waits for something that another process does. The bound only keeps a failure from hanging.
pub(crate) async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    panic!("it never happened that {what}");
}
