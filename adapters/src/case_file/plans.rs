//! A file of reviewed plans, which answers for its own problems.

use planwright_engine_api::{Path, Problem, ProblemCode, ReviewedPlans, Segment};
use serde_json::{Map, Value};

use super::{LoadError, conclude, decode::decode, locate::locate, parse::parse, source::Source, tree::Document};

#[derive(Clone)]
pub(super) struct PlanFile {
    source: Source,
    document: Document,
    plans: ReviewedPlans,
}

impl PlanFile {
    pub(super) fn open(path: &std::path::Path) -> Result<PlanFile, LoadError> {
        let source = Source::read(path)?;
        let mut document = parse(&source)?;
        let plans = decode(&mut document, &[]);
        let plans = conclude(plans, &source, document.clone())?;
        Ok(PlanFile { source, document, plans })
    }

    pub(super) fn plans(&self) -> ReviewedPlans {
        self.plans.clone()
    }

    /// Whether a problem of a definition lies in its reviewed plans.
    pub(super) fn owns(problem: &Problem) -> bool {
        problem.path.segments().first() == Some(&"reviewed".into())
    }

    /// Fails with the problems that it [owns](Self::owns), and with each fact that the input would change.
    pub(super) fn judge(&self, problems: &[Problem], input: &Map<String, Value>) -> Result<(), LoadError> {
        let changed = input.iter().filter(|(key, value)| self.plans.context.get(*key) != Some(*value));
        let conflicts = changed.map(|(key, _)| {
            let message = format!("the plans were not made for the `{key}` that the input gives");
            Problem::new(ProblemCode::InvalidValue, Path::ROOT.join("context").join(key.as_str()), message)
                .hint(format!("leave `{key}` out of the input, or make the plans again with it"))
        });
        let problems = problems.iter().map(|problem| {
            let mut problem = problem.clone();
            problem.path = as_stored(&problem.path);
            problem
        });
        let findings = Vec::from_iter(conflicts.chain(problems).filter_map(|problem| locate(problem, &self.document)));
        if findings.is_empty() { Ok(()) } else { Err(LoadError::new(&self.source, findings)) }
    }
}

/// The checker names the keys of a step as a case file has them. A plan keeps some of those further down.
fn as_stored(path: &Path) -> Path {
    const KEY_OF_A_STEP: usize = ["plans", "N", "expansion", "plan", "N"].len();
    let segments = path.segments().iter().skip(1).enumerate().flat_map(|(depth, segment)| match segment {
        Segment::Key(key) if depth == KEY_OF_A_STEP => match key.as_str() {
            "id" | "with" | "after" | "save" | "needs" | "gives" => vec![segment.clone()],
            "do" => vec!["task".into(), "leaf".into()],
            "intent" => vec!["task".into(), "leaf".into(), "words".into()],
            "capabilities" => vec!["task".into(), "leaf".into(), segment.clone()],
            _ => vec!["flow".into(), segment.clone()],
        },
        _ => vec![segment.clone()],
    });
    segments.collect()
}
