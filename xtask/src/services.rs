//! Runs a command beside a scratch PostgreSQL on loopback, for the tests that need one.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    net::TcpListener,
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;
const PASSWORD: &str = "scratch-password";

#[derive(Args)]
pub(crate) struct Services {
    /// What to run, with `TEST_POSTGRES` and `TEST_POSTGRES_CA` set. By default your shell.
    #[arg(last = true)]
    command: Vec<String>,
}

/// It is stopped, and its data are removed, when it is dropped.
struct Postgres {
    server: Child,
    /// With no database.
    url: String,
    folder: TempDir,
}

impl Services {
    pub(crate) fn run(self) -> Result<()> {
        let postgres = Postgres::start()?;
        eprintln!("PostgreSQL is at {}, until the command ends", postgres.url);
        let program = self.command.first().cloned().or(env::var("SHELL").ok()).unwrap_or("sh".to_owned());
        let mut command = Command::new(&program);
        command.args(self.command.iter().skip(1)).env("TEST_POSTGRES", &postgres.url);
        let status = command.env("TEST_POSTGRES_CA", postgres.folder.path().join("server.crt")).status();
        ensure!(status.with_context(|| format!("cannot run `{program}`"))?.success(), "`{program}` failed");
        Ok(())
    }
}

impl Postgres {
    fn start() -> Result<Postgres> {
        // `TMPDIR` may be closed to the user that the server runs as.
        let (programs, folder) = (programs()?, TempDir::new_in("/tmp")?);
        let as_its_owner = |program: &Path, arguments: &str| {
            let mut command = Command::new(program);
            command.args(arguments.split_whitespace()).current_dir(folder.path()).stdin(Stdio::null());
            if geteuid().is_root() {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        if geteuid().is_root() {
            chown(folder.path(), Some(NOBODY), Some(NOBODY))?;
        }
        fs::write(folder.path().join("password"), PASSWORD)?;
        let initdb = "-D data -U planwright --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync";
        succeed(as_its_owner(&programs.join("initdb"), initdb))?;
        let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=scratch \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -keyout data/server.key -out server.crt";
        succeed(as_its_owner("openssl".as_ref(), certificate))?;

        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let settings = format!(
            "-D data -h 127.0.0.1 -p {port} -c unix_socket_directories= -c max_connections=300 \
             -c ssl=on -c ssl_cert_file=../server.crt"
        );
        let mut server = as_its_owner(&programs.join("postgres"), &settings).stderr(Stdio::piped()).spawn()?;
        let mut log = BufReader::new(server.stderr.take().expect("it is piped")).lines().map_while(Result::ok);
        let postgres = Postgres { server, url: format!("postgres://planwright:{PASSWORD}@127.0.0.1:{port}"), folder };
        let mut said = Vec::new();
        if !log.by_ref().inspect(|line| said.push(line.clone())).any(|line| line.contains("ready to accept")) {
            bail!("PostgreSQL did not start:\n{}", said.join("\n"));
        }
        // It would block if its pipe filled.
        thread::spawn(move || log.for_each(drop));
        Ok(postgres)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        _ = kill_process(Pid::from_child(&self.server), Signal::QUIT);
        _ = self.server.wait();
    }
}

/// The folder of PostgreSQL's programs: on the `PATH`, as conda-forge and Homebrew have them, or where Debian does.
fn programs() -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|it| it.path().join("bin"));
    let found = env::split_paths(&path).chain(debian).find(|folder| folder.join("initdb").is_file());
    found.context("there is no `initdb`; install PostgreSQL 14 or later, such as Debian's `postgresql`")
}

fn succeed(mut command: Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
