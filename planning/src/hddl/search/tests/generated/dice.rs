//! Cases and goals, made at random.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::{
    brute_force::{State, all_facts, endings},
    case::{Action, Atom, Callee, Case, Condition, FIRST_STATIC, Method, Network, OBJECTS, PREDICATES, Term, Type},
};

pub(super) struct Dice {
    rng: Rng,
    /// The predicates of this case. With few of them, steps often undo what others need.
    predicates: Vec<usize>,
}

/// How many variables and objects a term may name.
#[derive(Clone, Copy)]
struct Scope {
    variables: usize,
    objects: usize,
}

impl Scope {
    fn of_problem(case: &Case) -> Scope {
        Scope { variables: case.root.parameters.len(), objects: OBJECTS.len() }
    }
}

impl Dice {
    pub(super) fn new(seed: u64) -> Dice {
        let mut dice = Dice { rng: Rng::with_seed(seed), predicates: Vec::new() };
        dice.predicates = dice.several(3..=7, |dice| dice.rng.usize(..FIRST_STATIC));
        dice
    }

    /// A case with no goal.
    pub(super) fn case(&mut self) -> Case {
        let first = self.richest(8, |dice| {
            let case = dice.case_without_tasks();
            dice.with_another_task(case)
        });
        (0..self.rng.usize(..4)).fold(first, |case, _| self.richest(3, |dice| dice.with_another_task(case.clone())))
    }

    fn case_without_tasks(&mut self) -> Case {
        let constants = self.rng.usize(1..=OBJECTS.len());
        let actions = self.several(3..=6, |dice| dice.action(constants));
        let tasks = self.several(1..=4, |dice| dice.several(0..=2, Dice::kind));
        let mut case = Case {
            constants,
            forbidden: self.percent(5).then(|| self.rng.usize(..actions.len())),
            actions,
            tasks,
            methods: Vec::new(),
            root: Network { parameters: self.several(0..=2, Dice::kind), conditions: Vec::new(), subtasks: Vec::new() },
            facts: all_facts().filter(|_| self.rng.bool()).collect(),
            goal: Vec::new(),
        };
        for task in 0..case.tasks.len() {
            let methods = self.several(2..=4, |dice| dice.method(&case, task));
            case.methods.extend(methods);
        }
        let scope = Scope::of_problem(&case);
        case.root.conditions.extend(self.percent(15).then(|| self.constraint(scope)));
        case
    }

    fn with_another_task(&mut self, mut case: Case) -> Case {
        case.root.subtasks.push(self.subtask(&case, Scope::of_problem(&case), 0, 90));
        case
    }

    /// A case taken at random is seldom solvable, so this is mostly the one of a few that can end in the most ways.
    fn richest(&mut self, candidates: usize, make: impl FnMut(&mut Dice) -> Case) -> Case {
        let count = if self.percent(6) { 1 } else { candidates };
        let cases = self.several(count..=count, make).into_iter();
        cases.max_by_key(|case| endings(case).map(|states| states.len())).unwrap()
    }

    /// A part or all of one of these states, so that the search must find just that one; or a near miss.
    pub(super) fn goal(&mut self, states: &[State]) -> Vec<Condition> {
        let state = states[self.rng.usize(..states.len())];
        let (share, only_true) = ([30, 60, 100][self.rng.usize(..3)], self.percent(30));
        let varies = |fact: &Atom| states.iter().any(|other| other.has(fact) != state.has(fact));
        let mut literals = Vec::from_iter(
            all_facts()
                .filter(|fact| self.percent(if varies(fact) { share } else { 5 }) && (state.has(fact) || !only_true))
                .map(|fact| (state.has(&fact), fact)),
        );
        self.rng.shuffle(&mut literals);
        if let Some((holds, _)) = literals.first_mut() {
            *holds ^= self.percent(40);
        }
        let extra = self.percent(15).then(|| self.condition(Scope { variables: 0, objects: OBJECTS.len() }));
        literals.into_iter().map(|(holds, fact)| Condition::literal(fact, holds)).chain(extra).collect()
    }

