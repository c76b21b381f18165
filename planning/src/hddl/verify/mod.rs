//! Checking a plan against the domain as written. Nothing that the analysis concluded is trusted here.

mod listing;

use super::{
    Bound, Problem, Rejection,
    bounds::Meter,
    join::{Query, Refined},
    model::{ActionId, Callee, Formula, Id, Network, ObjectId, Term, VariableId},
    world::{Value, World},
};
use listing::{Line, Listing};

pub(super) fn verify(problem: &Problem, text: &str, meter: Meter) -> Result<usize, Rejection> {
    let listing = Listing::read(problem, text, &meter)?;
    let world = World::new(problem, &meter)?;
    let methods = problem.domain.declared.methods.iter().map(|(_, method)| query(&method.network)).collect();
    match (Verifier { problem, listing: &listing, world, methods, meter }.run(), problem.partial_order()) {
        (Err(Rejection::Invalid(fault)), Some(partial)) => {
            let mut partial = partial.clone();
            partial.message += &format!("; in that order the plan fails at {fault}");
            Err(Rejection::PartialOrder(partial))
        }
        (verdict, _) => verdict,
    }
}

struct Verifier<'a> {
    problem: &'a Problem,
    listing: &'a Listing<'a>,
    world: World<'a>,
    methods: Vec<Query>,
    meter: Meter,
}

