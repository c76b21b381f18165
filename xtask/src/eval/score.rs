//! From trials to a table.

use std::ops::Add;

use planwright_runtime::{DagPlan, ModelReply, Variable};
use serde::{Deserialize, Serialize};

/// One request, planned once. It is a line of the results file.
#[derive(Serialize, Deserialize)]
pub(super) struct Trial {
    /// The settings that trials must share to be counted together.
    pub(super) settings: String,
    pub(super) request: String,
    pub(super) schema: bool,
    pub(super) replies: Vec<ModelReply>,
    pub(super) reference: DagPlan,
    pub(super) plan: Result<DagPlan, String>,
}

/// A table in Markdown. Repair never changes the first call, so each trial also tells how it would have gone without.
pub(super) fn table(trials: &[&Trial]) -> String {
    let mut table = "| schema | repair | valid | F1, capabilities | F1, edges | calls a request | tokens a request |\n\
                     | --- | --- | --- | --- | --- | --- | --- |\n"
        .to_owned();
    for schema in [true, false] {
        let trials: Vec<&Trial> = trials.iter().copied().filter(|trial| trial.schema == schema).collect();
        table.extend([false, true].into_iter().filter(|_| !trials.is_empty()).map(|repair| row(&trials, repair)));
    }
    table
}

fn row(trials: &[&Trial], repair: bool) -> String {
    let allowed = if repair { usize::MAX } else { 1 };
    let plans =
        || trials.iter().map(|it| (it.plan.as_ref().ok().filter(|_| it.replies.len() <= allowed), &it.reference));
    let f1 = |parts: fn(&DagPlan) -> Vec<String>| {
        let overlaps =
            plans().map(|(plan, reference)| Overlap::of(plan.map(parts).unwrap_or_default(), parts(reference)));
        overlaps.fold(Overlap::default(), Overlap::add).f1().map_or_else(|| "-".to_owned(), |f1| format!("{f1:.2}"))
    };
    let replies = || trials.iter().flat_map(|trial| trial.replies.iter().take(allowed));
    let mean = |total: u64| total as f64 / trials.len() as f64;
    let yes = |flag| if flag { "yes" } else { "no" };
    format!(
        "| {} | {} | {} of {} | {} | {} | {:.2} | {:.0} |\n",
        yes(trials.iter().all(|trial| trial.schema)),
        yes(repair),
        plans().filter(|(plan, _)| plan.is_some()).count(),
        trials.len(),
        f1(capabilities),
        f1(edges),
        mean(replies().count() as u64),
        mean(replies().map(|reply| reply.tokens.total()).sum()),
    )
}

fn capabilities(plan: &DagPlan) -> Vec<String> {
    plan.nodes().iter().map(|node| node.target().to_owned()).collect()
}

/// The pairs of steps between which data flows, by their capabilities. The references have no other edges.
fn edges(plan: &DagPlan) -> Vec<String> {
    let mut edges = Vec::new();
    for node in plan.nodes() {
        let references = node.with.iter().flat_map(|(_, input)| input.expressions()).flat_map(|it| it.references());
        let used: Vec<_> = references.filter(|it| it.variable() == Variable::Steps).filter_map(|it| it.key()).collect();
        let sources = plan.nodes().iter().filter(|source| used.contains(&source.id.as_str()));
        edges.extend(sources.map(|source| format!("{} → {}", source.target(), node.target())));
    }
    edges
}

#[derive(Clone, Copy, Default)]
struct Overlap {
    shared: usize,
    /// Those of the plan and those of the reference, together.
    all: usize,
}

impl Overlap {
    fn of(proposed: Vec<String>, mut expected: Vec<String>) -> Overlap {
        let all = proposed.len() + expected.len();
        let take = |part: &String| Some(expected.swap_remove(expected.iter().position(|it| it == part)?));
        Overlap { shared: proposed.iter().filter_map(take).count(), all }
    }

    fn f1(self) -> Option<f64> {
        (self.all > 0).then(|| 2.0 * self.shared as f64 / self.all as f64)
    }
}

impl Add for Overlap {
    type Output = Overlap;

    fn add(self, other: Overlap) -> Overlap {
        Overlap { shared: self.shared + other.shared, all: self.all + other.all }
    }
}

#[cfg(test)]
mod tests {
    use planwright_runtime::PlanNode;

    use super::*;

    #[test]
    fn a_plan_counts_only_if_it_is_valid_in_time_and_a_repeat_counts_once() {
        let nodes = vec![PlanNode::leaf("x", "a"), PlanNode::leaf("y", "b").with("v", "${steps.x.v}")];
        let reference = DagPlan::from_nodes(nodes.clone()).unwrap();
        let padded = DagPlan::from_nodes([nodes, vec![PlanNode::leaf("z", "b").after(["y"])]].concat()).unwrap();
        let trial = |calls, plan| Trial {
            settings: String::new(),
            request: String::new(),
            schema: true,
            replies: vec![ModelReply::default().tokens(20, 10); calls],
            reference: reference.clone(),
            plan,
        };
        let trials = [trial(1, Ok(reference.clone())), trial(2, Ok(padded)), trial(3, Err("defective".to_owned()))];

        let table = table(&Vec::from_iter(&trials));

        let rows =
            ["| yes | no | 1 of 3 | 0.50 | 0.50 | 1.00 | 30 |", "| yes | yes | 2 of 3 | 0.73 | 0.80 | 2.00 | 60 |"];
        assert_eq!(table.lines().skip(2).collect::<Vec<_>>(), rows);
    }
}
