//! Events in words.

use planwright_engine_api::{AgentName, Fact, GoalName, Period, StepId, Timestamp, WorkerSpec};

use super::{
    Event, ItemId, ModelCall, Ranked, Rated, Recollection, ReplyKind, State, Vote,
    phrases::{approvers, attribution, proposal, some_of, told},
    state::Kind,
};

impl State {
    /// The agent, the goal or message, and the step that the event just applied concerns.
    pub(crate) fn subject(&self, event: &Event) -> (Option<AgentName>, Option<GoalName>, Option<StepId>) {
        let root = self.goals.last().map(|goal| goal.root);
        let item = match event {
            Event::Observed { agent, .. } | Event::ReflectionBegan { agent } => {
                return (Some(agent.clone()), None, None);
            }
            Event::GoalAdopted { .. } | Event::GoalFormed { .. } | Event::MessageReceived { .. } => root,
            Event::UndoAdded { undoes, .. } => Some(*undoes),
            _ => event.item(),
        };
        let step = item.filter(|&item| !self[item].is_root()).map(|step| self.full_id(step));
        let goal = item.map(|item| self.goal_of(item));
        let name = goal.filter(|goal| !goal.is_reflection()).map(|goal| goal.goal.name.clone());
        (goal.map(|goal| goal.agent.clone()), name, step)
    }

    /// Whether the event just applied concerns a message, and not a goal.
    pub(crate) fn is_about_message(&self, event: &Event) -> bool {
        matches!(event, Event::MessageReceived { .. })
            || event.item().is_some_and(|it| self.goal_of(it).message().is_some())
    }

