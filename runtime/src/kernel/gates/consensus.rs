//! The third gate: chooses among the proposals for one question.

use planwright_common_spi::{Ballot, ConsensusRule, Poll, Suggestion};
use planwright_engine_api::{Consensus, ModelName, Otherwise, StepError};

use super::{Proposal, Proposals, Question, unless_it_panics};
use crate::kernel::{State, Vote};

/// A single proposal passes straight through. In a poll, one is taken as soon as it has its quorum.
pub(super) fn consensus(
    state: &State,
    question: &Question,
    proposals: Proposals,
    rule: Option<&dyn ConsensusRule>,
) -> Result<Proposal, StepError> {
    let (votes, settings) = match (proposals, state.consensus_for(question.item)) {
        (Proposals::One(proposal), _) => return Ok(proposal),
        (Proposals::Poll(votes), Some(settings)) => (votes, settings),
        (Proposals::Poll(_), None) => {
            return Err(StepError::failed("there are votes, and no consensus to count them for"));
        }
    };
    let ballots = in_order(settings, &votes).filter_map(|vote| match vote {
        (model, Vote::For(suggestion)) => Some(Ballot::new(model, suggestion.clone())),
        (_, Vote::Void(_) | Vote::Faulty(_)) => None,
    });
    let ballots: Vec<Ballot> = ballots.collect();
    let poll = Poll::new(&ballots, settings.models.len().saturating_sub(votes.len()), settings);
    let winner = match rule {
        Some(rule) => {
            unless_it_panics(|| rule.choose(&poll)).ok_or_else(|| StepError::failed("the consensus rule panicked"))?
        }
        None => poll.best().filter(|best| best.support >= settings.effective_quorum()).map(|best| best.ballot),
    };
    let best = poll.best().map(|best| &ballots[best.ballot]);
    match (winner.and_then(|winner| ballots.get(winner)), best, settings.otherwise) {
        (Some(winner), ..) => Ok(Proposal::Heed(winner.suggestion.clone())),
        _ if poll.outstanding > 0 => Ok(Proposal::Await),
        (_, Some(best), Otherwise::Best) => Ok(Proposal::Heed(best.suggestion.clone())),
        (_, Some(best), Otherwise::Hold) => {
            Ok(Proposal::Refer { model: best.model.clone(), reason: split(&poll, &votes, rule) })
        }
        (_, None, _) => sent_back(&poll, &votes).ok_or_else(|| StepError::failed(split(&poll, &votes, rule))),
        _ => Err(StepError::failed(split(&poll, &votes, rule))),
    }
}

/// With no valid proposal at all, the first faulty one becomes a turn in which nothing runs, so that all hear its faults.
fn sent_back(poll: &Poll<'_>, votes: &[(ModelName, Vote)]) -> Option<Proposal> {
    in_order(poll.settings, votes).find_map(|(_, vote)| {
        let Vote::Faulty(Suggestion::Calls { thinking, calls, .. }) = vote else { return None };
        let calls = calls.iter().filter(|call| call.fault.is_some()).cloned().collect();
        Some(Proposal::Heed(Suggestion::calls(thinking, calls)))
    })
}

fn in_order<'a>(
    settings: &'a Consensus,
    votes: &'a [(ModelName, Vote)],
) -> impl Iterator<Item = &'a (ModelName, Vote)> {
    settings.models.iter().filter_map(|model| votes.iter().find(|(voter, _)| voter == model))
}

fn split(poll: &Poll<'_>, votes: &[(ModelName, Vote)], rule: Option<&dyn ConsensusRule>) -> String {
    let (support, voters) = (poll.best().map_or(0, |best| best.support), poll.settings.models.len());
    let needed = match rule {
        Some(_) => "the consensus rule chose none".to_owned(),
        None => format!("the quorum is {}", poll.settings.effective_quorum()),
    };
    let void = in_order(poll.settings, votes)
        .filter_map(|(model, vote)| Some(format!("; `{model}` has no vote: {}", vote.fault()?)));
    format!("no consensus: at most {support} of {voters} models agree, and {needed}{}", void.collect::<String>())
}
