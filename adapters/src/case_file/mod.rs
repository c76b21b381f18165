//! Reads a definition from YAML or JSON.
//!
//! `source` turns bytes into text, `tokens` and `parse` turn that into a `tree`, and `decode` turns a tree into any
//! serde type. Each stage notes what is wrong and goes on with the rest. `locate` then finds the checker's problems in
//! the tree, and `diagnostic` shows them all. A file of reviewed `plans` goes the same way, and
//! `domains` reads the HDDL files that a case file names. A `data_file` is a program's own type, read likewise.

mod data_file;
mod decode;
mod diagnostic;
mod domains;
mod locate;
mod parse;
mod plans;
mod scalar;
mod source;
mod syntax;
mod text_file;
mod tokens;
mod tree;

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use planwright_engine_api::{Definition, Problem, ProblemCode};
use serde_json::{Map, Value, json};

pub use data_file::DataFile;
pub use diagnostic::{Diagnostic, LoadError};
use diagnostic::{Finding, Severity};
use domains::DomainFiles;
use plans::PlanFile;
use source::Source;
pub use text_file::TextFile;
use tree::{Document, Span};

/// Settings whose items go to a program, which must get `1.10` and not the number that it stands for.
const AS_WRITTEN: &[&str] = &["command", "env"];

/// A case file that is well-formed YAML or JSON, and has yet to be checked.
///
/// A faulty file gets all its problems at once, each with its place and a hint.
///
/// ```
/// use planwright_adapters::CaseFile;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("tides.yaml");
/// std::fs::write(&path, "\
/// name: tides
/// capabilities:
///   gather: { wroker: { value: 42 } }
/// goals:
///   report: { steps: [{ do: gahter }] }
/// ")?;
///
/// let error = CaseFile::load(&path).unwrap_err();
/// let found: Vec<_> = error.diagnostics().iter().map(|it| (it.line, it.hint.as_str())).collect();
/// assert_eq!(found, [(3, "did you mean `worker`?"), (5, "did you mean `gather`?")]);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone)]
pub struct CaseFile {
    source: Source,
    document: Document,
    folder: PathBuf,
    input: Map<String, Value>,
    plans: Option<PlanFile>,
}

impl CaseFile {
    /// Reads a file, and holds it to [`Definition::check`].
    ///
    /// # Errors
    ///
    /// As for [`CaseFile::open`] and [`CaseFile::check`].
    pub fn load(path: impl AsRef<Path>) -> Result<Definition, LoadError> {
        CaseFile::open(path)?.check(Definition::check)
    }

    /// Reads a file: as strict JSON if its name ends in `.json`, and otherwise as YAML.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is not well-formed, or is beyond a limit: 64 MiB, 2,000,000 values or 100 levels, with
    /// its aliases written out.
    pub fn open(path: impl AsRef<Path>) -> Result<CaseFile, LoadError> {
        let path = path.as_ref();
        let source = Source::read(path)?;
        let folder = folder_of(path).map_err(|error| source::unreadable(path, &error))?;
        let mut document = parse::parse(&source)?;
        // It is there for editors.
        document.root.forget("$schema");
        Ok(CaseFile { source, document, folder, input: Map::new(), plans: None })
    }

    /// The JSON Schema of a case file, for editors.
    pub fn schema() -> Value {
        let mut schema = schemars::schema_for!(Definition).to_value();
        schema["properties"]["$schema"] = json!({ "description": "Where an editor finds the file's schema. Planwright ignores it.", "type": "string" });
        schema["title"] = "Planwright case file".into();
        schema
    }

    /// The keys of the file's own `context`.
    #[doc(hidden)]
    pub fn fact_names(&self) -> impl Iterator<Item = &str> {
        let context = self.document.root.entries().and_then(|keys| keys.get("context")?.value.entries());
        context.into_iter().flat_map(|facts| facts.keys().map(|name| &**name))
    }

    /// Replaces the file's `context` key by key, before it is checked.
    #[must_use]
    pub fn with_input(mut self, input: Map<String, Value>) -> Self {
        self.input.extend(input);
        self
    }

    /// Makes it run the plans in a file that holds [`ReviewedPlans`](planwright_engine_api::ReviewedPlans).
    ///
    /// Problems with those plans are shown in that file. An input that differs from a fact for which they were made is
    /// such a problem.
    ///
    /// # Errors
    ///
    /// As for [`CaseFile::open`], or if the file holds anything else.
    pub fn with_plans(self, path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Ok(CaseFile { plans: Some(PlanFile::open(path.as_ref())?), ..self })
    }

    /// The definition, with an absolute `folder`, if neither its form nor `check` shows a problem.
    ///
    /// `check` is the only judge of meaning, so it should include [`Definition::check`]. It is given what could be
    /// read even of a faulty file.
    ///
    /// # Errors
    ///
    /// Every problem, except those that only follow from another.
    pub fn check(&self, check: impl FnOnce(&Definition) -> Vec<Problem>) -> Result<Definition, LoadError> {
        let (definition, document, domains) = self.decode();
        let problems = definition.as_ref().map(check).unwrap_or_default();
        self.judge(definition, document, &domains, problems)
    }