    /// What the event just applied says of its subject.
    pub(crate) fn narrate(&self, event: &Event) -> String {
        let from_now = |time: Timestamp| Period::from(time.since(self.latest()));
        match event {
            Event::CaseStarted { definition, .. } => format!("started from `{}`", definition.name),
            Event::GoalAdopted { agent, .. } => format!("taken up by the agent `{agent}`"),
            Event::GoalFormed { agent, goal, .. } => format!("formed by the agent `{agent}`: {}", goal.description),
            Event::GoalRevised { goal, .. } => {
                format!("revised, with priority {}: {}", goal.priority, goal.description)
            }
            Event::GoalResting { reason, .. } => format!("rests: {reason}"),
            Event::GoalMet { .. } => "achieved for now".to_owned(),
            Event::Observed { tick, memories, .. } => {
                format!("has tick {tick}{}", sentences(memories.iter().map(|memory| &memory.text)))
            }
            Event::ReflectionBegan { .. } => "stops to reflect".to_owned(),
            Event::Reflected { insights, refused, fault, .. } => {
                let refused: String = refused.iter().map(|why| format!(" (refused {why})")).collect();
                let fault = fault.as_ref().map(|fault| format!(" (no goals came of it: {fault})")).unwrap_or_default();
                format!("has reflected{}{refused}{fault}", sentences(insights.iter().map(|insight| &insight.text)))
            }
            Event::ReflectionFailed { reason, .. } => format!("could not reflect: {reason}"),
            Event::TurnPassed { reason: Some(reason), .. } => format!("loses its turn: {reason}"),
            Event::TurnPassed { thinking, .. } => format!("lets its turn go by: {thinking}"),
            Event::TurnRequested { item } if self.goal_of(*item).is_reflection() => "needs insights".to_owned(),
            Event::MessageReceived { agent, text, .. } => format!("for the agent `{agent}`: {text}"),
            Event::RecallRequested { .. } => "looks in memory".to_owned(),
            Event::Recalled { recollection, .. } => format!("recalls {}", narrate_recollection(recollection)),
            Event::LessonsKept { .. } => "has kept what it learnt".to_owned(),
            Event::MemoryFailed { reason, .. } => format!("goes on with a warning: {reason}"),
            Event::PlanningRequested { cause: None, .. } => "needs a plan".to_owned(),
            Event::PlanningRequested { cause: Some(cause), .. } if cause.is_setback() => {
                format!("needs a revision: {cause}")
            }
            Event::PlanningRequested { cause: Some(cause), .. } => format!("has its plan looked at again: {cause}"),
            Event::PlanAdopted { item, revision, .. } => self.narrate_plan(*item, *revision),
            Event::PlanDiscarded { guard, .. } => format!("dropped its plan: `{guard}` did not come out as predicted"),
            Event::PlanKept { .. } => "keeps its plan".to_owned(),
            Event::PlanningFailed { item, .. } if self[*item].kind == Kind::Pursuit => "has no turn left".to_owned(),
            Event::PlanningFailed { .. } => "has no plan left".to_owned(),
            Event::TurnRequested { item } => format!("needs turn {}", self[*item].rounds() + 1),
            Event::TurnTaken { calls, .. } => format!("calls {}", some_of(calls.iter().map(told))),
            Event::ModelAsked { call, .. } => format!("asks {}", narrate_model(call)),
            Event::ModelAnswered { call, reply, .. } => {
                format!("has an answer from {}, for {} tokens", narrate_model(call), reply.tokens.total())
            }
            Event::ModelFailed { call, reason, .. } => format!("has no answer from {}: {reason}", narrate_model(call)),
            Event::Voted { model, vote: Vote::For(suggestion), .. } => {
                format!("has the vote of `{model}` for {}", proposal(suggestion))
            }
            Event::Voted { model, vote, .. } => {
                format!("has no vote from `{model}`: {}", vote.fault().unwrap_or_default())
            }
            Event::ProposalHeld { request, model, reason, .. } => {
                format!("waits for approval of what `{model}` proposes, as {request}: {reason}")
            }
            Event::GoalStarted { .. } => "started".to_owned(),
            Event::GoalAchieved { .. } if self.is_about_message(event) => "answered".to_owned(),
            Event::GoalAchieved { .. } => "achieved".to_owned(),
            Event::GoalFailing { item, reason, .. } if self.goal_of(*item).undoable.is_empty() => {
                format!("starts nothing new: {reason}")
            }
            Event::GoalFailing { reason, .. } => format!("must be undone: {reason}"),
            Event::UndoAdded { .. } => "is to be undone".to_owned(),
            Event::GoalFailed { reason, .. } => format!("failed: {reason}"),
            Event::GoalAbandoned { reason, .. } => format!("abandoned: {reason}"),
            Event::StepStarted { item, .. } => match (self[*item].kind, self[*item].action.attempt) {
                (Kind::Each, _) if self[*item].children().len() == 1 => "started on 1 item".to_owned(),
                (Kind::Each, _) => format!("started on {} items", self[*item].children().len()),
                (_, 0 | 1) => "started".to_owned(),
                (_, attempt) => format!("started attempt {attempt}"),
            },
            Event::StepQueued { item } => match self.capability(*item).and_then(|it| it.queue.as_ref()) {
                Some(queue) => format!("was put on the queue `{queue}`"),
                None => "was queued".to_owned(),
            },
            Event::StepTaken { by, since, .. } => format!("was taken at {since} by {by}"),
            Event::StepSkipped { .. } => "skipped".to_owned(),
            Event::StepWaiting { event: Some(event), .. } => format!("waits for the signal `{event}`"),
            Event::StepWaiting { until: None, .. } => "is handed to the game".to_owned(),
            Event::StepWaiting { until, .. } => format!("waits for {}", from_now(until.unwrap_or_default())),
            Event::IterationAdded { .. } => "runs again".to_owned(),
            Event::SignalReceived { name, .. } => format!("received the signal `{name}`"),
            Event::SignalTaken { .. } => "took its signal".to_owned(),
            Event::StepRated { ratings, .. } => Vec::from_iter(ratings.iter().map(Rated::to_string)).join("; "),
            Event::StepRouted { worker, by_scope: true, .. } => format!("goes to {worker}, who has its scope"),
            Event::StepRouted { worker, ranking, .. } => {
                let brief = |it: &Ranked| match it.score {
                    Some(score) => format!("{} {score:.2}", it.worker),
                    None => format!("{} excluded", it.worker),
                };
                format!("goes to {worker} ({})", some_of(ranking.iter().map(brief)))
            }
            Event::TaskOffered { request, ask, .. } => {
                format!("waits for a person as {request}{}", sentences([ask].into_iter().filter(|it| !it.is_empty())))
            }
            Event::TaskEscalated { candidates, .. } if candidates.is_empty() => {
                "is past its deadline, and all to whom it would escalate are excluded".to_owned()
            }
            Event::TaskEscalated { candidates, .. } => {
                format!(
                    "is past its deadline, and escalates to {}",
                    some_of(candidates.iter().map(ToString::to_string))
                )
            }
            Event::TaskClaimed { by, .. } => format!("claimed by {by}"),
            Event::TaskReleased { by, .. } => format!("released{}", attribution(by.as_deref(), None)),
            Event::ApprovalAdded { by, reason, .. } => {
                format!("needs more approvals, after the one{}", attribution(Some(by), reason.as_deref()))
            }
            Event::StepHeld { request, reason, quorums, .. } => {
                format!("waits for approval{} as {request}: {reason}", approvers(quorums))
            }
            Event::StepInDoubt { request, reason, .. } => format!("is in doubt as {request}: {reason}"),
            Event::RetryScheduled { item, reason, .. } if self[*item].halted => format!("has stopped: {reason}"),
            Event::RetryScheduled { reason, reroute: true, .. } => format!("will go to another worker: {reason}"),
            Event::RetryScheduled { until, reason, .. } if *until <= self.latest() => {
                format!("will be tried again: {reason}")
            }
            Event::RetryScheduled { until, reason, .. } => {
                format!("will be tried again in {}: {reason}", from_now(*until))
            }
            Event::ResultClaimed { from, .. } => {
                format!("takes over from `{}` of the earlier plan", self.full_id(*from))
            }
            Event::StepCompleted { item, gives, .. } => {
                let how = match self[*item].started {
                    Some(started) => format!("completed in {}", Period::from(self.latest().since(started))),
                    None if self[*item].node().is_bookkeeping() => "completed, with nothing to run".to_owned(),
                    None => "completed with that result, and did not run".to_owned(),
                };
                if gives.is_empty() { how } else { format!("{how}: {}", some_of(gives.iter().map(Fact::to_string))) }
            }
            Event::StepFailed { item, error, .. } if self.is_caught(*item) => {
                format!("failed, which is caught: {error}")
            }
            Event::StepFailed { error, .. } => format!("failed: {error}"),
            Event::StepCancelled { .. } => "cancelled".to_owned(),
            Event::RequestAnswered { item, request, reply, by, reason } => {
                format!(
                    "had {request} {}{}",
                    self.narrate_reply(*item, *reply),
                    attribution(by.as_deref(), reason.as_deref())
                )
            }
            Event::ReceiptDropped { of, attempt } => {
                let step = self.get(*of).map_or_else(|| of.to_string().into(), |_| self.full_id(*of));
                format!("dropped a late word on attempt {attempt} of `{step}`")
            }
            Event::CaseHandedOver {} => "was handed to its scheduler".to_owned(),
            Event::CaseTakenBack {} => "was taken back from its scheduler".to_owned(),
            Event::MessageRefused { reason } => format!("refused a message: {reason}"),
            Event::CaseHalted { reason, .. } => format!("starts nothing new: {reason}"),
            Event::CaseForked { from, .. } => format!("forked from `{from}`"),
            Event::CaseEnded { status, .. } => status.to_string(),
        }
    }

