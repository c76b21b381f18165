//! The HDDL files that a case file names, each of which answers for its own problems.

use std::{collections::HashMap, path::Path as FilePath, sync::Arc};

use planwright_engine_api::{Definition, DomainSpec, Path, Position, Problem, ProblemCode, Segment};

use super::{
    Diagnostic,
    diagnostic::{Finding, Severity},
    source::Source,
    text_file::{offset, word_at},
    tree::Document,
};

/// What came of reading each domain's `file`, by the domain's name.
#[derive(Default)]
pub(super) struct DomainFiles(HashMap<String, Result<Source, Problem>>);

impl DomainFiles {
    /// Puts each file's text into the definition, so that a case does not depend on the file.
    pub(super) fn read(definition: &mut Definition, folder: &FilePath, case_file: &str) -> DomainFiles {
        let mut files = HashMap::new();
        for domain in definition.domains.clone().iter() {
            let Some(file) = &domain.file else { continue };
            let at = Path::ROOT.join("domains").join(domain.name.as_str()).join("file");
            let problem = |message| Problem::new(ProblemCode::InvalidValue, at.clone(), message);
            let source = match &domain.text {
                Some(_) => Err(problem(format!("`{}` has both `file` and `text`", domain.name)).hint("keep one")),
                None => Source::read(&folder.join(file)).map_err(|error| {
                    let why = Vec::from_iter(error.diagnostics().iter().map(|it| it.message.as_str())).join("; ");
                    problem(why).hint("name an HDDL file in UTF-8, by its path from the case file's folder")
                }),
            };
            // Messages name it as they do the case file: by the path that was given.
            let name = FilePath::new(case_file).with_file_name(file).display().to_string();
            let source = source.map(|source| Source { name, ..source });
            if let Ok(source) = &source {
                let mut domain = DomainSpec::clone(domain);
                domain.text = Some(Arc::from(source.text.as_str()));
                definition.domains.replace(domain);
            }
            files.insert(domain.name.to_string(), source);
        }
        DomainFiles(files)
    }

    /// Takes out the problems that lie in these files, and adds those of the files that could not be read.
    pub(super) fn claim(&self, problems: &mut Vec<Problem>) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        problems.retain(|problem| match (owner(problem).and_then(|name| self.0.get(name)), problem.position) {
            (Some(Ok(source)), Some(position)) => {
                let finding = Finding::of(problem.clone(), word_at(&source.text, offset(&source.text, position)));
                diagnostics.extend(Diagnostic::all(source, vec![finding], Severity::Error));
                false
            }
            (Some(Err(_)), _) => false,
            (Some(Ok(_)), None) | (None, _) => true,
        });
        problems.extend(self.0.values().filter_map(|file| file.as_ref().err()).cloned());
        diagnostics
    }
}

/// A problem with a domain's `text`, at its place in the case file; or nothing, where quoting has changed its lines.
pub(super) fn locate_inline(problem: &Problem, source: &Source, document: &Document) -> Option<Finding> {
    let position = problem.position?;
    let keys = ["domains", owner(problem)?, "text"];
    let node = keys.into_iter().try_fold(&document.root, |node, key| Some(&node.entries()?.get(key)?.value))?;
    let text = &*node.scalar()?.text;
    // The lines are in the file in the same order, with more space before them.
    let (mut start, mut end) = (0, source.text.floor_char_boundary(node.span.start));
    let mut indent = 0;
    for line in text.split('\n').take(position.line) {
        indent = line.len() - line.trim_start().len();
        start = end + source.text[end..].find(line.trim())?;
        end = start + line.trim().len();
    }
    let in_line = offset(text, position) - offset(text, Position::new(position.line, 1));
    let at = source.text.floor_char_boundary(start + in_line.saturating_sub(indent));
    (end <= node.span.end).then(|| Finding::of(problem.clone(), word_at(&source.text, at)))
}

/// The domain in whose text a problem lies.
fn owner(problem: &Problem) -> Option<&str> {
    match problem.path.segments() {
        [Segment::Key(map), Segment::Key(name), Segment::Key(key)] if map == "domains" && key == "text" => Some(name),
        _ => None,
    }
}
