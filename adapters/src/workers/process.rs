//! Runs one process to its end, without ever waiting on a pipe that it neglects.

use std::{
    io,
    pin::pin,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
    time::timeout,
};

use super::{group::Group, tail::Tail};

pub(super) const STDOUT_LIMIT: usize = 16 << 20;
/// How long the pipes may stay open after the exit: time for a `tee` to pass on the last lines, but not for a daemon.
const GRACE: Duration = Duration::from_millis(250);

pub(super) struct Ended {
    pub(super) status: ExitStatus,
    pub(super) stdout: Vec<u8>,
    /// The end of it, trimmed.
    pub(super) stderr: String,
}

pub(super) enum Mishap {
    /// The group's watchdog did not start, so the command was not tried.
    Unguarded(io::Error),
    NotStarted(io::Error),
    TooMuchOutput,
    /// It started, but its pipes or its status could not be read.
    Lost(io::Error),
}

/// Dropping the future kills the process and its group.
pub(super) async fn run(mut command: Command, input: &[u8]) -> Result<Ended, Mishap> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut group = Group::new().map_err(Mishap::Unguarded)?;
    let mut child = match group.spawn(&mut command).await {
        Ok(child) => child,
        Err(error) => {
            group.kill().await;
            return Err(Mishap::NotStarted(error));
        }
    };
    let ended = converse(&mut child, input).await;
    if ended.as_ref().is_ok_and(|ended| ended.status.code().is_some()) {
        group.release().await;
    } else {
        // It was cut short, and what it started must not run on beside another attempt.
        group.kill().await;
        child.kill().await.ok();
    }
    ended
}

async fn converse(child: &mut Child, input: &[u8]) -> Result<Ended, Mishap> {
    let (Some(mut stdin), Some(mut out), Some(mut err)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(Mishap::Lost(io::ErrorKind::BrokenPipe.into()));
    };
    let (mut stdout, mut stderr) = (Capped::default(), Tail::default());
    let status = {
        let feed = async move {
            // A command need not read its input, so a broken pipe is no failure.
            stdin.write_all(input).await.ok();
            Ok(())
        };
        let mut pumps =
            pin!(async { tokio::try_join!(feed, pump(&mut out, &mut stdout), pump(&mut err, &mut stderr)) });
        tokio::select! {
            pumped = &mut pumps => {
                pumped?;
                child.wait().await
            }
            status = child.wait() => {
                timeout(GRACE, pumps).await.ok().transpose()?;
                status
            }
        }
    };
    // The grace is a matter of time, but all that the command itself wrote is in the pipes by now and must count.
    #[cfg(unix)]
    {
        stdout.keep(&leftovers(&out))?;
        stderr.keep(&leftovers(&err))?;
    }
    Ok(Ended { status: status.map_err(Mishap::Lost)?, stdout: stdout.0, stderr: stderr.text() })
}

async fn pump(pipe: &mut (impl AsyncRead + Unpin), sink: &mut impl Sink) -> Result<(), Mishap> {
    let mut chunk = Vec::with_capacity(64 << 10);
    while pipe.read_buf(&mut chunk).await.map_err(Mishap::Lost)? > 0 {
        sink.keep(&chunk)?;
        chunk.clear();
    }
    Ok(())
}

/// What a pipe holds right now. Tokio has made it non-blocking, so the read ends with an error where it would wait.
#[cfg(unix)]
pub(crate) fn leftovers(pipe: &impl std::os::fd::AsFd) -> Vec<u8> {
    use std::{fs::File, io::Read};
    const LARGEST_PIPE: u64 = 1 << 20;
    let mut bytes = Vec::new();
    pipe.as_fd().try_clone_to_owned().and_then(|fd| File::from(fd).take(LARGEST_PIPE).read_to_end(&mut bytes)).ok();
    bytes
}

trait Sink {
    fn keep(&mut self, bytes: &[u8]) -> Result<(), Mishap>;
}

/// Keeps everything, up to the limit.
#[derive(Default)]
struct Capped(Vec<u8>);

impl Sink for Capped {
    fn keep(&mut self, bytes: &[u8]) -> Result<(), Mishap> {
        if self.0.len() + bytes.len() > STDOUT_LIMIT {
            return Err(Mishap::TooMuchOutput);
        }
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}

impl Sink for Tail {
    fn keep(&mut self, bytes: &[u8]) -> Result<(), Mishap> {
        self.push(bytes);
        Ok(())
    }
}
