//! One stream of recurring goals goes through an engine twice: with the default strategies, and with `llm` alone.

mod desk;
mod planner;
mod stream;

use std::{collections::BTreeSet, num::NonZeroUsize};

use anyhow::{Result, ensure};
use clap::Args;
use planwright_runtime::{Goal, LlmDecompositionStrategy, NewCase, RecallStrategy};

use desk::Desk;
use planner::Planner;
use stream::Ticket;

/// The least share of planning calls, in percent, that `recall` must save.
const SAVING: u64 = 80;

#[derive(Args)]
pub(crate) struct Recall {
    /// What the stream is drawn with.
    #[arg(long, default_value = "1")]
    seed: u64,
    /// How many goals it has.
    #[arg(long, default_value = "200")]
    goals: NonZeroUsize,
}

#[derive(Debug, Default)]
struct Tally {
    calls: u64,
    /// The goals for which the desk saw the right actions with the right inputs, and no others.
    successes: usize,
    reuses: usize,
    wrong_reuses: usize,
}

impl Recall {
    pub(super) async fn run(self) -> Result<()> {
        let tickets = stream::draw(self.seed, self.goals.get());
        let (with, without) = (play(&tickets, None).await?, play(&tickets, Some(LlmDecompositionStrategy::ID)).await?);

        let wordings = BTreeSet::from_iter(tickets.iter().map(|ticket| ticket.wording)).len();
        let look_alikes = tickets.iter().filter(|ticket| ticket.is_look_alike).count();
        println!("Seed {}: {} goals in {wordings} wordings, {look_alikes} of them look-alikes.", self.seed, self.goals);
        println!("The model is scripted: it plans each goal correctly from its words.\n");
        println!(
            "| strategies | planning calls | successes | reuses | wrong reuses |\n| --- | --- | --- | --- | --- |"
        );
        for (name, Tally { calls, successes, reuses, wrong_reuses }) in [("default", &with), ("`llm`", &without)] {
            println!("| {name} | {calls} | {successes} | {reuses} | {wrong_reuses} |");
        }
        println!("\n{:.1}% fewer planning calls.", 100.0 * (1.0 - with.calls as f64 / without.calls as f64));
        judge(&with, &without)
    }
}

/// Each goal is a case of its own, in one engine that begins with no precedents.
async fn play(tickets: &[Ticket], strategy: Option<&str>) -> Result<Tally> {
    let desk = Desk::default();
    let engine = desk.engine().model("planner", Planner).build()?;
    let mut tally = Tally::default();
    for ticket in tickets {
        let goal = strategy.into_iter().fold(Goal::new("ticket", &ticket.goal), Goal::strategy);
        let case = ticket.facts.iter().fold(NewCase::new(), |case, (key, value)| case.input(*key, value.clone()));
        let report = engine.run(case.goal(goal)).await?;

        let is_right = desk.take_actions() == ticket.wanted;
        let goal = &report.goals[0];
        // Only a plan that was recalled can fail, and after a revision the report names the reviser.
        let is_reuse = goal.strategy.as_deref() == Some(RecallStrategy::ID) || goal.revision > 0;
        tally.calls += report.usage.model_calls;
        tally.successes += usize::from(is_right);
        tally.reuses += usize::from(is_reuse);
        tally.wrong_reuses += usize::from(is_reuse && (!is_right || goal.revision > 0));
    }
    Ok(tally)
}

fn judge(with: &Tally, without: &Tally) -> Result<()> {
    ensure!(with.successes >= without.successes, "fewer goals succeed with `recall`");
    ensure!(100 * with.calls <= (100 - SAVING) * without.calls, "`recall` saves less than {SAVING}% of the calls");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn recall_saves_four_calls_in_five_and_reuses_no_plan_wrongly() -> Result<()> {
        for seed in 1..=2 {
            let tickets = stream::draw(seed, 200);
            let (with, without) = (play(&tickets, None).await?, play(&tickets, Some("llm")).await?);
            assert_eq!((without.calls, without.successes, without.reuses), (200, 200, 0), "seed {seed}");
            assert_eq!(with.wrong_reuses, 0, "seed {seed}");
            judge(&with, &without)?;
        }
        Ok(())
    }

    #[tokio::test]
    async fn a_case_that_completes_with_the_wrong_actions_is_no_success() -> Result<()> {
        let mut tickets = stream::draw(1, 1);
        tickets[0].wanted.pop();
        assert_eq!(play(&tickets, None).await?.successes, 0);
        Ok(())
    }
}
