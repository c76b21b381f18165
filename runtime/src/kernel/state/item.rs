//! One goal, message or step, and the phases that it passes through.
//!
//! ```text
//! action  Pending ─▶ Running ─▶ Completed | Failed
//!           │ ▲        ├─▶ BackingOff ─▶ Running
//!           │ └────────┴── InDoubt ─▶ Completed | Failed
//!           ├─▶ Held ─▶ Pending | Failed
//!           ├─▶ Waiting ─▶ Completed | Failed
//!           └─▶ Following ─▶ Completed, or as from Pending
//! others  Pending ─▶ Open ─▶ Completed | Failed | Cancelled
//!                     ▲ └──▶ Waiting, between two runs of a `repeat`
//! ```
//! Whatever has not started may also become `Skipped`, `Cancelled`, or `Obsolete` when its plan is replaced.

use std::sync::Arc;

use planwright_engine_api::{DagPlan, Expansion, PlanNode, Quorum, RequestId, StepError, TaskNode, Timestamp, Urgency};
use serde_json::Value;

use super::{Clearance, Offer, Planning, Task, agenda::Need};
use crate::kernel::ItemId;

/// A goal, a message or a step. Its parts are the kernel's own; a [`Report`](crate::Report) shows them.
#[derive(Clone, Debug)]
pub struct Item {
    pub(in crate::kernel) goal: usize,
    pub(in crate::kernel) parent: Option<ItemId>,
    pub(in crate::kernel) kind: Kind,
    pub(in crate::kernel) role: Role,
    /// How many tasks enclose it: 0 for a goal.
    pub(in crate::kernel) depth: usize,
    /// The plan that it is a step of. The steps of a plan are consecutive items.
    pub(in crate::kernel) plan: DagPlan,
    pub(in crate::kernel) position: usize,
    pub(in crate::kernel) phase: Phase,
    /// Fixed once it has been rated, shown to a person or given to a worker. That of a `for_each` is its list.
    pub(in crate::kernel) input: Option<Arc<Value>>,
    pub(in crate::kernel) output: Option<Arc<Value>>,
    pub(in crate::kernel) error: Option<StepError>,
    pub(in crate::kernel) started: Option<Timestamp>,
    pub(in crate::kernel) ended: Option<Timestamp>,
    /// How often the world had changed when it ended.
    pub(in crate::kernel) epoch: u64,
    pub(in crate::kernel) action: Action,
    /// What only an item that holds others has: every kind but an action.
    pub(in crate::kernel) task: Option<Box<Task>>,
    /// The item that takes it back.
    pub(in crate::kernel) undo: Option<ItemId>,
    /// Whether nothing more of it may start, because of a rejection, a cancel or a limit.
    pub(in crate::kernel) halted: bool,
    /// Whether all that it leads to is a `join: any` that has gone on without it.
    pub(in crate::kernel) moot: bool,
    /// Whether it had ended in the case from which this one was forked.
    pub(in crate::kernel) inherited: bool,
    /// Whether it is a companion that has begun, so that nothing waits for it any more.
    pub(super) aside: bool,
    pub(super) entry: Entry,
    /// The item that cannot end before it has: its parent, the task whose revision left it running, or an undo's goal.
    pub(super) keeper: Option<ItemId>,
    /// Whether a revision has taken the place of its plan.
    pub(super) replaced: bool,
    /// Where the agenda has it.
    pub(super) need: Option<Need>,
    /// The urgency under which it was filed there. Its goal's may have changed since.
    pub(super) filed_as: Urgency,
}

/// How an item gets its work done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::kernel) enum Kind {
    /// By a capability.
    Action,
    /// By the steps of a plan.
    Task,
    /// By the calls of a model's turns: an intent, or a message.
    Pursuit,
    /// By one pass for each item of a list.
    Each,
    /// By one pass after another.
    Repeat,
}

