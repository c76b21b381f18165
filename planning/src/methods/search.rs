//! The depth-first search of the `methods` strategy, one move at a time and with no recursion.
//!
//! Each task in the tree has a frame, and frames stand in the order in which the search met them. So the last frame
//! is always the latest choice, and backtracking is popping.

use std::{collections::HashMap, ops::ControlFlow, sync::Arc};

use planwright_common_spi::{Decomposition, DecompositionRequest};
use planwright_engine_api::{
    Assumption, Capability, CompoundTask, DagPlan, Definition, EvalError, Excess, Expansion, MAX_TASK_DEPTH, Method,
    PlanNode, Prediction, Scope, TaskName, TaskNode,
};

use super::{
    forecast::{Forecast, Place, Predicted, View},
    reach::{writable_by, writable_in},
};
use crate::past;

const MAX_REASONS: usize = 10;

pub(super) struct Search<'a> {
    request: &'a DecompositionRequest,
    definition: &'a Definition,
    frames: Vec<Frame<'a>>,
    forecast: Forecast<'a>,
    next: Move,
    reasons: Vec<String>,
    /// Each method is made into a plan once, however often the search comes to it.
    plans: HashMap<(TaskName, usize), Expansion>,
    writable: HashMap<TaskName, Arc<[&'a str]>>,
}

struct Frame<'a> {
    task: TaskName,
    methods: &'a [Method],
    /// The step that it stands for, and that step's rank in its plan's order; none for the root.
    parent: Option<(Place, usize)>,
    depth: usize,
    params: Prediction,
    /// How many of its methods have been considered.
    tried: usize,
    assumes: Vec<Assumption>,
    /// The method in use. None while choosing, and for a task that is left until it is ready.
    chosen: Option<Expansion>,
    /// The steps of its plan, and of those of all earlier frames.
    steps: usize,
    mark: usize,
    /// When the search came out at its end, by the forecast's clock.
    passed: Option<u64>,
}

#[derive(Clone, Copy)]
enum Move {
    /// Consider the next method of the last frame.
    Choose,
    /// Predict the step of this rank in a frame's plan.
    Visit { frame: usize, rank: usize },
    /// Give up the last choice that could have made a difference.
    Backtrack,
}

/// How a step is expected to run.
enum Chance {
    Once,
    Skipped,
    /// Only running can tell whether, or how often. Nothing is predicted of it, and a task is left until it is ready.
    Open,
}

impl<'a> Search<'a> {
    pub(super) fn new(request: &'a DecompositionRequest) -> Self {
        let (definition, task) = (&*request.definition, &request.task);
        let params = Prediction::from((*request.params).clone());
        Search {
            request,
            definition,
            frames: vec![Frame::new(task.name.clone(), task.methods(definition), None, request.depth, params, 0)],
            forecast: Forecast::new(&request.context, writable_in(task.methods(definition), definition)),
            next: Move::Choose,
            reasons: Vec::new(),
            plans: HashMap::new(),
            writable: HashMap::new(),
        }
    }

    pub(super) fn advance(&mut self) -> ControlFlow<Decomposition> {
        self.next = match self.next {
            Move::Backtrack if self.frames.is_empty() => {
                return ControlFlow::Break(Decomposition::NoPlan(std::mem::take(&mut self.reasons)));
            }
            // To try other methods would be to count this far again for each of them.
            Move::Visit { frame, rank: 0 } if let Some(excess) = Excess::of_steps(self.frames[frame].steps) => {
                return ControlFlow::Break(Decomposition::no_plan(format!("the plan {excess}")));
            }
            Move::Visit { frame: 0, rank } if rank == self.frames[0].len() => {
                let plan = self.assemble();
                if !self.request.unmet.iter().any(|unmet| plan.follows(unmet)) {
                    return ControlFlow::Break(Decomposition::Planned(plan));
                }
                self.seek_another()
            }
            Move::Visit { frame, rank } if rank == self.frames[frame].len() => self.leave(frame),
            Move::Visit { frame, rank } => self.visit(frame, rank),
            Move::Choose => self.choose(),
            Move::Backtrack => self.backtrack(),
        };
        ControlFlow::Continue(())
    }

