//! How far a run got and what failed there, which is all that can be said of why there is no plan.

use super::Run;
use crate::hddl::{
    Problem,
    join::Lack,
    model::{Atom, FactId, Formula, Literal, Term},
    search::{
        chart::{Chart, Item},
        states::States,
    },
    world::Value,
};

#[derive(Default)]
pub(super) struct Obstacle {
    furthest: (u32, Phase),
    /// The longest way from the start after which something failed there.
    distance: u32,
    /// The first few failures after so long a way.
    failures: Vec<(Item, Failure)>,
    /// The bindings of their items.
    values: Vec<Value>,
}

/// How far an item got with a stage.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    #[default]
    Arrived,
    /// No goal was overdue.
    Admitted,
    /// Its query was met.
    Started,
}

/// Kept as it stands, since it is seldom put into words.
#[derive(Clone, Copy)]
pub(super) enum Failure {
    Overdue,
    Query,
    Spoilt { fact: FactId, must_hold: bool },
}

impl Obstacle {
    const KEPT: usize = 12;
    const TOLD: usize = 4;

    pub(super) fn stage(&self) -> u32 {
        self.furthest.0
    }

    pub(super) fn reach(&mut self, stage: u32, phase: Phase) {
        if (stage, phase) > self.furthest {
            self.furthest = (stage, phase);
            self.start_over(0);
        }
    }

    fn start_over(&mut self, distance: u32) {
        self.distance = distance;
        self.failures.clear();
        self.values.clear();
    }

    /// Notes that an item with this binding failed, if it is among those that got furthest.
    #[inline]
    pub(super) fn note(&mut self, item: Item, binding: &[Value], failure: Failure, chart: &Chart, states: &States) {
        let distance = states.distance(item.state);
        if chart.stage(&item) != self.stage() || distance < self.distance {
            return;
        }
        if distance > self.distance {
            self.start_over(distance);
        }
        if self.failures.len() < Obstacle::KEPT {
            self.failures.push((Item { binding: self.values.len() as u32, ..item }, failure));
            self.values.extend_from_slice(binding);
        }
    }
}

impl Run<'_, '_> {
    /// Notes that the item in hand failed.
    pub(super) fn fail(&mut self, item: Item, failure: Failure) {
        self.obstacle.note(item, &self.binding, failure, &self.chart, &self.states);
    }

    /// Why an exhausted run has no plan.
    pub(in crate::hddl::search) fn obstacle(mut self) -> String {
        let problem = self.setting.problem;
        let Obstacle { furthest: (mut stage, phase), failures, values, .. } = std::mem::take(&mut self.obstacle);
        let mut causes = Vec::new();
        for (item, failure) in failures {
            self.states.go_to(item.state, &mut self.world.facts);
            let query = &self.setting.recipe(item.method).steps[item.step as usize].query;
            let cause = match failure {
                Failure::Overdue if phase == Phase::Arrived => {
                    let goal = self.goals.overdue(stage, &self.world.facts).map(|goal| problem.show_literal(goal));
                    return format!("the search found no way to reach the goal {}", goal.unwrap_or_default());
                }
                Failure::Overdue => continue,
                Failure::Query => match query.lack(&self.world, &values[item.binding as usize..]) {
                    Some(Lack::Fact(literal)) => {
                        if phase == Phase::Admitted && causes.is_empty() {
                            stage = first_to_need(&literal, stage, problem).unwrap_or(stage);
                        }
                        format!("lacked {}", problem.show_literal(&literal))
                    }
                    Some(Lack::Object(kind)) => {
                        format!("had no object of type `{}`", self.world.types.names.name(kind))
                    }
                    None => continue,
                },
                Failure::Spoilt { fact, must_hold: holds } => {
                    let terms = self.world.facts.arguments(fact).iter().map(|&object| Term::Object(object)).collect();
                    let atom = Atom { predicate: self.world.facts.predicate(fact), terms };
                    format!("would undo {}, which is needed later", problem.show_literal(&Literal { atom, holds }))
                }
            };
            if causes.len() < Obstacle::TOLD && !causes.contains(&cause) {
                causes.push(cause);
            }
        }
        let place = match problem.network.subtasks.get(stage as usize) {
            Some(task) => {
                format!("past {}", problem.show(problem.domain.declared.name_of(task.callee), &task.arguments))
            }
            None => "to reach the goal".to_owned(),
        };
        match &causes[..] {
            [] => format!("the search found no way {place}"),
            [only] => format!("the search found no way {place}: it {only}"),
            _ => format!("the search found no way {place}: what it tried {}", causes.join(", or ")),
        }
    }
}

/// A stage is tested for what later ones need too, and is not to blame for that.
fn first_to_need(literal: &Literal, from: u32, problem: &Problem) -> Option<u32> {
    let wanted = Formula::Literal(literal.clone());
    (0..).zip(&problem.network.subtasks).skip(from as usize).find_map(|(stage, subtask)| {
        let mut needs = problem.domain.analysis.summaries.of(subtask.callee).needs.iter().flatten();
        needs.any(|need| need.map(&mut |term| term.given(&subtask.arguments)) == wanted).then_some(stage)
    })
}