/// What an item is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::kernel) enum Role {
    /// A step of its plan, or a call of its turn.
    Step,
    /// One run of its loop, by index. It has the node of that loop.
    Pass(usize),
    /// What takes it back.
    Undo,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::kernel) enum Phase {
    Pending,
    /// Waits for the same action of an earlier plan, to take its result.
    Following(ItemId),
    Held(Box<Request>),
    Running,
    BackingOff {
        until: Timestamp,
    },
    InDoubt(Box<Request>),
    /// Waits for a signal, a timer, its game or a person's answer.
    Waiting(Box<Request>),
    /// The items that it holds may run.
    Open,
    Completed,
    Skipped,
    Failed,
    Cancelled,
    Obsolete,
}

/// What an item needs from the outside.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::kernel) struct Request {
    pub(in crate::kernel) id: RequestId,
    pub(in crate::kernel) reason: String,
    pub(in crate::kernel) expires: Option<Timestamp>,
    pub(in crate::kernel) event: Option<String>,
    pub(in crate::kernel) until: Option<Timestamp>,
    pub(in crate::kernel) quorums: Vec<Quorum>,
    pub(in crate::kernel) offer: Option<Offer>,
}

/// What only an action has.
#[derive(Clone, Debug, Default)]
pub(in crate::kernel) struct Action {
    /// The number of the latest attempt; 0 before the first.
    pub(in crate::kernel) attempt: u32,
    /// How many attempts have counted against the capability's `attempts`.
    pub(in crate::kernel) used: u32,
    pub(in crate::kernel) approved: bool,
    /// Whether an attempt may have done the work without saying so.
    pub(in crate::kernel) unsure: bool,
    /// The same action of an earlier plan, which it has claimed.
    pub(in crate::kernel) leader: Option<ItemId>,
    /// The action whose result it took.
    pub(in crate::kernel) source: Option<ItemId>,
    /// The unsure action of an earlier plan whose idempotency key it carries on.
    pub(in crate::kernel) key_of: Option<ItemId>,
    pub(in crate::kernel) follower: Option<ItemId>,
    pub(super) clearance: Option<Box<Clearance>>,
    /// Set if the latest attempt was queued.
    pub(in crate::kernel) queued: Option<Box<Queued>>,
}

/// An attempt that is left to whichever process takes it.
#[derive(Clone, Debug)]
pub(in crate::kernel) struct Queued {
    /// The number of the event that queued it.
    pub(in crate::kernel) seq: u64,
    /// The tokens of those who have come for it.
    pub(in crate::kernel) takers: Vec<String>,
    /// When the first of them came.
    pub(in crate::kernel) since: Option<Timestamp>,
}

/// How far the steps that an item waits for have come.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    /// How many it still waits for. The alternatives of a `join: any` count as one.
    pub(super) awaits: usize,
    /// How many of those alternatives have not ended.
    pub(super) alternatives: usize,
    /// Whether one of them was skipped or had its failure caught, which will do if none completes.
    pub(super) passed: bool,
    pub(super) joined: bool,
    /// Whether it can never start.
    pub(super) blocked: bool,
    /// The step whose failure blocked it.
    pub(super) culprit: Option<ItemId>,
}

impl Item {
    /// The item of a goal or a message.
    pub(super) fn root(goal: usize, node: PlanNode) -> Self {
        let kind = Kind::of(&node, None);
        Item::new(goal, kind, DagPlan::from_nodes(vec![node]).expect("one step that waits for nothing is a plan"), 0)
    }

    /// An item inside this one, which is `id`.
    pub(super) fn child(&self, id: ItemId, role: Role, plan: DagPlan, position: usize) -> Item {
        let is_pass = matches!(role, Role::Pass(_));
        let kind = Kind::of(&plan.nodes()[position], is_pass.then_some(self.kind));
        let inherits = role != Role::Undo;
        Item {
            parent: Some(id),
            keeper: Some(id),
            role,
            depth: self.depth + usize::from(role == Role::Step),
            halted: self.halted && inherits,
            moot: self.moot && inherits,
            entry: if is_pass { Entry::default() } else { Entry::of(&plan, position) },
            ..Item::new(self.goal, kind, plan, position)
        }
    }