    pub(super) fn give_up(self, reason: String) -> Decomposition {
        Decomposition::NoPlan([reason].into_iter().chain(self.reasons).collect())
    }

    fn choose(&mut self) -> Move {
        let at = self.frames.len() - 1;
        let earlier = self.frames[..at].last().map_or(0, |frame| frame.steps);
        let frame = &mut self.frames[at];
        frame.steps = earlier;
        let Some(method) = frame.methods.get(frame.tried) else {
            self.frames.pop();
            return Move::Backtrack;
        };
        frame.tried += 1;
        if at == 0 && self.request.failed.iter().any(|failed| failed.method.as_ref() == Some(&method.name)) {
            return Move::Choose;
        }
        if let Some(guard) = &method.when {
            let frame = &self.frames[at];
            let holds = guard.holds(&self.view(frame.parent.map(|(place, _)| place), &frame.params, None));
            let objection = match holds {
                Ok(true) => None,
                Ok(false) => Some(format!("its guard `{guard}` is false")),
                Err(EvalError::NotYetKnown(_)) if at > 0 => return self.leave_until_ready(at),
                Err(error) => Some(format!("its guard cannot be evaluated: {error}")),
            };
            if let Some(objection) = objection {
                self.frames[at].assumes.push(Assumption::new(guard.clone(), false));
                self.object(at, objection);
                return Move::Choose;
            }
        }
        match self.plan_of(at, method) {
            Ok(mut expansion) => {
                let frame = &mut self.frames[at];
                let own = method.when.clone().map(|guard| Assumption::new(guard, true));
                expansion.assumes = frame.assumes.iter().cloned().chain(own).collect();
                frame.steps += expansion.nodes().len();
                frame.chosen = Some(expansion);
                Move::Visit { frame: at, rank: 0 }
            }
            Err(defects) => {
                self.object(at, defects);
                Move::Choose
            }
        }
    }

    fn plan_of(&mut self, at: usize, method: &Method) -> Result<Expansion, String> {
        let lower = || Expansion::of_method(method, self.definition).map_err(|defects| defects.to_string());
        // The root may bring methods of its own under the name of one of the definition's tasks.
        if at == 0 {
            return lower();
        }
        let key = (self.frames[at].task.clone(), self.frames[at].tried);
        if !self.plans.contains_key(&key) {
            self.plans.insert(key.clone(), lower()?);
        }
        Ok(self.plans[&key].clone())
    }

    fn visit(&mut self, frame: usize, rank: usize) -> Move {
        let plan = self.frames[frame].plan().clone();
        let place = Place { frame, node: plan.order()[rank] };
        let node = &plan.nodes()[place.node];
        let next = Move::Visit { frame, rank: rank + 1 };
        let outcome = match (self.chance(&plan, place), &node.task, node.capability(self.definition)) {
            (Chance::Skipped, ..) => Ok(next),
            (_, _, Some(capability)) if !self.request.goal.may_use(&capability.name) => {
                Err(format!("the goal may not use `{}`", capability.name))
            }
            (Chance::Open, ..) => {
                let step = &self.frames[frame].method().steps[place.node];
                let keys = writable_by(step, self.definition).into_iter();
                self.write(place, keys.map(|key| (key, Predicted::Unknown)).collect());
                Ok(next)
            }
            (Chance::Once, TaskNode::Compound(task), _) => self.enter(task, node, place, rank),
            (Chance::Once, TaskNode::Leaf(_), Some(capability)) => self.predict(capability, node, place).map(|()| next),
            (Chance::Once, TaskNode::Leaf(_), None) => Err(format!("there is no capability `{}`", node.target())),
        };
        outcome.unwrap_or_else(|objection| {
            self.object(frame, objection);
            Move::Backtrack
        })
    }

