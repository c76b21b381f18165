//! How far a run got and what failed there, which is all that can be said of why there is no plan.

use super::Run;
use crate::hddl::{
    Problem,
    join::Lack,
    model::{Atom, FactId, Formula, Literal, Term},
    search::chart::Item,
};

#[derive(Default)]
pub(super) struct Obstacle {
    furthest: (u32, Phase),
    /// The first few failures there.
    failures: Vec<Failure>,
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
    Overdue(Item),
    Query(Item),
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
            self.failures.clear();
        }
    }

    pub(super) fn has_room_at(&self, stage: u32) -> bool {
        self.failures.len() < Obstacle::KEPT && stage == self.stage()
    }

    pub(super) fn note(&mut self, failure: Failure) {
        self.failures.push(failure);
    }
}

impl Run<'_, '_> {
    pub(super) fn fail(&mut self, item: &Item, failure: Failure) {
        if self.obstacle.has_room_at(self.stage(item)) {
            self.obstacle.note(failure);
        }
    }

    /// Why an exhausted run has no plan.
    pub(in crate::hddl::search) fn obstacle(mut self) -> String {
        let problem = self.setting.problem;
        let (Obstacle { furthest: (mut stage, phase), failures }, mut causes) =
            (std::mem::take(&mut self.obstacle), Vec::new());
        for failure in failures {
            let cause = match failure {
                Failure::Overdue(item) if phase == Phase::Arrived => {
                    self.states.go_to(item.state, &mut self.world.facts);
                    let goal = self.goals.overdue(stage, &self.world.facts).map(|goal| problem.show_literal(goal));
                    return format!("the search found no way to reach the goal {}", goal.unwrap_or_default());
                }
                Failure::Overdue(_) => continue,
                Failure::Query(item) => match self.lack(item) {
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

    fn lack(&mut self, item: Item) -> Option<Lack> {
        self.states.go_to(item.state, &mut self.world.facts);
        let query = &self.setting.recipe(item.method).steps[item.step as usize].query;
        query.lack(&self.world, &self.chart.values[item.binding as usize..])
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
