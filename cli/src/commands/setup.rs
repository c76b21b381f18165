//! The commands that set a user up: a first case, an editor and a shell.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::Path,
};

use clap_complete::Shell;
use planwright_adapters::CaseFile;
use serde_json::json;

use super::Invocation;
use crate::{
    exit::{Exit, Failure},
    output,
    show::{self, Stream, note, print, print_json},
};

const STARTER: &str = include_str!("starter.yaml");

impl Invocation {
    pub(super) fn init(&self, folder: &Path) -> Result<Exit, Failure> {
        let [case, schema] = ["case.yaml", "case.schema.json"].map(|name| folder.join(name));
        fs::create_dir_all(folder).map_err(|error| unwritable(folder, &error))?;
        let mut file = File::create_new(&case).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Failure::usage(
                format!("`{}` exists already, and is left as it is", case.display()),
                "name another folder",
            ),
            _ => unwritable(&case, &error),
        })?;
        let written = file.write_all(STARTER.as_bytes()).map_err(|error| unwritable(&case, &error));
        let written = written.and_then(|()| output::write(&schema, &format!("{:#}\n", CaseFile::schema())));
        written.inspect_err(|_| _ = fs::remove_file(&case))?;

        if self.json {
            print_json(&json!({ "case": case.to_string_lossy(), "schema": schema.to_string_lossy() }));
        } else {
            print(format_args!("wrote {}, and its schema for your editor", case.display()));
            note(format_args!("To run it: {}", show::command_line(["run", &case.to_string_lossy()])));
        }
        Ok(Exit::Success)
    }
}

pub(super) fn schema() -> Exit {
    print_json(&CaseFile::schema());
    Exit::Success
}

pub(super) fn completions(shell: Shell) -> Exit {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::command(), "planwright", &mut script);
    show::write(Stream::Out, &String::from_utf8_lossy(&script));
    Exit::Success
}

fn unwritable(path: &Path, error: &io::Error) -> Failure {
    Failure::usage(format!("`{}` cannot be made: {error}", path.display()), "check its path and its permissions")
}
