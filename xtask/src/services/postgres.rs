//! A scratch PostgreSQL, with TLS and a password.

use std::{
    env, fs,
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use rustix::process::geteuid;

use super::server::{Server, free_port};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;
const PASSWORD: &str = "scratch-password";
pub(super) const CERTIFICATE: &str = "server.crt";

/// Its address is a URL with no database.
pub(super) fn prepare(folder: &Path) -> Result<Server> {
    let programs = programs()?;
    let as_its_owner = |program: &Path, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(folder).stdin(Stdio::null());
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    if geteuid().is_root() {
        chown(folder, Some(NOBODY), Some(NOBODY))?;
    }
    fs::write(folder.join("password"), PASSWORD)?;
    let initdb = "-D data -U planwright --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync";
    succeed(as_its_owner(&programs.join("initdb"), initdb))?;
    let certificate = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=scratch \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -keyout data/server.key -out {CERTIFICATE}"
    );
    succeed(as_its_owner("openssl".as_ref(), &certificate))?;

    let port = free_port()?;
    let settings = format!(
        "-D data -h 127.0.0.1 -p {port} -c unix_socket_directories= -c max_connections=300 \
         -c ssl=on -c ssl_cert_file=../{CERTIFICATE}"
    );
    let url = format!("postgres://planwright:{PASSWORD}@127.0.0.1:{port}");
    Ok(Server::new("postgres", url, as_its_owner(&programs.join("postgres"), &settings), "ready to accept"))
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