    /// As [`CaseFile::check`], for a `check` that first adds to the definition, as by listing its servers' tools.
    ///
    /// # Errors
    ///
    /// Every problem, except those that only follow from another. So a server that has a problem is not blamed again
    /// for each of its tools.
    pub async fn check_async(
        &self,
        check: impl AsyncFnOnce(&mut Definition) -> Vec<Problem>,
    ) -> Result<Definition, LoadError> {
        let (mut definition, document, domains) = self.decode();
        let problems = match &mut definition {
            Some(definition) => check(definition).await,
            None => Vec::new(),
        };
        self.judge(definition, document, &domains, problems)
    }

    /// Gives their places in the file to problems that do not stop it from running.
    pub fn warnings(&self, warnings: impl IntoIterator<Item = Problem>) -> Vec<Diagnostic> {
        let findings = warnings.into_iter().filter_map(|warning| locate::locate(warning, &self.document));
        Diagnostic::all(&self.source, findings.collect(), Severity::Warning)
    }

    /// Reads the argument of `--input`: a JSON object, or `@` and the path of a JSON or YAML file that holds one.
    ///
    /// # Errors
    ///
    /// As for a case file, or if it is not an object.
    #[doc(hidden)]
    pub fn read_input(argument: &str) -> Result<Map<String, Value>, LoadError> {
        let source = match argument.strip_prefix('@') {
            Some(path) => Source::read(path.as_ref())?,
            None if Path::new(argument).is_file() => {
                let (message, hint) = ("this names a file, where JSON is expected", format!("write `@{argument}`"));
                let finding = Finding::new(ProblemCode::Syntax, Span::at(0), message, hint);
                return Err(LoadError::new(&Source::json("--input", argument), vec![finding]));
            }
            None => Source::json("--input", argument),
        };
        let mut document = parse::parse(&source)?;
        if document.root.entries().is_none() {
            let message = format!("the input must be an object, but this is {}", document.root.describe());
            let hint = r#"name each fact, as in `{"topic": "tides"}`"#;
            let finding = Finding::new(ProblemCode::InvalidValue, document.root.span, message, hint);
            return Err(LoadError::new(&source, vec![finding]));
        }
        let input = decode::decode(&mut document, &[]);
        conclude(input, &source, document)
    }

    /// What can be read of the definition, the document as that reading leaves it, and the files of its domains.
    fn decode(&self) -> (Option<Definition>, Document, DomainFiles) {
        let mut document = self.document.clone();
        let mut definition = decode::decode(&mut document, AS_WRITTEN).map(|definition: Definition| {
            let mut definition = self.plans.iter().map(PlanFile::plans).fold(definition, Definition::reviewed);
            definition.context.extend(self.input.clone());
            let folder = self.folder.join(definition.folder.take().unwrap_or_default());
            definition.folder = Some(folder.components().collect());
            definition
        });
        let domains = definition.as_mut().map(|it| DomainFiles::read(it, &self.folder, &self.source.name));
        (definition, document, domains.unwrap_or_default())
    }

    /// The plans are judged only beside a sound definition, since any fault in that could echo in them.
    fn judge(
        &self,
        definition: Option<Definition>,
        mut document: Document,
        domains: &DomainFiles,
        mut problems: Vec<Problem>,
    ) -> Result<Definition, LoadError> {
        let of_domains = domains.claim(&mut problems);
        let (of_plans, own): (Vec<_>, Vec<_>) =
            locate::without_absent_tools(problems).partition(|problem| self.plans.is_some() && PlanFile::owns(problem));
        for problem in own {
            let inline = domains::locate_inline(&problem, &self.source, &document);
            document.findings.extend(inline.or_else(|| locate::locate(problem, &document)));
        }
        let definition = LoadError::with_others(conclude(definition, &self.source, document), of_domains)?;
        self.plans.iter().try_for_each(|plans| plans.judge(&of_plans, &self.input))?;
        Ok(definition)
    }
}

impl fmt::Debug for CaseFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CaseFile").field(&self.source.name).finish()
    }
}

fn conclude<T>(decoded: Option<T>, source: &Source, mut document: Document) -> Result<T, LoadError> {
    if document.findings.is_empty() {
        if let Some(decoded) = decoded {
            return Ok(decoded);
        }
        let hint = "compare it with the manual's example";
        document.findings.push(Finding::new(ProblemCode::InvalidValue, Span::at(0), "this cannot be read", hint));
    }
    Err(LoadError::new(source, document.findings))
}

/// A case stores its folder as text, and resumes from any working folder.
fn folder_of(file: &Path) -> io::Result<PathBuf> {
    let file = std::path::absolute(file)?;
    let folder = file.parent().unwrap_or(&file).canonicalize()?;
    match folder.to_str() {
        Some(_) => Ok(folder),
        None => Err(io::Error::new(io::ErrorKind::InvalidFilename, "the path of its folder is not UTF-8")),
    }
}
