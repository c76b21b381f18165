//! Planning by precedent: a plan that has worked is used again, for the same goal with other particulars.
//!
//! A miss costs one call to a model, and a wrong reuse does the wrong thing in the world. So every doubt is a miss.

mod adapt;
mod draft;
mod english;
mod facts;
mod miss;
mod particular;
mod rewrite;
mod tokens;
mod wording;

use async_trait::async_trait;
use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy, PlanRevisionStrategy};
use planwright_engine_api::{AdaptationContext, Precedent};

use draft::Adapted;
use miss::Miss;

/// The `recall` strategy: it adapts the plan of the first precedent that is the same goal, and calls no model.
///
/// Two goals are the same if they have the same words in the same order, but for particulars such as numbers, codes and
/// names. The plan must carry each particular that has changed, and pass the checker again. It never revises.
///
/// ```
/// use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy};
/// use planwright_engine_api::{Capability, DagPlan, Definition, Expansion, Goal, PlanNode, Precedent};
/// use planwright_planning::RecallStrategy;
/// use serde_json::{Map, json};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let plan = Expansion::from(DagPlan::from_nodes(vec![PlanNode::leaf("pay", "refund").with("order", 12)])?);
/// let precedent = Precedent::new("p", &Goal::new("g", "Refund order 12."), json!({}).into(), Map::new(), plan);
///
/// let desk = Definition::new("desk").capability(Capability::new("refund", "Pay an order back."));
/// let mut request = DecompositionRequest::new(desk, Goal::new("g", "Please refund order 345"));
/// request.precedents = [precedent].into();
///
/// let Decomposition::Planned(adapted) = RecallStrategy::default().decompose(&request).await else { panic!() };
/// assert_eq!(json!(adapted.nodes()[0].with), json!({ "order": 345 }));
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RecallStrategy {}

impl RecallStrategy {
    /// What `strategy` calls it.
    pub const ID: &str = Precedent::STRATEGY;
}

#[async_trait]
impl DecompositionStrategy for RecallStrategy {
    fn applies(&self, request: &DecompositionRequest) -> bool {
        request.depth == 0 && !request.precedents.is_empty()
    }

    async fn decompose(&self, request: &DecompositionRequest) -> Decomposition {
        if request.depth > 0 {
            return Decomposition::no_plan(format!("`{}` is no goal, so it has no precedents", request.task.name));
        }
        if request.goal.description.trim().is_empty() {
            return Decomposition::no_plan(format!("`{}` has no `description` to find a plan by", request.goal.name));
        }
        let mut doubted: Vec<Adapted> = Vec::new();
        let mut misses = Vec::new();
        for precedent in request.precedents.iter().filter(|it| it.standing >= Precedent::GOOD_STANDING) {
            match adapt::adapt(precedent, request) {
                Ok(adapted) => match adapted.doubt().filter(|_| !doubted.iter().any(|it| it.bears_out(&adapted))) {
                    None => return Decomposition::Planned(adapted.expansion),
                    Some(doubt) => {
                        misses.push((precedent, doubt));
                        doubted.push(adapted);
                    }
                },
                Err(miss) => misses.push((precedent, miss)),
            }
        }
        Decomposition::no_plan(match misses.iter().find(|(_, miss)| *miss != Miss::OtherGoal) {
            Some((precedent, miss)) => format!("the plan that worked for {:?} does not fit: {miss}", precedent.goal),
            None if misses.is_empty() => "no plan has worked for a goal like this yet".to_owned(),
            None => "the plans that have worked were for other goals".to_owned(),
        })
    }
}

#[async_trait]
impl PlanRevisionStrategy for RecallStrategy {
    /// A precedent knows nothing of what has happened since the plan began, so it has no reason to give either.
    async fn revise(&self, _: &DecompositionRequest, _: &AdaptationContext) -> Decomposition {
        Decomposition::NoPlan(Vec::new())
    }
}
