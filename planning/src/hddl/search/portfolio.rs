//! The runs of all tactics, which take turns and share the memory.
//!
//! Turns are measured in work and not in time, so a problem always gets the same plan.

use std::collections::VecDeque;

use super::{
    Setting,
    goals::Goals,
    hints::{self, Outlook},
    impossible,
    run::{Ending, Run},
    tactics::Tactic,
};
use crate::hddl::{Bound, NoPlan, Plan, world::World};

/// The work of a first turn: a millisecond or two. Turns then grow, so that a run has time to warm its caches.
const FIRST_TURN: u64 = 50_000;

enum Entrant<'a, 'p> {
    /// It has `saved` the work of its turns so far, and will try to start once that comes to what it `needs`.
    Waiting {
        tactic: Tactic,
        saved: u64,
        needs: u64,
    },
    Running(Box<Run<'a, 'p>>),
}

pub(super) fn solve<'p>(setting: &Setting<'p>, tactics: &[Tactic]) -> Result<Plan<'p>, NoPlan> {
    let waiting = |&tactic| Entrant::Waiting { tactic, saved: 0, needs: 0 };
    let mut queue: VecDeque<_> = tactics.iter().map(waiting).collect();
    while let Some(entrant) = queue.pop_front() {
        let turn = |tactic: Tactic| tactic.share * (FIRST_TURN + setting.meter.spent() / 256);
        let held = setting.problem.bytes() + queue.iter().map(Entrant::bytes).sum::<usize>();
        match entrant {
            Entrant::Waiting { tactic, saved, needs } if saved + turn(tactic) < needs => {
                queue.push_back(Entrant::Waiting { tactic, saved: saved + turn(tactic), needs });
            }
            Entrant::Waiting { tactic, needs, .. } => match start(setting, tactic, needs.max(FIRST_TURN), held) {
                Ok(running @ Entrant::Running(_)) => queue.push_front(running),
                Ok(waiting @ Entrant::Waiting { .. }) => queue.push_back(waiting),
                Err(NoPlan::Stopped(Bound::Memory)) => {}
                Err(no_plan) => return Err(no_plan),
            },
            Entrant::Running(mut run) => match run.search(turn(run.tactic), held)? {
                Ending::Solved(trace) => {
                    drop(queue);
                    return Ok(run.plan(trace, setting.problem.bytes())?);
                }
                // A cautious run has not tried everything.
                Ending::Exhausted if run.tactic.is_cautious => {}
                Ending::Exhausted => return Err(impossible(setting.problem, run.obstacle())),
                Ending::Tired => queue.push_back(Entrant::Running(run)),
                Ending::Full => {
                    queue.push_front(Entrant::Running(run));
                    queue.remove((0..queue.len()).max_by_key(|&place| queue[place].bytes()).unwrap_or_default());
                }
            },
        }
    }
    Err(Bound::Memory.into())
}

/// If its hints take more than this much work, it waits until it can afford twice as much.
fn start<'a, 'p>(setting: &'a Setting<'p>, tactic: Tactic, work: u64, held: usize) -> Result<Entrant<'a, 'p>, NoPlan> {
    let mut world = World::new(setting.problem, &setting.meter)?;
    let mut goals = Goals::of(setting.problem, tactic.is_cautious, &mut world, &setting.meter)?;
    if tactic.takes_hints {
        let held = held + world.facts.bytes();
        match hints::find(setting, &mut world.facts, work, held)? {
            Outlook::Hints(hints) => hints.into_iter().for_each(|(fact, worth)| goals.hint(fact, worth)),
            Outlook::TooCostly => return Ok(Entrant::Waiting { tactic, saved: 0, needs: 2 * work }),
            Outlook::Hopeless(why) => return Err(impossible(setting.problem, why)),
        }
    }
    Ok(Entrant::Running(Box::new(Run::new(setting, tactic, world, goals))))
}

impl Entrant<'_, '_> {
    fn bytes(&self) -> usize {
        match self {
            Entrant::Waiting { .. } => 0,
            Entrant::Running(run) => run.bytes(),
        }
    }
}
