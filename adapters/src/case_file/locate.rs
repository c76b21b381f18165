//! Finds the checker's problems in the file, and leaves out those that only follow from a part that was set aside.

use std::collections::HashSet;

use planwright_engine_api::{Position, Problem, ProblemCode, Segment};

use super::{
    diagnostic::Finding,
    tree::{Document, Node, State},
};

/// The problem at the deepest node on its path, unless it is an echo of one that is already reported.
pub(super) fn locate(mut problem: Problem, document: &Document) -> Option<Finding> {
    if let Some(Position { line, column, .. }) = problem.position {
        problem.message = format!("at line {line}, column {column} of this text: {}", problem.message);
    }
    let (mut node, mut key) = (&document.root, None);
    let (mut span, mut around) = (node.focus(key), Vec::new());
    for segment in problem.path.segments() {
        let child = match segment {
            Segment::Key(name) => {
                node.entries().and_then(|it| it.get(name.as_str())).map(|it| (&it.value, Some(it.key)))
            }
            Segment::Index(index) => node.items().and_then(|items| items.get(*index)).map(|item| (item, None)),
        };
        let Some(child) = child.filter(|_| node.state == State::Sound) else { break };
        around.push(node);
        (node, key) = child;
        span = node.focus(key);
    }
    let span = key.filter(|_| problem.code == ProblemCode::UnknownKey).unwrap_or(span);
    let follows = node.state != State::Sound
        || misses_a_key(&problem, node)
        || misses_a_setting(&problem, &around)
        || misses_a_name(&problem, document);
    (!follows).then(|| Finding::of(problem, span))
}

/// Leaves out what only follows from a server whose tools could not be listed, or from a tool that it lacks.
pub(super) fn without_absent_tools(problems: Vec<Problem>) -> impl Iterator<Item = Problem> {
    let (unknown, others): (Vec<_>, Vec<_>) = problems.iter().partition(|it| it.code == ProblemCode::UnknownCapability);
    let failed = Vec::from_iter(others.iter().filter_map(|it| entry_of(it, "servers")).map(|name| format!("{name}.")));
    let lacking: HashSet<_> = unknown.iter().filter_map(|it| entry_of(it, "capabilities")).map(str::to_owned).collect();
    problems.into_iter().filter(move |problem| {
        let is_unlisted = |tool: &str| failed.iter().any(|server| tool.starts_with(server));
        match (problem.code, entry_of(problem, "capabilities")) {
            (ProblemCode::MissingKey, Some(entry)) => !is_unlisted(entry) && !lacking.contains(entry),
            (ProblemCode::UnknownCapability, None) => !quoted_last(problem).is_some_and(is_unlisted),
            _ => true,
        }
    })
}

/// The entry of a top-level map in which the problem lies.
fn entry_of<'a>(problem: &'a Problem, map: &str) -> Option<&'a str> {
    match problem.path.segments() {
        [Segment::Key(first), Segment::Key(name), ..] if first == map => Some(name),
        _ => None,
    }
}

/// Whether it asks for a key that the author did write, with a value that was set aside.
fn misses_a_key(problem: &Problem, node: &Node) -> bool {
    let words = || problem.hint.iter().chain([&problem.message]).flat_map(|text| text.split(['`', ' ', ':']));
    let set_aside = |key| node.entries().and_then(|it| it.get(key)).is_some_and(|it| it.value.state != State::Sound);
    problem.code == ProblemCode::MissingKey && words().any(set_aside)
}

/// Whether its hint is to add a setting to a map `around` it, and the author did write one, which was set aside.
fn misses_a_setting(problem: &Problem, around: &[&Node]) -> bool {
    fn has_lost(key: &str, node: &Node, words: &[&str]) -> bool {
        match node.state {
            State::Sound => node.entries().is_some_and(|it| it.iter().any(|(key, it)| has_lost(key, &it.value, words))),
            _ => words.contains(&key),
        }
    }
    let hint = problem.hint.as_deref().unwrap_or_default();
    let Some((setting, _)) = hint.strip_prefix("add `").and_then(|rest| rest.split_once('`')) else { return false };
    let words = Vec::from_iter(setting.split([' ', ':']));
    let mut written = around.iter().filter_map(|node| node.entries()?.get_key_value(*words.first()?));
    written.any(|(key, entry)| has_lost(key, &entry.value, &words))
}

/// Whether it misses a name that occurs in a part that was set aside.
fn misses_a_name(problem: &Problem, document: &Document) -> bool {
    use ProblemCode::{MissingInput, UnknownCapability, UnknownStep, UnknownTask};
    matches!(problem.code, MissingInput | UnknownCapability | UnknownStep | UnknownTask)
        && quotes_a_lost_name(problem, document)
}

pub(super) fn quotes_a_lost_name(problem: &Problem, document: &Document) -> bool {
    quoted_last(problem).is_some_and(|name| document.lost.contains(name))
}

/// A message that misses a name quotes that name last.
fn quoted_last(problem: &Problem) -> Option<&str> {
    problem.message.rsplit('`').nth(1)
}