    fn chance(&self, plan: &DagPlan, place: Place) -> Chance {
        let node = &plan.nodes()[place.node];
        let flow = node.flow();
        let view = || self.view(Some(place), &self.frames[place.frame].params, None);
        let may_fail = !flow.catch.is_empty() || plan.is_optional(place.node);
        match flow.when.as_ref().map_or(Ok(true), |when| when.holds(&view())) {
            Ok(false) => Chance::Skipped,
            Ok(true) if !flow.loops() && !may_fail && node.intent().is_none() => Chance::Once,
            _ => Chance::Open,
        }
    }

    /// This very plan has run, and left the goal unmet. Reading `achieved` lays the blame on the tasks that can change it.
    fn seek_another(&mut self) -> Move {
        let params = Prediction::default();
        let at_end = View { forecast: &self.forecast, visible: |_| true, params: &params, input: None };
        _ = self.request.goal.achieved.as_ref().map(|achieved| achieved.holds(&at_end));
        Move::Backtrack
    }

    fn enter(&mut self, task: &CompoundTask, node: &PlanNode, place: Place, rank: usize) -> Result<Move, String> {
        let outer = &self.frames[place.frame];
        if outer.depth + 1 >= MAX_TASK_DEPTH {
            return Err(format!("`{}` would nest tasks more than {MAX_TASK_DEPTH} deep", node.id));
        }
        let methods = self.definition.tasks.get(&task.name).map_or(&[][..], |task| &task.methods);
        let params = node.with.predict(&self.view(Some(place), &outer.params, None));
        let frame =
            Frame::new(task.name.clone(), methods, Some((place, rank)), outer.depth + 1, params, self.forecast.mark());
        self.frames.push(frame);
        Ok(Move::Choose)
    }

    /// Checks that an action can run where it stands, and records what it will write.
    fn predict(&mut self, capability: &'a Capability, node: &PlanNode, place: Place) -> Result<(), String> {
        let params = &self.frames[place.frame].params;
        let input = node.input(self.definition).predict(&self.view(Some(place), params, None));
        let mut writes = Vec::new();
        // Such a step takes the earlier result, so its precondition is not asked again nor its effects written again.
        if !past::may_have_done(&self.request.reusable, capability, &input) {
            if let Some(violation) = capability.input.iter().flat_map(|schema| schema.certain_violations(&input)).next()
            {
                return Err(format!("the input of `{}` would be wrong: {violation}", node.id));
            }
            let view = self.view(Some(place), params, Some(&input));
            precondition(capability, &view).map_err(|why| format!("`{}` {why}", node.id))?;
            let effects = capability.effects.iter();
            writes.extend(
                effects.map(|(key, value)| (key, value.render(&view).map_or(Predicted::Promised, Predicted::Value))),
            );
        }
        writes.extend(self.saved_at(place).map(|key| (key, Predicted::Promised)));
        self.write(place, writes);
        Ok(())
    }

    fn leave_until_ready(&mut self, at: usize) -> Move {
        let frame = &mut self.frames[at];
        frame.tried = frame.methods.len();
        if let Some((place, _)) = frame.parent {
            let writes = self.writable(at).iter().map(|key| (*key, Predicted::Unknown)).collect();
            self.write(place, writes);
        }
        self.leave(at)
    }

    fn leave(&mut self, at: usize) -> Move {
        self.frames[at].passed = Some(self.forecast.now());
        let (place, rank) =
            self.frames[at].parent.expect("the root is never left until it is ready, and its end is the plan's");
        self.write(place, Vec::from_iter(self.saved_at(place).map(|key| (key, Predicted::Promised))));
        Move::Visit { frame: place.frame, rank: rank + 1 }
    }

    /// A task that was passed, and that can write nothing that has been read since, is not to blame: trying its other
    /// methods would only double the work.
    fn backtrack(&mut self) -> Move {
        let at = self.frames.len() - 1;
        if let Some(passed) = self.frames[at].passed
            && !self.writable(at).iter().any(|key| self.forecast.read_since(key, passed))
        {
            self.frames.pop();
            return Move::Backtrack;
        }
        let frame = &mut self.frames[at];
        self.forecast.rewind(frame.mark);
        frame.chosen = None;
        // The search is inside this task again, and so inside those around it.
        let mut inside = Some(at);
        while let Some(frame) = inside.map(|at| &mut self.frames[at]) {
            inside = frame.passed.take().and(frame.parent).map(|(place, _)| place.frame);
        }
        Move::Choose
    }

