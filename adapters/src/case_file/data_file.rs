//! A program's own files, read with the same care as a case file.

use std::{fmt, path::Path};

use planwright_engine_api::Problem;
use serde::de::DeserializeOwned;

use super::{LoadError, conclude, decode::decode, locate, parse::parse, source::Source, tree::Document};

/// A well-formed YAML or JSON file that holds any serde type.
///
/// A faulty file gets all its problems at once, each with its place and a hint. A key that a struct does not have is
/// such a problem.
///
/// ```
/// use planwright_adapters::DataFile;
/// use planwright_engine_api::{Path, Problem, ProblemCode};
///
/// #[derive(Debug, serde::Deserialize)]
/// struct Tide {
///     port: String,
///     metres: f64,
/// }
///
/// fn check(tide: &Tide) -> Vec<Problem> {
///     let problem = Problem::new(ProblemCode::InvalidValue, Path::ROOT.join("metres"), "no tide is so high");
///     Vec::from_iter((tide.metres > 17.0).then(|| problem.hint("give it in metres, not feet")))
/// }
///
/// let error = DataFile::yaml("tide.yaml", "prot: Dover\nmetres: 22\n")?.check(check).unwrap_err();
/// let found: Vec<_> = error.diagnostics().iter().map(|it| (it.line, it.hint.as_str())).collect();
/// assert_eq!(found, [(1, "did you mean `port`?"), (2, "give it in metres, not feet")]);
/// # Ok::<(), planwright_adapters::LoadError>(())
/// ```
#[derive(Clone)]
pub struct DataFile {
    source: Source,
    document: Document,
}

impl DataFile {
    /// Reads a file: as strict JSON if its name ends in `.json`, and otherwise as YAML.
    ///
    /// # Errors
    ///
    /// As for [`CaseFile::open`](super::CaseFile::open).
    pub fn open(path: impl AsRef<Path>) -> Result<DataFile, LoadError> {
        DataFile::of(Source::read(path.as_ref())?)
    }

    /// Reads YAML that is already in memory, as from `include_str!`. Messages call it `name`.
    ///
    /// # Errors
    ///
    /// If it is not well-formed.
    pub fn yaml(name: &str, text: &str) -> Result<DataFile, LoadError> {
        DataFile::of(Source::decode(name.as_ref(), text.into())?)
    }

    /// What it holds, if neither its form nor `check` shows a problem.
    ///
    /// `check` is given what could be read even of a faulty file, in which a bad value is blank or left out. Each
    /// problem is shown at the deepest part of its path that the file has.
    ///
    /// # Errors
    ///
    /// Every problem, except those that only follow from another: one at a bad value, or one whose message quotes last,
    /// in backticks, a name that was inside a bad value.
    pub fn check<T: DeserializeOwned>(self, check: impl FnOnce(&T) -> Vec<Problem>) -> Result<T, LoadError> {
        let DataFile { source, mut document } = self;
        let value = decode(&mut document, &[]);
        for problem in value.as_ref().map(check).unwrap_or_default() {
            if !locate::quotes_a_lost_name(&problem, &document) {
                document.findings.extend(locate::locate(problem, &document));
            }
        }
        conclude(value, &source, document)
    }

    fn of(source: Source) -> Result<DataFile, LoadError> {
        let mut document = parse(&source)?;
        // It is there for editors.
        document.root.forget("$schema");
        Ok(DataFile { source, document })
    }
}

impl fmt::Debug for DataFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DataFile").field(&self.source.name).finish()
    }
}
