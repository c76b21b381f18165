//! The vocabulary and the kernel give the same answer to the same question, which is what makes replay sound.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};

use super::mentions::{Mention, mentions};
use crate::workspace;

const VOCABULARY: &str = "engine-api/src";
const KERNEL: &str = "runtime/src/kernel";

/// What pure code may not do, and the names that give it away.
const IMPURITIES: &[(&str, &[&str])] = &[
    ("is async", &["async", "await", "Future", "async_trait", "futures", "futures_util", "tokio"]),
    ("reads a clock", &["Instant", "SystemTime::now", "Utc::now", "Local::now", ".elapsed"]),
    ("is random", &["RandomState", "fastrand", "getrandom", "rand"]),
    ("uses threads", &["std::thread"]),
    ("reads the environment", &["std::env", "env!", "option_env!"]),
    ("does IO", &["std::fs", "std::io", "std::net", "std::os", "std::process"]),
    ("prints", &["print!", "println!", "eprint!", "eprintln!", "dbg!"]),
    ("hides what it imports", &["std::*"]),
];

pub(super) fn violations() -> Result<Vec<String>> {
    let mut violations = Vec::new();
    for folder in [VOCABULARY, KERNEL] {
        for file in sources(&workspace::root().join(folder)).with_context(|| format!("cannot list {folder}"))? {
            violations.extend(judge(file.strip_prefix(workspace::root())?, &fs::read_to_string(&file)?)?);
        }
    }
    Ok(violations)
}

fn judge(file: &Path, source: &str) -> Result<Vec<String>> {
    let tokens = source.parse().map_err(|error| anyhow!("{} is not Rust: {error}", file.display()))?;
    let depth = depth_in_kernel(file);
    let violation = |mention: &Mention| {
        let escape = depth.filter(|&depth| leaves_kernel(mention, depth)).map(|_| "reaches out of the kernel");
        let fault = impurity(mention).or(escape)?;
        Some(format!("{}:{}: `{mention}` {fault}", file.display(), mention.line))
    };
    Ok(mentions(tokens).iter().filter_map(violation).collect())
}

fn impurity(mention: &Mention) -> Option<&'static str> {
    IMPURITIES.iter().find(|(_, names)| names.iter().any(|name| mention.includes(name))).map(|(fault, _)| *fault)
}

fn leaves_kernel(mention: &Mention, depth: usize) -> bool {
    match mention.segments.as_slice() {
        // A lone `crate` or `super` is a visibility, as in `pub(crate)`.
        [_] => false,
        [root, module, ..] if root == "crate" => module != "kernel",
        segments => segments.iter().take_while(|segment| *segment == "super").count() > depth + mention.nesting,
    }
}

/// How many modules below `kernel` the file's own is, if it is in the kernel at all.
fn depth_in_kernel(file: &Path) -> Option<usize> {
    Some(file.strip_prefix(KERNEL).ok()?.iter().filter(|part| *part != "mod.rs").count())
}

fn sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => files.extend(sources(&path)?),
            path if path.extension().is_some_and(|extension| extension == "rs") => files.push(path),
            _ => {}
        }
    }
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(file: &str, source: &str) -> String {
        judge(Path::new(file), source).unwrap().join("\n")
    }

    #[test]
    fn each_impurity_is_caught() {
        for (source, expected) in [
            ("async fn f() {}", "`async` is async"),
            ("fn f() { g().await }", "`await` is async"),
            ("use tokio::sync;", "`tokio::sync` is async"),
            ("struct S { at: Instant }", "`Instant` reads a clock"),
            ("format!(\"{:?}\", SystemTime::now())", "`SystemTime::now` reads a clock"),
            ("UNIX_EPOCH.elapsed()", "`.elapsed` reads a clock"),
            ("fastrand::u8(..)", "`fastrand::u8` is random"),
            ("::std::thread::spawn::<F, T>(f)", "`std::thread::spawn` uses threads"),
            ("use std::{fmt, env as e};", "`std::env` reads the environment"),
            ("use std::{sync::{Arc, Weak}, io::{self}};", "`std::io::self` does IO"),
            ("use {std::{fs::File}};", "`std::fs::File` does IO"),
            ("println!(\"hello\")", "`println!` prints"),
            ("use std::*;", "`std::*` hides what it imports"),
        ] {
            assert_eq!(
                check("engine-api/src/a.rs", &format!("\n{source}")),
                format!("engine-api/src/a.rs:2: {expected}")
            );
        }
    }

    #[test]
    fn comments_strings_and_lookalikes_pass() {
        let source = r#"
            //! Nothing here is async, or uses `tokio`.
            use std::{fmt, time::{Duration, UNIX_EPOCH}};
            use crate::Period;
            // std::fs
            fn f(env: Map, elapsed: Duration) -> bool { env != (UNIX_EPOCH + elapsed, "Instant::now().await") }
        "#;
        assert_eq!(check("engine-api/src/a.rs", source), "");
    }

    #[test]
    fn the_kernel_keeps_to_itself() {
        let escapes = |file: &str, source| !check(&format!("{KERNEL}/{file}"), source).is_empty();
        assert!(escapes("event.rs", "use crate::Engine;"));
        assert!(escapes("event.rs", "use crate::{kernel::State, driver::Clock};"));
        assert!(escapes("event.rs", "use super::{super::Engine};"));
        assert!(escapes("mod.rs", "use super::*;"));
        assert!(!escapes("event.rs", "pub(crate) use crate::{kernel::State};"));
        assert!(!escapes("gates/decide.rs", "use super::super::State;"));
        assert!(!escapes("mod.rs", "pub(super) mod tests { use super::*; }"));
    }
}
