//! The checker: every problem of a definition or a plan, found before any of it runs.

mod agents;
mod definition;
mod expressions;
mod models;
mod plan;
mod policy;
mod reviewed;
mod routing;
mod step;
mod warnings;
mod workers;

use std::{collections::BTreeSet, fmt};

use schemars::JsonSchema;
use serde::Serialize;

use crate::Path;
pub use plan::PlanCheck;

/// Something that must be mended before anything runs, or else a [warning](crate::Definition::warnings).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Problem {
    /// The sort of problem.
    pub code: ProblemCode,
    /// Where it is, by the keys of the case file.
    pub path: Path,
    /// Where it is in the text at that path, if that is in a language of its own, such as HDDL.
    pub position: Option<Position>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
}

impl Position {
    /// The place at that line and column.
    pub fn new(line: usize, column: usize) -> Self {
        Position { line, column }
    }
}

/// The sorts of problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProblemCode {
    /// The file is not well-formed YAML or JSON.
    Syntax,
    /// A key is not one that its place allows.
    UnknownKey,
    /// A key that is needed is absent.
    MissingKey,
    /// A value is of the wrong type, or out of range.
    InvalidValue,
    /// An expression does not compile, or names a variable that is not in scope.
    InvalidExpression,
    /// An `input` or `output` is not a valid JSON Schema.
    InvalidSchema,
    /// One name stands for two things.
    DuplicateName,
    /// A name stands for no capability.
    UnknownCapability,
    /// A name stands for no task.
    UnknownTask,
    /// A name stands for no domain.
    UnknownDomain,
    /// A domain is not valid HDDL, or uses a part of it that is not handled.
    InvalidDomain,
    /// An HDDL problem is not valid, or does not fit its domain.
    InvalidProblem,
    /// A plan for an HDDL problem is not in the format, or does not solve it.
    InvalidPlan,
    /// HDDL subtasks may come in several orders, and the one that was tried did not work.
    PartialOrder,
    /// A name stands for no model.
    UnknownModel,
    /// A name stands for no strategy.
    UnknownStrategy,
    /// A step waits for, or refers to, a step that is not in its list.
    UnknownStep,
    /// A step uses a capability that its goal may not use.
    OutOfScope,
    /// Steps wait for each other.
    Cycle,
    /// A plan branches under `dispatch: sequential`.
    NotSequential,
    /// Nothing supplies a required input.
    MissingInput,
    /// A known value breaks its schema.
    InvalidInput,
    /// A reference names a field that the schema rules out.
    UnknownField,
    /// A reference's type cannot fit its input.
    TypeMismatch,
    /// A warning: a step needs an output that may be null, and nothing guards against that.
    MayBeNull,
    /// A warning: steps that may run side by side save to one key.
    RivalSaves,
    /// A warning: a method can never be used.
    UnreachableMethod,
    /// A warning: a rule compares `action.capability` or `action.rating` with a name that it never has.
    NeverMatches,
    /// A warning: a setting changes nothing where it stands.
    NoEffect,
    /// A warning: a name, a template or an argument is probably not read as it was meant.
    LikelySlip,
}

impl Problem {
    /// A problem with no hint yet.
    pub fn new(code: ProblemCode, path: Path, message: impl Into<String>) -> Self {
        Problem { code, path, position: None, message: message.into(), hint: None }
    }

    /// Says where it is in the text at its path.
    #[must_use]
    pub fn position(self, position: Position) -> Self {
        Problem { position: Some(position), ..self }
    }

    /// Says what to do about it.
    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Problem { hint: Some(hint.into()), ..self }
    }

    /// Hints at the one of `known` that is nearest to `name`, or else lists them.
    #[must_use]
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        self.hint(suggestion(name, known))
    }
}

/// What to say to somebody who wrote a name that is not among those `known`.
#[doc(hidden)]
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(near) = nearest(name, known.iter().copied()) {
        return format!("did you mean `{near}`?");
    }
    let shown: Vec<String> = known.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match known.len() {
        0 => "there are none to choose from".to_owned(),
        1..=SHOWN => format!("choose from {}", shown.join(", ")),
        all => format!("choose from {} and {} more", shown.join(", "), all - SHOWN),
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path != Path::ROOT {
            write!(f, "{}: ", self.path)?;
        }
        if let Some(Position { line, column }) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, " ({hint})"))
    }
}

/// Each of `given` that is not `known` but is near one that is not given, with that one.
#[doc(hidden)]
pub fn slips<'a>(
    given: impl IntoIterator<Item = &'a str>,
    known: impl IntoIterator<Item = &'a str>,
) -> Vec<(&'a str, &'a str)> {
    let (given, known) = (BTreeSet::from_iter(given), BTreeSet::from_iter(known));
    given
        .difference(&known)
        .filter_map(|&name| Some((name, nearest(name, known.difference(&given).copied())?)))
        .collect()
}

/// The one of `known` that `name` is most likely a slip for.
#[doc(hidden)]
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = ((name.chars().count() + 1) / 3).min(3);
    let plausible = known.into_iter().filter(|candidate| candidate.len().abs_diff(name.len()) <= 2 * allowed);
    let distances = plausible.map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate));
    distances.filter(|(distance, _)| *distance <= allowed).min_by_key(|(distance, _)| *distance).map(|(_, near)| near)
}