    fn assemble(&self) -> Expansion {
        let mut inner: HashMap<Place, Expansion> = HashMap::new();
        let mut root = Expansion::default();
        for (at, frame) in self.frames.iter().enumerate().rev() {
            let Some(mut expansion) = frame.chosen.clone() else { continue };
            expansion.plan =
                expansion.plan.map(|plan| plan.with_expansions(|node| inner.remove(&Place { frame: at, node })));
            match frame.parent {
                Some((place, _)) => _ = inner.insert(place, expansion),
                None => root = expansion,
            }
        }
        root
    }

    fn view<'v>(&'v self, at: Option<Place>, params: &'v Prediction, input: Option<&'v Prediction>) -> impl Scope + 'v {
        let visible = move |writer| at.is_some_and(|reader| precedes(&self.frames, writer, reader));
        View { forecast: &self.forecast, visible, params, input }
    }

    fn write(&mut self, place: Place, writes: Vec<(&'a str, Predicted)>) {
        for (key, value) in writes {
            self.forecast.write(key, place, value, |other| precedes(&self.frames, other, place));
        }
    }

    fn saved_at(&self, place: Place) -> Option<&'a str> {
        let step = &self.frames[place.frame].method().steps[place.node];
        step.save.as_deref().or_else(|| self.definition.capabilities.get(&step.target)?.save.as_deref())
    }

    fn writable(&mut self, at: usize) -> Arc<[&'a str]> {
        let Frame { task, methods, .. } = &self.frames[at];
        let keys = || writable_in(methods, self.definition).into_iter().collect();
        Arc::clone(self.writable.entry(task.clone()).or_insert_with(keys))
    }

    fn object(&mut self, at: usize, objection: String) {
        let frame = &self.frames[at];
        let reason = match at == 0 && self.request.depth == 0 && self.request.goal.steps.is_some() {
            true => objection,
            false => format!("method `{}` of `{}`: {objection}", frame.method().name, frame.task),
        };
        if self.reasons.len() < MAX_REASONS && !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }
}

impl<'a> Frame<'a> {
    fn new(
        task: TaskName,
        methods: &'a [Method],
        parent: Option<(Place, usize)>,
        depth: usize,
        params: Prediction,
        mark: usize,
    ) -> Self {
        Frame {
            task,
            methods,
            parent,
            depth,
            params,
            mark,
            tried: 0,
            assumes: Vec::new(),
            chosen: None,
            steps: 0,
            passed: None,
        }
    }

    /// The method that was considered last.
    fn method(&self) -> &'a Method {
        &self.methods[self.tried - 1]
    }

    fn len(&self) -> usize {
        self.chosen.as_ref().map_or(0, |chosen| chosen.nodes().len())
    }

    fn plan(&self) -> &DagPlan {
        self.chosen.as_ref().and_then(|chosen| chosen.plan.as_ref()).expect("a frame that has a step has a plan")
    }
}

/// Whether the step at `later` waits for the one at `earlier`, judged in the innermost plan that holds them both.
fn precedes(frames: &[Frame<'_>], mut earlier: Place, mut later: Place) -> bool {
    while earlier.frame != later.frame {
        let inner = if earlier.frame > later.frame { &mut earlier } else { &mut later };
        let Some((outer, _)) = frames[inner.frame].parent else { return false };
        *inner = outer;
    }
    // A task's own `save` comes after all that is inside it.
    earlier.node == later.node || frames[earlier.frame].plan().precedes(earlier.node, later.node)
}

fn precondition(capability: &Capability, scope: &dyn Scope) -> Result<(), String> {
    let Some(requires) = &capability.requires else { return Ok(()) };
    match requires.holds(scope) {
        Ok(true) | Err(EvalError::NotYetKnown(_)) => Ok(()),
        Ok(false) => Err(format!("requires `{requires}`, which would be false")),
        Err(error) => Err(format!("requires `{requires}`, which could not be evaluated: {error}")),
    }
}
