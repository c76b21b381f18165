//! A network as the search runs it: before each subtask, a query; in place of each action, its effects.

use super::{
    Summaries,
    effects::View,
    landmarks,
    needs::{self, Need, REACH},
};
use crate::hddl::{
    Problem,
    domain::Declarations,
    join::Query,
    model::{ActionId, Callee, Formula, Id, Literal, Method, Parameter, Subtask, TaskId, Term, VariableId},
    world::Value,
};

#[derive(Debug)]
pub(in crate::hddl) struct Recipe {
    /// The arguments of its task.
    pub(in crate::hddl) head: Vec<Term>,
    /// Each variable, open to the narrowest type that it is used as.
    pub(in crate::hddl) unbound: Vec<Value>,
    /// One for each subtask, and then [`Work::End`].
    pub(in crate::hddl) steps: Vec<Step>,
    /// By variable: the last step on which its object has a bearing.
    pub(in crate::hddl) last_use: Vec<u32>,
}

#[derive(Debug, Default)]
pub(in crate::hddl) struct Step {
    pub(in crate::hddl) query: Query,
    pub(in crate::hddl) work: Work,
    /// The fewest tasks and actions that this step and the later ones can come to.
    pub(in crate::hddl) size: u32,
    /// What this step and the later ones will ask for, and may have to bring about first.
    pub(in crate::hddl) hopes: Vec<Literal>,
    /// What later steps need, and this one's task may destroy but cannot restore.
    pub(in crate::hddl) protects: Vec<Literal>,
    /// What later steps need, and this one's task may destroy, with nothing in between that is sure to restore it.
    pub(in crate::hddl) spares: Vec<Literal>,
}

#[derive(Debug, Default)]
pub(in crate::hddl) enum Work {
    Act {
        action: ActionId,
        arguments: Vec<Term>,
        effects: Vec<Literal>,
    },
    Call {
        task: TaskId,
        arguments: Vec<Term>,
    },
    #[default]
    End,
}

impl Recipe {
    pub(super) fn of_method(method: &Method, declared: &Declarations, summaries: &Summaries) -> Option<Recipe> {
        let view = View { network: &method.network, types: &declared.types, objects: &declared.constants };
        let mut recipe = Recipe::new(view, &method.head, &declared.tasks[method.task].parameters, declared, summaries)?;
        for (position, step) in recipe.steps.iter_mut().enumerate() {
            step.hopes = landmarks::hopes(&method.network.subtasks[position..], summaries);
        }
        Some(recipe)
    }

    /// The recipe of a problem's own network, whose last step tests the goal.
    pub(in crate::hddl) fn of_problem(problem: &Problem) -> Option<Recipe> {
        let declared = &*problem.domain.declared;
        let view = View { network: &problem.network, types: &declared.types, objects: &problem.objects };
        let mut recipe = Recipe::new(view, &[], &[], declared, &problem.domain.analysis.summaries)?;
        let end = &mut recipe.steps.last_mut()?.query;
        // The goal's single facts are counted as actions change them.
        problem.goal.iter().filter(|goal| !matches!(goal, Formula::Literal(_))).for_each(|it| end.require(it.clone()));
        Some(recipe)
    }