    fn action(&mut self, objects: usize) -> Action {
        let arities = if self.percent(25) { 0..=0 } else { 1..=2 };
        let parameters = self.several(arities, Dice::kind);
        let scope = Scope { variables: parameters.len(), objects };
        let mut conditions = Vec::from_iter(self.percent(40).then(|| self.condition(scope)));
        let mut effects = self.several(1..=2, |dice| (dice.fluent(scope), dice.percent(55)));
        if self.percent(40) {
            // It uses a fact up, and often makes another of the same predicate, as a move does.
            let used = self.fluent(scope);
            effects.extend(self.percent(60).then(|| (self.atom(used.predicate, scope), true)));
            conditions.push(Condition::Fact(used.clone()));
            effects.push((used, false));
        }
        Action { parameters, conditions, effects }
    }

    /// Its head mostly has variables of its own. Any others are bound by a condition, by a subtask, or by nothing.
    fn method(&mut self, case: &Case, task: usize) -> Method {
        let mut parameters = case.tasks[task].clone();
        parameters.iter_mut().for_each(|kind| *kind = if self.percent(15) { self.kind() } else { *kind });
        parameters.extend(self.several(0..=2.min(3 - parameters.len()), Dice::kind));
        let scope = Scope { variables: parameters.len(), objects: case.constants };
        let head = (0..case.tasks[task].len())
            .map(|position| if self.percent(15) { self.term(scope) } else { Term::Variable(position) })
            .collect();
        let conditions = if self.percent(55) { Vec::new() } else { self.several(1..=2, |dice| dice.condition(scope)) };
        let first_callee = if self.percent(35) { 0 } else { task + 1 };
        let lengths = if self.percent(12) { 0..=0 } else { 1..=3 };
        let subtasks = self.several(lengths, |dice| dice.subtask(case, scope, first_callee, 45));
        Method { task, head, network: Network { parameters, conditions, subtasks } }
    }

    fn subtask(&mut self, case: &Case, scope: Scope, first_task: usize, task_percent: u8) -> (Callee, Vec<Term>) {
        let (callee, arity) = if first_task < case.tasks.len() && self.percent(task_percent) {
            let task = self.rng.usize(first_task..case.tasks.len());
            (Callee::Task(task), case.tasks[task].len())
        } else {
            let action = self.rng.usize(..case.actions.len());
            (Callee::Action(action), case.actions[action].parameters.len())
        };
        (callee, self.several(arity..=arity, |dice| dice.term(scope)))
    }

    fn condition(&mut self, scope: Scope) -> Condition {
        let inner = Scope { variables: scope.variables + 1, ..scope };
        match self.rng.u8(..100) {
            0..55 => Condition::literal(self.fluent(scope), self.percent(60)),
            55..72 => {
                let predicate = self.rng.usize(FIRST_STATIC..PREDICATES.len());
                Condition::literal(self.atom(predicate, scope), self.percent(75))
            }
            72..82 => self.constraint(scope),
            82..88 => Condition::Or(Box::new([self.condition(scope), self.condition(scope)])),
            88..93 => Condition::ForAll(self.kind(), Box::new(self.condition(inner))),
            93..97 => Condition::Exists(self.kind(), Box::new(self.condition(inner))),
            _ => Condition::Not(Box::new(self.condition(scope))),
        }
    }

    fn constraint(&mut self, scope: Scope) -> Condition {
        let plain = if self.percent(70) {
            Condition::Equal(self.term(scope), self.term(scope))
        } else {
            Condition::Sort(self.term(scope), self.rng.usize(1..4))
        };
        if self.percent(55) { Condition::Not(Box::new(plain)) } else { plain }
    }

    fn fluent(&mut self, scope: Scope) -> Atom {
        let predicate = self.predicates[self.rng.usize(..self.predicates.len())];
        self.atom(predicate, scope)
    }

    fn atom(&mut self, predicate: usize, scope: Scope) -> Atom {
        Atom { predicate, terms: (0..PREDICATES[predicate]).map(|_| self.term(scope)).collect() }
    }

    fn term(&mut self, scope: Scope) -> Term {
        if scope.variables > 0 && self.percent(82) {
            Term::Variable(self.rng.usize(..scope.variables))
        } else {
            Term::Object(self.rng.usize(..scope.objects))
        }
    }

    fn kind(&mut self) -> Type {
        match self.rng.u8(..100) {
            0..80 => 0,
            80..99 => self.rng.usize(1..4),
            _ => 4,
        }
    }

    fn several<T>(&mut self, counts: RangeInclusive<usize>, mut make: impl FnMut(&mut Dice) -> T) -> Vec<T> {
        (0..self.rng.usize(counts)).map(|_| make(self)).collect()
    }

    fn percent(&mut self, chance: u8) -> bool {
        self.rng.u8(..100) < chance
    }
}
