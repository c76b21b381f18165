//! A server's process. A task of its own drains its stderr, and sees it to its end.

use std::{
    io,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use planwright_common_spi::WorkError;
use tokio::{
    io::{AsyncReadExt, DuplexStream},
    process::{self, ChildStderr, ChildStdin},
    sync::watch,
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{settings::Settings, sieve::sieve};
use crate::workers::{
    group::Group,
    program::{self, Program},
    tail::Tail,
};

/// How long it has to exit once its stdin is closed, and again after TERM.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Child(watch::Receiver<Seen>);

#[derive(Default)]
struct Seen {
    stderr: Tail,
    /// Set once the process is gone and all that it wrote to stderr has been read.
    status: Option<ExitStatus>,
}

impl Child {
    /// When `stop` fires, whoever has the pipes must close them. It also fires soon after the process has ended.
    pub(super) async fn spawn(
        settings: &Settings,
        stop: &CancellationToken,
        tasks: &TaskTracker,
    ) -> Result<(Child, (DuplexStream, ChildStdin)), WorkError> {
        let program = Program::new(&settings.spec.command, &settings.spec.env, settings.folder.clone());
        let program = program.map_err(WorkError::Failed)?;
        let (name, mut command) = program.command(&settings.scope())?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut group = Group::new().map_err(|error| program::unguarded(&name, &error))?;
        let mut process = group.spawn(&mut command).await.map_err(|error| program.not_started(&name, &error))?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(program.not_started(&name, &io::ErrorKind::BrokenPipe.into()));
        };
        let (tell, seen) = watch::channel(Seen::default());
        tasks.spawn(attend(process, group, stderr, tell, stop.clone()));
        let (stdout, pass_on) = sieve(stdout);
        tasks.spawn(stop.clone().run_until_cancelled_owned(pass_on));
        Ok((Child(seen), (stdout, stdin)))
    }

    pub(super) fn is_over(&self) -> bool {
        self.0.borrow().status.is_some()
    }

    /// How it ended, if that can be known. The wait is bounded once `stop` has fired.
    pub(super) async fn end(&self) -> Option<ExitStatus> {
        self.0.clone().wait_for(|seen| seen.status.is_some()).await.ok()?.status
    }

    /// The words, and after them the end of its stderr so far.
    pub(super) fn with_stderr(&self, words: String) -> String {
        match self.0.borrow().stderr.text().as_str() {
            "" => words,
            stderr => format!("{words}: {stderr}"),
        }
    }
}

async fn attend(
    process: process::Child,
    group: Group,
    mut stderr: ChildStderr,
    tell: watch::Sender<Seen>,
    stop: CancellationToken,
) {
    let drain = async {
        let mut chunk = Vec::with_capacity(64 << 10);
        while stderr.read_buf(&mut chunk).await.is_ok_and(|read| read > 0) {
            tell.send_modify(|seen| seen.stderr.push(&chunk));
            chunk.clear();
        }
        std::future::pending().await
    };
    let status = tokio::select! {
        status = live(process, group, &stop) => status,
        never = drain => never,
    };
    tell.send_modify(|seen| {
        #[cfg(unix)]
        seen.stderr.push(&crate::workers::process::leftovers(&stderr));
        seen.status = status;
    });
    // Its last answers are still to be read. Then the session ends, unless a daemon that left the group has stdout.
    timeout(GRACE, stop.cancelled()).await.ok();
    stop.cancel();
}

async fn live(mut process: process::Child, mut group: Group, stop: &CancellationToken) -> Option<ExitStatus> {
    stop.run_until_cancelled(process.wait()).await;
    if timeout(GRACE, process.wait()).await.is_err() {
        group.terminate().await;
        timeout(GRACE, process.wait()).await.ok();
    }
    // However the server ended, what it started ends with it.
    group.kill().await;
    process.start_kill().ok();
    timeout(GRACE, process.wait()).await.ok()?.ok()
}
