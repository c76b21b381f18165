//! The file that `--out` names.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use crate::exit::Failure;

/// Writes the whole text, or leaves the file as it was.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), Failure> {
    let written = match fs::metadata(path) {
        // A pipe or a device must not be replaced by a file.
        Ok(existing) if !existing.is_file() => fs::write(path, text),
        Ok(existing) => path.canonicalize().and_then(|path| replace(&path, text, Some(existing.permissions()))),
        Err(_) => replace(path, text, None),
    };
    let hint = "check its folder and its permissions";
    written.map_err(|error| Failure::usage(format!("`{}` cannot be written: {error}", path.display()), hint))
}

pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

fn replace(path: &Path, text: &str, permissions: Option<fs::Permissions>) -> io::Result<()> {
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    let mut file = File::create_new(&draft)?;
    permissions
        .map_or(Ok(()), |permissions| file.set_permissions(permissions))
        .and_then(|()| file.write_all(text.as_bytes()))
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| _ = fs::remove_file(&draft))
}
