//! Which of several workers gets an action.

mod signals;

use planwright_common_spi::{Assessment, Candidate};
use planwright_engine_api::{StepError, WorkerName};

use super::{Gates, subject::Subject};
use crate::kernel::{Event, Opinion, Ranked};

/// What counts for a candidate of whom a signal gives no score.
const NEUTRAL: f64 = 0.5;

/// What comes of it when a signal escalates.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    Holds,
    /// A task that is open already cannot wait for an approval too.
    Excludes,
}

/// The routing of an action to the best of these, or to the one that has its scope; or why none can have it.
pub(super) fn route(
    subject: Subject<'_>,
    names: Vec<&WorkerName>,
    gates: &Gates,
    doubt: Doubt,
) -> Result<Event, StepError> {
    let Subject { state, item, .. } = subject;
    let tried = &state[item].clearance().tried;
    let candidates: Vec<_> =
        names.into_iter().filter(|it| !tried.contains(it)).map(|it| candidate(subject, it)).collect();
    let mut verdicts = signals::assess(subject, &candidates, gates)?;
    for Opinion { assessment, .. } in verdicts.iter_mut().flatten().filter(|_| doubt == Doubt::Excludes) {
        if let Assessment::Escalate(reason) = assessment {
            *assessment = Assessment::Exclude(std::mem::take(reason));
        }
    }
    let ranking = rank(&candidates, verdicts);

    let eligible = || ranking.iter().filter(|ranked| ranked.score.is_some());
    let holder = state.kept(item).and_then(|kept| eligible().find(|it| kept.worker.as_ref() == Some(&it.worker)));
    let Some(winner) = holder.or_else(|| eligible().next()) else {
        let reasons = tried.iter().map(|it| format!("{it} has failed")).chain(ranking.iter().map(Ranked::to_string));
        return Err(StepError::failed(format_args!("no worker can have it: {}", Vec::from_iter(reasons).join("; "))));
    };
    let (worker, escalation, by_scope) = (winner.worker.clone(), escalation(winner), holder.is_some());
    Ok(Event::StepRouted { item, worker, ranking, escalation, by_scope })
}

fn candidate(Subject { state, item, .. }: Subject<'_>, name: &WorkerName) -> Candidate {
    let mut candidate = Candidate::new(name);
    if let Some(member) = state.definition.team.get(name) {
        (candidate.skills, candidate.groups) = (member.skills.clone(), member.groups.clone());
    }
    candidate.record = state.recollection(item).and_then(|it| it.workers.get(name)).cloned().unwrap_or_default();
    candidate.record.load += state.load(name);
    candidate
}

/// `verdicts` has, for each signal, its opinion of each candidate. Equals stay in written order.
fn rank(candidates: &[Candidate], mut verdicts: Vec<Vec<Opinion>>) -> Vec<Ranked> {
    verdicts.retain(|opinions| opinions.iter().any(|opinion| opinion.assessment != Assessment::Abstain));
    let ranked = |(index, candidate): (usize, &Candidate)| {
        let signals: Vec<Opinion> = verdicts.iter().map(|opinions| opinions[index].clone()).collect();
        Ranked { worker: candidate.name.clone(), score: mean(&signals), signals }
    };
    let mut ranking: Vec<Ranked> = candidates.iter().enumerate().map(ranked).collect();
    ranking.sort_by(|one, other| other.score.unwrap_or(-1.0).total_cmp(&one.score.unwrap_or(-1.0)));
    ranking
}

/// It is rounded, so that the order in which equal scores are added decides nothing.
fn mean(opinions: &[Opinion]) -> Option<f64> {
    let (mut sum, mut weights) = (0.0, 0.0);
    for Opinion { weight, assessment, .. } in opinions {
        let score = match assessment {
            Assessment::Score(score) => *score,
            Assessment::Exclude(_) => return None,
            _ => NEUTRAL,
        };
        (sum, weights) = (sum + weight * score, weights + weight);
    }
    Some(Some(sum / weights).filter(|mean| mean.is_finite()).map_or(NEUTRAL, |mean| (mean * 1e9).round() / 1e9))
}

fn escalation(winner: &Ranked) -> Option<String> {
    let reasons = winner.signals.iter().filter_map(|opinion| match &opinion.assessment {
        Assessment::Escalate(reason) => Some(format!("`{}` escalates: {reason}", opinion.signal)),
        _ => None,
    });
    let reasons = reasons.reduce(|all, next| format!("{all}; {next}"))?;
    Some(format!("it would go to `{}`, and {reasons}", winner.worker))
}