    pub(super) fn narrate_reply(&self, item: ItemId, reply: ReplyKind) -> &'static str {
        match (reply, matches!(self.worker_spec(item), Some(WorkerSpec::Human(_)))) {
            (ReplyKind::Approve, _) => "approved",
            (ReplyKind::Reject, _) => "rejected",
            (ReplyKind::Output, true) => "answered",
            (ReplyKind::Output, false) => "settled as done",
            (ReplyKind::Retry, _) => "settled as not done",
            (ReplyKind::Fail, true) => "declined",
            (ReplyKind::Fail, false) => "settled as failed",
        }
    }

    fn narrate_plan(&self, item: ItemId, revision: Option<u32>) -> String {
        let nodes = self[item].expansion().map_or(&[][..], |expansion| expansion.nodes());
        let verb = revision.map_or("planned".to_owned(), |revision| format!("got revision {revision}"));
        let strategy = self.goal_of(item).strategy.as_ref().filter(|_| self[item].is_root());
        let by = match (
            self.method(item),
            strategy.filter(|_| self[item].expansion().is_some_and(|it| it.method.is_none())),
        ) {
            (Some(method), _) => format!(" by the method `{method}`"),
            (None, Some(strategy)) => format!(" by `{strategy}`"),
            (None, None) => String::new(),
        };
        format!("{verb}{by}: {}", some_of(nodes.iter().map(|node| node.id.to_string())))
    }
}

/// To follow a verb: each after a colon or a space.
fn sentences<'a>(all: impl Iterator<Item = &'a String>) -> String {
    all.enumerate().map(|(index, text)| format!("{}{text}", if index == 0 { ": " } else { " " })).collect()
}

fn narrate_recollection(
    Recollection { memories, precedents, personality, setbacks, workers }: &Recollection,
) -> String {
    let counts = [
        (memories.len(), "memory", "memories"),
        (precedents.len(), "earlier plan", "earlier plans"),
        (setbacks.as_ref().map_or(0, |it| it.count as usize), "setback", "setbacks"),
        (workers.len(), "worker's record", "workers' records"),
    ];
    let counted = counts.into_iter().filter(|(count, ..)| *count > 0);
    let parts = counted.map(|(count, one, many)| format!("{count} {}", if count == 1 { one } else { many }));
    let parts = parts.chain(personality.map(|it| format!("its agent's personality ({})", it.summary())));
    parts.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| "nothing".to_owned())
}

fn narrate_model(call: &ModelCall) -> String {
    match &call.fallback {
        Some(fallback) => format!("`{fallback}` in place of `{}`", call.model),
        None => format!("`{}`", call.model),
    }
}