impl Verifier<'_> {
    fn run(mut self) -> Result<usize, Rejection> {
        let Verifier { problem, listing, .. } = self;
        let (root, tasks) = (listing.root.0, &listing.children[listing.root.1.clone()]);
        let mut binding = open(&problem.network);
        self.match_subtasks(root, &problem.network, tasks, &mut binding)?;
        if !meets(&query(&problem.network), binding, &self.world, &self.meter)? {
            return Err(listing.invalid(root, "the constraints of the problem's tasks do not hold"));
        }

        let (mut agenda, mut visited) = (Vec::from_iter(tasks.iter().rev()), vec![false; listing.lines.len()]);
        let mut executed = 0;
        while let Some(&index) = agenda.pop() {
            let line = &listing.lines[index];
            self.meter.spend(1)?;
            if std::mem::replace(&mut visited[index], true) {
                return Err(listing.invalid(line.id, format_args!("{} is a subtask more than once", line.id)));
            }
            self.check_types(line)?;
            if let Callee::Action(action) = line.callee {
                if index != executed {
                    let listed = listing.lines[executed].id;
                    return Err(listing.invalid(
                        listed,
                        format_args!("the tasks put the action with id {} here, not the one with id {listed}", line.id),
                    ));
                }
                self.execute(line, action)?;
                executed += 1;
            } else {
                self.decompose(line)?;
                agenda.extend(listing.children[line.children.clone()].iter().rev());
            }
        }
        if let Some(Line { id, .. }) = visited.iter().position(|visited| !visited).map(|index| &listing.lines[index]) {
            return Err(listing.invalid(id, format_args!("{id} does not come from any of the problem's tasks")));
        }
        match self.first_unmet(&problem.goal, &[])? {
            Some(unmet) => Err(listing.invalid(root, format_args!("the goal does not hold at the end{unmet}"))),
            None => Ok(executed),
        }
    }

    fn execute(&mut self, line: &Line<'_>, action: ActionId) -> Result<(), Rejection> {
        let action = &self.problem.domain.declared.actions[action];
        let binding = Vec::from_iter(self.objects(line).map(Value::from));
        if let Some(unmet) = self.first_unmet(&action.conditions, &binding)? {
            let action = self.show(line);
            return Err(self
                .listing
                .invalid(line.id, format_args!("the precondition of {action} does not hold{unmet}")));
        }
        for effect in &action.effects {
            self.world.apply(effect, &binding);
        }
        Ok(())
    }

    fn decompose(&mut self, line: &Line<'_>) -> Result<(), Rejection> {
        let Some(id) = line.method else { return Ok(()) };
        let methods = &self.problem.domain.declared.methods;
        let (method, name) = (&methods[id], methods.name(id));
        let mut binding = open(&method.network);
        if !self.world.bind_all(&method.head, self.objects(line), &mut binding) {
            return Err(self.listing.invalid(line.id, format_args!("`{name}` does not fit {}", self.show(line))));
        }
        self.match_subtasks(line.id, &method.network, &self.listing.children[line.children.clone()], &mut binding)?;
        if meets(&self.methods[id.index()], binding, &self.world, &self.meter)? {
            return Ok(());
        }
        let task = self.show(line);
        Err(self.listing.invalid(line.id, format_args!("the precondition of `{name}` does not hold for {task}")))
    }

    fn match_subtasks(
        &self,
        place: &str,
        network: &Network,
        children: &[usize],
        binding: &mut [Value],
    ) -> Result<(), Rejection> {
        let (expected, given) = (network.subtasks.len(), children.len());
        if expected != given {
            return Err(self.listing.invalid(place, format_args!("subtasks: {expected} expected, {given} given")));
        }
        for (position, (subtask, &child)) in network.subtasks.iter().zip(children).enumerate() {
            let child = &self.listing.lines[child];
            if subtask.callee != child.callee || !self.world.bind_all(&subtask.arguments, self.objects(child), binding)
            {
                let (child, name) = (self.show(child), self.problem.domain.declared.name_of(subtask.callee));
                let message = format_args!("{child} does not fit subtask {}, which is a `{name}`", position + 1);
                return Err(self.listing.invalid(place, message));
            }
        }
        Ok(())
    }

    fn check_types(&self, line: &Line<'_>) -> Result<(), Rejection> {
        let mut arguments = self.objects(line).zip(self.problem.domain.declared.parameters(line.callee));
        arguments.find(|(object, parameter)| !self.world.is_a(*object, parameter.kind)).map_or(
            Ok(()),
            |(object, parameter)| {
                let (object, kind) = (self.problem.objects.name(object), self.world.types.names.name(parameter.kind));
                Err(self.listing.invalid(line.id, format_args!("`{object}` is not of the type `{kind}`")))
            },
        )
    }

    /// If a condition does not hold, the end of a sentence that names it where it is a single fact.
    fn first_unmet(&mut self, conditions: &[Formula], binding: &[Value]) -> Result<Option<String>, Bound> {
        for condition in conditions {
            if !self.world.satisfies(condition, binding, &self.meter)? {
                let Formula::Literal(literal) = condition else { return Ok(Some(String::new())) };
                let literal = literal.map(&mut |term| Term::Object(Value::of(term, binding).object()));
                return Ok(Some(format!(": {} is false", self.problem.show_literal(&literal))));
            }
        }
        Ok(None)
    }

    fn objects(&self, line: &Line<'_>) -> impl Iterator<Item = ObjectId> {
        self.listing.objects[line.objects.clone()].iter().copied()
    }

    fn show(&self, line: &Line<'_>) -> String {
        let terms = Vec::from_iter(self.objects(line).map(Term::Object));
        self.problem.show(self.problem.domain.declared.name_of(line.callee), &terms)
    }
}

fn open(network: &Network) -> Vec<Value> {
    network.parameters.iter().map(|parameter| Value::open(parameter.kind)).collect()
}

fn query(network: &Network) -> Query {
    let mut query = Query::default();
    network.conditions.iter().for_each(|condition| query.require(condition.clone()));
    query.want((0..network.parameters.len()).map(VariableId::new));
    query
}

/// Whether some choice of the parameters that the plan leaves open meets a network's conditions.
fn meets(query: &Query, binding: Vec<Value>, world: &World<'_>, meter: &Meter) -> Result<bool, Bound> {
    let (mut untried, mut pending) = (vec![binding], Vec::new());
    while let Some(mut binding) = untried.pop() {
        match query.refine(world, &mut binding, &mut pending, meter)? {
            Refined::Met => return Ok(true),
            Refined::Failed => {}
            Refined::Choose(choice) => {
                meter.spend(choice.len())?;
                untried.extend((0..choice.len()).filter_map(|way| {
                    let mut next = binding.clone();
                    choice.take(way, world, &mut next).then_some(next)
                }));
            }
        }
    }
    Ok(false)
}
