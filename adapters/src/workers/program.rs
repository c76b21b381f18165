//! A program as a definition declares it, and why it may not start.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::ExitStatus,
};

use planwright_common_spi::WorkError;
use planwright_engine_api::{EvalError, Scope, Template, TemplateMap};
use tokio::process::Command;

/// `EX_TEMPFAIL` in `sysexits.h`.
pub(crate) const TRY_AGAIN: i32 = 75;

pub(crate) struct Program {
    name: Template,
    arguments: Vec<Template>,
    env: TemplateMap,
    folder: Option<PathBuf>,
}

impl Program {
    pub(crate) fn new(argv: &[Template], env: &TemplateMap, folder: Option<PathBuf>) -> Result<Self, String> {
        let (name, arguments) = argv.split_first().ok_or("the command is empty")?;
        if let Some((name, _)) = env.iter().find(|(name, _)| name.is_empty() || name.contains(['=', '\0'])) {
            return Err(format!("{name:?} cannot be the name of an environment variable"));
        }
        Ok(Program { name: name.clone(), arguments: arguments.to_vec(), env: env.clone(), folder })
    }

    /// Its name, and the command that starts it.
    pub(crate) fn command(&self, scope: &dyn Scope) -> Result<(String, Command), EvalError> {
        let name = self.name.render_text(scope)?;
        // Platforms differ on whether a relative program is found before or after the change of folder.
        let mut command = Command::new(if is_path(&name) { self.resolve(&name) } else { PathBuf::from(&name) });
        for argument in &self.arguments {
            command.arg(argument.render_text(scope)?);
        }
        for (variable, value) in self.env.iter() {
            command.env(variable, value.render_text(scope)?);
        }
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        Ok((name, command))
    }

    fn resolve(&self, program: &str) -> PathBuf {
        let path = self.folder.as_deref().unwrap_or(Path::new("")).join(program);
        std::path::absolute(&path).unwrap_or(path)
    }

    /// The system says "not found" alike for a folder, a program and an interpreter, so this looks for which it was.
    pub(crate) fn not_started(&self, program: &str, error: &io::Error) -> WorkError {
        let file = self.resolve(program);
        let why = match (self.folder.as_ref().filter(|folder| !folder.is_dir()), error.kind()) {
            (Some(folder), _) => format!("there is no folder `{}` to run it in", folder.display()),
            (_, ErrorKind::NotFound) => match (is_path(program), file.is_file()) {
                (true, true) => "the interpreter that its `#!` line names was not found".to_owned(),
                (true, false) => format!("there is no file `{}`", file.display()),
                (false, true) => format!("it was not found on the PATH; write `./{program}` for the file of that name"),
                (false, false) if program.contains(' ') => {
                    "it was not found on the PATH; there is no shell, so give each argument as an item".to_owned()
                }
                (false, false) => "it was not found on the PATH".to_owned(),
            },
            (_, ErrorKind::PermissionDenied) if file.is_dir() => "it is a folder".to_owned(),
            (_, ErrorKind::PermissionDenied) => "permission denied; make it executable with `chmod +x`".to_owned(),
            (_, ErrorKind::ArgumentListTooLong) => {
                "its arguments are too long; read large values from stdin".to_owned()
            }
            _ if cfg!(unix) && error.raw_os_error() == Some(ENOEXEC) => {
                "it is not a program; a script needs a first line such as `#!/bin/sh`".to_owned()
            }
            _ => error.to_string(),
        };
        cannot_start(program, error, &why)
    }
}

/// The watchdog of its group did not start, so the program was not tried.
pub(crate) fn unguarded(program: &str, error: &io::Error) -> WorkError {
    cannot_start(program, error, &format!("`/bin/sh`: {error}"))
}

/// How a process ended, as words to follow its name.
pub(crate) fn ending(status: ExitStatus) -> String {
    match status.code() {
        Some(TRY_AGAIN) => format!("exited with code {TRY_AGAIN} (try again)"),
        Some(code) => format!("exited with code {code}"),
        None => format!("was killed by {}", status.to_string().replace(':', "")),
    }
}

// These have no `ErrorKind`, and the same number on every Unix.
const ENOEXEC: i32 = 8;
const ENFILE: i32 = 23;
const EMFILE: i32 = 24;

fn cannot_start(program: &str, error: &io::Error, why: &str) -> WorkError {
    let may_pass =
        matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::OutOfMemory | ErrorKind::ExecutableFileBusy)
            || cfg!(unix) && matches!(error.raw_os_error(), Some(ENFILE | EMFILE));
    let reason = format!("cannot start `{program}`: {why}");
    if may_pass { WorkError::try_again(reason) } else { WorkError::Failed(reason) }
}

fn is_path(program: &str) -> bool {
    program.contains(std::path::is_separator)
}
