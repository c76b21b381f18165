//! A process group that cannot outlive its driver.
//!
//! A process that is killed runs no code, so the killing is left to a watchdog: a shell that leads the group and reads
//! a pipe from the driver. The system closes that pipe however the driver ends, and so does dropping the [`Group`].

#[cfg(not(unix))]
pub(crate) use elsewhere::Group;
#[cfg(unix)]
pub(crate) use unix::Group;

#[cfg(unix)]
mod unix {
    use std::{io, process::Stdio};

    use tokio::{
        io::AsyncWriteExt,
        process::{Child, Command},
    };

    /// The first line is the command's id, since some (`timeout`) leave to lead a group of their own. Each later line
    /// names a signal to send, and an empty one disarms the watchdog. It ignores the signals that a command or a
    /// terminal may send to the whole group.
    const WATCHDOG: &str = "trap '' HUP INT QUIT TERM TSTP TTIN TTOU USR1 USR2
        send() { kill -s $1 -- ${command:+-$command} 0; }
        read -r command && while read -r signal; do [ -n \"$signal\" ] || exit; send $signal; done
        send KILL";

    pub(crate) struct Group {
        watchdog: Child,
    }

    impl Group {
        /// The watchdog comes first, so there is no moment at which a command runs unguarded.
        pub(crate) fn new() -> io::Result<Group> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", WATCHDOG, "planwright-watchdog"]).env_clear().process_group(0);
            let watchdog = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            Ok(Group { watchdog })
        }

        pub(crate) async fn spawn(&mut self, command: &mut Command) -> io::Result<Child> {
            let leader = self.watchdog.id().ok_or(io::ErrorKind::BrokenPipe)?;
            let child = command.process_group(leader.cast_signed()).spawn()?;
            if let Some(id) = child.id() {
                self.tell(&format!("{id}\n")).await;
            }
            Ok(child)
        }

        /// Ends the watchdog, and leaves the rest of the group alone.
        pub(crate) async fn release(mut self) {
            self.tell("\n").await;
            self.watchdog.wait().await.ok();
        }

        /// Asks every member to end.
        #[cfg(feature = "mcp")]
        pub(crate) async fn terminate(&mut self) {
            self.tell("TERM\n").await;
        }

        /// Returns once every member has been sent its signal.
        pub(crate) async fn kill(mut self) {
            drop(self.watchdog.stdin.take());
            self.watchdog.wait().await.ok();
        }

        /// A watchdog that somebody has killed cannot be told, and has no need to be.
        async fn tell(&mut self, line: &str) {
            if let Some(pipe) = &mut self.watchdog.stdin {
                pipe.write_all(line.as_bytes()).await.ok();
            }
        }
    }
}

/// With no process groups, `kill_on_drop` is all that guards a command.
#[cfg(not(unix))]
mod elsewhere {
    use std::io;

    use tokio::process::{Child, Command};

    pub(crate) struct Group;

    impl Group {
        pub(crate) fn new() -> io::Result<Group> {
            Ok(Group)
        }

        pub(crate) async fn spawn(&mut self, command: &mut Command) -> io::Result<Child> {
            command.spawn()
        }

        pub(crate) async fn release(self) {}

        #[cfg(feature = "mcp")]
        pub(crate) async fn terminate(&mut self) {}

        pub(crate) async fn kill(self) {}
    }
}