    fn new(
        view: View<'_>,
        head: &[Term],
        parameters: &[Parameter],
        declared: &Declarations,
        summaries: &Summaries,
    ) -> Option<Recipe> {
        let network = view.network;
        let mut steps: Vec<Step> = network.subtasks.iter().map(|subtask| step(subtask, declared)).collect();
        steps.push(Step::default());
        for (position, subtask) in network.subtasks.iter().enumerate().rev() {
            steps[position].size = steps[position + 1].size.saturating_add(summaries.of(subtask.callee).size);
        }
        network.conditions.iter().for_each(|condition| steps[0].query.require(condition.clone()));
        steps.last_mut()?.query.want((0..network.parameters.len()).map(VariableId::new));

        let mut kinds: Vec<_> = network.parameters.iter().map(|parameter| parameter.kind).collect();
        let calls = network.subtasks.iter().map(|it| (&it.arguments[..], declared.parameters(it.callee))).enumerate();
        for (position, (arguments, parameters)) in [(0, (head, parameters))].into_iter().chain(calls) {
            for (&term, &Parameter { kind, .. }) in arguments.iter().zip(parameters) {
                let is_sure = term.variable().map(|variable| &mut kinds[variable.index()]).is_some_and(|own| {
                    *own = view.types.narrow(*own, kind).unwrap_or(*own);
                    view.types.is_within(*own, kind)
                });
                if !is_sure && !matches!(term, Term::Object(it) if view.types.is_within(view.objects[it], kind)) {
                    steps[position].query.require(Formula::Sort { term, kind, holds: true });
                }
            }
        }

        let uses = Uses::new(view, head);
        for need in needs::of_subtasks(view, summaries)? {
            for position in (need.earliest..need.origin).filter(|&it| uses.is_worth_testing(&need, it, summaries)) {
                steps[position].query.expect(need.formula.clone(), &variables(&network.subtasks[position].arguments));
            }
            if let Formula::Literal(literal) = &need.formula {
                for position in (need.origin.saturating_sub(REACH)..need.origin).rev() {
                    let (subtask, Step { protects, spares, .. }) = (&network.subtasks[position], &mut steps[position]);
                    let list = if position >= need.earliest { protects } else { spares };
                    if position < need.earliest && landmarks::sees_to(subtask, literal, summaries) {
                        break;
                    }
                    if view.may_set(subtask, literal, !literal.holds, summaries) && !list.contains(literal) {
                        list.push(literal.clone());
                    }
                }
            }
        }
        Some(Recipe {
            head: head.to_vec(),
            unbound: kinds.into_iter().map(Value::open).collect(),
            steps,
            last_use: uses.last,
        })
    }
}

fn step(Subtask { callee, arguments }: &Subtask, declared: &Declarations) -> Step {
    let mut query = Query::default();
    let work = match *callee {
        Callee::Task(task) => Work::Call { task, arguments: arguments.clone() },
        Callee::Action(action) => {
            let (declared, given) = (&declared.actions[action], &mut |term: Term| term.given(arguments));
            declared.conditions.iter().for_each(|condition| query.require(condition.map(given)));
            query.want(variables(arguments));
            let effects = declared.effects.iter().map(|effect| effect.map(given)).collect();
            Work::Act { action, arguments: arguments.clone(), effects }
        }
    };
    Step { query, work, ..Step::default() }
}

fn variables(terms: &[Term]) -> Vec<VariableId> {
    terms.iter().filter_map(|term| term.variable()).collect()
}

/// By variable: the first subtask that has it as an argument, and the last step that needs it.
struct Uses<'a> {
    view: View<'a>,
    first: Vec<usize>,
    last: Vec<u32>,
}

impl<'a> Uses<'a> {
    fn new(view: View<'a>, head: &[Term]) -> Self {
        let count = view.network.parameters.len();
        let mut uses = Uses { view, first: vec![usize::MAX; count], last: vec![0; count] };
        for (position, subtask) in view.network.subtasks.iter().enumerate() {
            for variable in variables(&subtask.arguments) {
                uses.first[variable.index()] = position.min(uses.first[variable.index()]);
                uses.last[variable.index()] = position as u32;
            }
        }
        variables(head).into_iter().for_each(|variable| uses.last[variable.index()] = u32::MAX);
        uses
    }

    /// Whether a test before this subtask could come out otherwise than the one before, or find its arguments.
    fn is_worth_testing(&self, need: &Need, position: usize, summaries: &Summaries) -> bool {
        let is_fresh = |variable: VariableId| [position - 1, position].contains(&self.first[variable.index()]);
        position == need.earliest
            || need.formula.variables().into_iter().any(is_fresh)
            || matches!(&need.formula, Formula::Literal(literal)
                if self.view.may_set(&self.view.network.subtasks[position - 1], literal, !literal.holds, summaries))
    }
}