    fn new(goal: usize, kind: Kind, plan: DagPlan, position: usize) -> Self {
        Item {
            goal,
            kind,
            plan,
            position,
            task: (kind != Kind::Action).then(Box::default),
            parent: None,
            role: Role::Step,
            depth: 0,
            phase: Phase::Pending,
            input: None,
            output: None,
            error: None,
            started: None,
            ended: None,
            epoch: 0,
            action: Action::default(),
            undo: None,
            halted: false,
            moot: false,
            inherited: false,
            aside: false,
            entry: Entry::default(),
            keeper: None,
            replaced: false,
            need: None,
            filed_as: Urgency::default(),
        }
    }

    pub(in crate::kernel) fn node(&self) -> &PlanNode {
        &self.plan.nodes()[self.position]
    }

    /// Whether it is a goal, a message or whatever else has no item around it.
    pub(in crate::kernel) fn is_root(&self) -> bool {
        self.parent.is_none()
    }

    pub(in crate::kernel) fn expansion(&self) -> Option<&Arc<Expansion>> {
        self.task.as_ref()?.current.as_ref().map(|current| &current.expansion)
    }

    pub(in crate::kernel) fn children(&self) -> &[ItemId] {
        self.task.as_ref().map_or(&[], |task| &task.children)
    }

    /// How many turns of it have made calls.
    pub(in crate::kernel) fn rounds(&self) -> u32 {
        self.task.as_ref().map_or(0, |task| task.turns.rounds.len() as u32)
    }

    /// Why it can have no further plan, turn or pass, if that is so.
    pub(in crate::kernel) fn spent(&self) -> Option<&str> {
        match &self.task.as_ref()?.planning {
            Planning::Spent(reason) => Some(reason),
            Planning::Idle | Planning::Asked(_) => None,
        }
    }

    /// What it needs from the outside now.
    pub(in crate::kernel) fn request(&self) -> Option<&Request> {
        match &self.phase {
            Phase::Held(request) | Phase::InDoubt(request) | Phase::Waiting(request) => Some(request),
            phase if phase.has_ended() || self.halted => None,
            _ => self.task.as_ref()?.referral.as_ref().filter(|it| !it.approved).map(|referral| &referral.request),
        }
    }

    /// Whether it has been given to a worker, and must be let come to an end.
    pub(in crate::kernel) fn is_under_way(&self) -> bool {
        self.action.attempt > 0 && !self.phase.has_ended() && !self.is_companion()
    }

    /// Whether it is a companion, or a pass of one.
    pub(in crate::kernel) fn is_companion(&self) -> bool {
        self.node().flow().companion
    }

    pub(in crate::kernel) fn clearance(&self) -> &Clearance {
        self.action.clearance.as_deref().unwrap_or(Clearance::NONE)
    }

    pub(super) fn clearance_mut(&mut self) -> &mut Clearance {
        self.action.clearance.get_or_insert_default()
    }

    /// Whether its plan can do without it.
    pub(in crate::kernel) fn is_optional(&self) -> bool {
        self.role == Role::Step && self.plan.is_optional(self.position)
    }
}

impl Kind {
    /// A step with both loops has passes that repeat; a pass has the kind that lies next inside its loop.
    fn of(node: &PlanNode, pass_of: Option<Kind>) -> Kind {
        match (&node.task, pass_of) {
            (_, None) if node.flow().for_each.is_some() => Kind::Each,
            (_, None | Some(Kind::Each)) if node.flow().repeat.is_some() => Kind::Repeat,
            (TaskNode::Compound(_), _) => Kind::Task,
            (TaskNode::Leaf(_), _) if node.intent().is_some() => Kind::Pursuit,
            (TaskNode::Leaf(_), _) => Kind::Action,
        }
    }

    pub(in crate::kernel) fn is_loop(self) -> bool {
        matches!(self, Kind::Each | Kind::Repeat)
    }
}

impl Entry {
    fn of(plan: &DagPlan, position: usize) -> Entry {
        let dependencies = plan.dependencies(position);
        let alternatives = dependencies.iter().filter(|&&it| plan.is_alternative(it, position)).count();
        Entry { awaits: dependencies.len() - alternatives.saturating_sub(1), alternatives, ..Entry::default() }
    }
}

impl Phase {
    pub(in crate::kernel) fn has_ended(&self) -> bool {
        matches!(self, Phase::Completed | Phase::Skipped | Phase::Failed | Phase::Cancelled | Phase::Obsolete)
    }
}
