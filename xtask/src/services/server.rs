//! One server's process, which can be stopped and started again.

use std::{
    fs::{self, File},
    net::TcpListener,
    path::Path,
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};

/// It is stopped when it is dropped.
pub(crate) struct Server {
    pub(crate) name: &'static str,
    pub(crate) address: String,
    command: Command,
    /// What it prints once it is ready.
    greeting: &'static str,
    process: Option<Child>,
}

impl Server {
    pub(super) fn new(name: &'static str, address: String, command: Command, greeting: &'static str) -> Self {
        Server { name, address, command, greeting, process: None }
    }

    pub(crate) fn pid(&self) -> Option<u32> {
        self.process.as_ref().map(Child::id)
    }

    /// Has it down for as long as the folder has `NAME.down`, and says with `NAME.stopped` that it is.
    pub(super) fn obey(&mut self, folder: &Path) -> Result<()> {
        let [down, stopped] = ["down", "stopped"].map(|it| folder.join(self.name).with_extension(it));
        match (down.exists(), self.process.is_some()) {
            (true, true) => {
                self.stop();
                fs::write(stopped, "")?;
            }
            (false, false) => {
                self.start(folder)?;
                _ = fs::remove_file(stopped);
            }
            (true, false) | (false, true) => {}
        }
        Ok(())
    }

    fn start(&mut self, folder: &Path) -> Result<()> {
        let (name, path) = (self.name, folder.join(self.name).with_extension("log"));
        let log = File::create(&path)?;
        let process = self.command.stdout(log.try_clone()?).stderr(log).spawn();
        let process = self.process.insert(process.with_context(|| format!("cannot run `{name}`"))?);
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let said = fs::read_to_string(&path)?;
            if said.contains(self.greeting) {
                return Ok(());
            }
            ensure!(process.try_wait()?.is_none() && Instant::now() < deadline, "`{name}` did not start:\n{said}");
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// On this signal both servers end at once, as in a crash.
    fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            _ = kill_process(Pid::from_child(&process), Signal::QUIT);
            _ = process.wait();
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

pub(super) fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}
