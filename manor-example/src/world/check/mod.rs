//! Finds every problem of a world, each with the path that gives it a place in the file.

mod minds;
mod places;
mod vocabulary;
mod words;

use std::ops::RangeInclusive;

use planwright_runtime::{Definition, Path, Problem, ProblemCode};

use super::{Id, Script};
use vocabulary::Sort;

const ACTIONS: [&str; 8] = ["move", "look", "take", "give", "use", "steal", "talk", "wait"];

pub(super) fn problems(script: &Script) -> Vec<Problem> {
    let mut checker = Checker { script, problems: Vec::new() };
    checker.ids();
    checker.rooms();
    checker.things();
    checker.cast();
    checker.goals();
    checker.insights();
    checker.words();
    checker.policy();
    checker.problems
}

struct Checker<'a> {
    script: &'a Script,
    problems: Vec<Problem>,
}

impl Checker<'_> {
    fn ids(&mut self) {
        let Script { rooms, things, cast, topics, goals, insights, .. } = self.script;
        let objects = [
            entries("rooms", rooms.keys()),
            entries("things", things.keys()),
            entries("cast", cast.keys()),
            entries("topics", topics.keys()),
        ];
        let objects = objects.concat();
        for (index, (section, id)) in objects.iter().enumerate() {
            if let Some((first, _)) = objects[..index].iter().find(|(_, other)| other == id) {
                let hint = "rooms, things, people and topics each need an id of their own";
                self.fault(entry(section, id), format!("`{id}` is already an id under `{first}`"), hint);
            }
        }
        let all = [objects, entries("goals", goals.keys()), entries("insights", insights.keys())].concat();
        for (section, id) in all.into_iter().filter(|(_, id)| !id.is_well_formed()) {
            let hint = "use up to 40 small letters, digits and `-`, with a letter first";
            self.fault(entry(section, id), format!("`{id}` cannot be an id"), hint);
        }
    }

    /// The engine checks its own rules, and its paths are the world file's too.
    fn policy(&mut self) {
        let rules = &self.script.policy;
        self.problems.extend(rules.iter().cloned().fold(Definition::new("manor"), Definition::rule).check());
        for (index, condition) in
            rules.iter().enumerate().filter_map(|(index, rule)| Some((index, rule.deny.as_ref()?)))
        {
            for (reference, name) in condition.compared_texts() {
                let at = Path::ROOT.join("policy").join(index).join("deny");
                match reference.to_string().as_str() {
                    "action.capability" => self.among(at, name, "action", ACTIONS),
                    "action.agent" => self.refers(at, name, Sort::Person),
                    _ => {}
                }
            }
        }
        for (index, _) in rules.iter().enumerate().filter(|(_, rule)| rule.hold.is_some()) {
            let at = Path::ROOT.join("policy").join(index).join("hold");
            self.fault(at, "nobody could approve a held action in the manor", "use `deny`");
        }
    }

    fn refers(&mut self, at: Path, name: &str, sort: Sort) {
        let known = sort.members(self.script);
        self.among(at, name, &sort.to_string(), known);
    }

    fn among<'k>(&mut self, at: Path, name: &str, what: &str, known: impl IntoIterator<Item = &'k str>) {
        let known = Vec::from_iter(known);
        if !known.contains(&name) {
            let problem = Problem::new(ProblemCode::InvalidValue, at, format!("there is no {what} `{name}`"));
            self.problems.push(problem.suggest(name, known));
        }
    }

    fn within(&mut self, at: Path, value: f64, range: RangeInclusive<f64>) {
        if !range.contains(&value) {
            let hint = format!("use a number from {} to {}", range.start(), range.end());
            self.fault(at, format!("this cannot be {value}"), hint);
        }
    }

    fn filled<T>(&mut self, at: Path, list: &[T], item: &str) {
        if list.is_empty() {
            self.fault(at, "this list is empty", format!("give at least one {item}"));
        }
    }

    fn fault(&mut self, at: Path, message: impl Into<String>, hint: impl Into<String>) {
        self.problems.push(Problem::new(ProblemCode::InvalidValue, at, message).hint(hint));
    }
}

fn entry(section: &str, id: &str) -> Path {
    Path::ROOT.join(section).join(id)
}

fn entries<'a>(section: &'static str, ids: impl Iterator<Item = &'a Id>) -> Vec<(&'static str, &'a Id)> {
    ids.map(|id| (section, id)).collect()
}

/// Each item of the list under `key`, with its path.
fn items<'a, T>(at: &Path, key: &str, list: &'a [T]) -> impl Iterator<Item = (Path, &'a T)> + use<'a, T> {
    let at = at.join(key);
    list.iter().enumerate().map(move |(index, item)| (at.join(index), item))
}
