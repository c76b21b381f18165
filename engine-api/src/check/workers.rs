//! Checks the settings of workers and servers.

use super::{definition::zero, expressions::Visible};
use crate::{
    Capability, Context, Definition, HttpSpec, Path, Period, Problem, ProblemCode, ServerSpec, Template, TemplateMap,
    Variable, Wait, WorkerSpec,
};

pub(super) fn check_worker(worker: &WorkerSpec, visible: &Visible<'_>, at: &Path, problems: &mut Vec<Problem>) {
    let working = visible.clone().with(Variable::Memories, None).with(Variable::State, None);
    let outside = working.clone().with(Variable::Env, None);
    match worker {
        WorkerSpec::Value(value) => outside.check_template(value, &at.join("value"), problems),
        WorkerSpec::Prompt { prompt, .. } => outside.check_template(prompt, &at.join("prompt"), problems),
        WorkerSpec::Command { argv, env } => {
            if argv.is_empty() {
                let problem = Problem::new(ProblemCode::MissingKey, at.join("command"), "the command is empty");
                problems.push(problem.hint("write the program and its arguments, such as `[python3, job.py]`"));
            }
            check_command(argv, env, &outside, at, problems);
        }
        WorkerSpec::Http(HttpSpec { url, headers, .. }) => {
            outside.check_template(url, &at.join("http").join("url"), problems);
            outside.check_map(headers, &at.join("http").join("headers"), problems);
        }
        // What a step waits for is recorded, so it cannot come from the environment.
        WorkerSpec::Wait(wait) => check_wait(wait, visible, &at.join("wait"), problems),
        WorkerSpec::Human(human) => {
            human.ask.iter().for_each(|ask| working.check_template(ask, &at.join("human").join("ask"), problems));
        }
        WorkerSpec::Mcp(_) => {}
    }
}

pub(super) fn check_queue(capability: &Capability, at: Path) -> Option<Problem> {
    const LONGEST: usize = 200;
    let queue = capability.queue.as_ref()?;
    let invalid = |message: String| Problem::new(ProblemCode::InvalidValue, at, message);
    let stays = |worker: &WorkerSpec| worker.only_waits() || matches!(worker, WorkerSpec::Prompt { .. });
    if !(1..=LONGEST).contains(&queue.len()) || !queue.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
        let hint = format!("a queue's name has 1 to {LONGEST} letters, digits, `-`, `_` and `.`");
        Some(invalid(format!("{queue:?} cannot name a queue")).hint(hint))
    } else if capability.worker.as_ref().is_some_and(stays) {
        let hint = "a `prompt`, a `wait` and a `human` stay with their case; leave `queue` out";
        Some(invalid(format!("no action of `{}` would ever be queued", capability.name)).hint(hint))
    } else {
        None
    }
}

fn check_command(argv: &[Template], env: &TemplateMap, visible: &Visible<'_>, at: &Path, problems: &mut Vec<Problem>) {
    for (index, argument) in argv.iter().enumerate() {
        visible.check_template(argument, &at.join("command").join(index), problems);
    }
    visible.check_map(env, &at.join("env"), problems);
}

fn check_wait(Wait { event, period, world }: &Wait, visible: &Visible<'_>, at: &Path, problems: &mut Vec<Problem>) {
    if [event.is_some(), period.is_some(), *world].into_iter().filter(|&given| given).count() != 1 {
        let problem =
            Problem::new(ProblemCode::InvalidValue, at.clone(), "a wait has exactly one of `event`, `for` and `world`");
        problems.push(problem.hint("to give up on an event after a while, set the capability's `timeout`"));
    }
    event.iter().for_each(|event| visible.check_template(event, &at.join("event"), problems));
    if let Some(period) = period {
        visible.check_template(period, &at.join("for"), problems);
        if let Ok(Err(error)) = period.render_text(&Context::default()).map(|text| text.parse::<Period>()) {
            let problem = Problem::new(ProblemCode::InvalidValue, at.join("for"), error.to_string());
            problems.push(problem.hint("give a number and a unit"));
        }
    }
}

impl Definition {
    /// The workers of every capability, each with its path.
    pub(super) fn placed_workers(&self) -> impl Iterator<Item = (Path, &WorkerSpec)> {
        self.capabilities.iter().flat_map(|capability| {
            let at = Path::ROOT.join("capabilities").join(capability.name.as_str());
            capability.declared_workers().map(move |(within, worker)| (at.extended(&within), worker))
        })
    }

    pub(super) fn check_servers(&self, problems: &mut Vec<Problem>) {
        for server in self.servers.iter() {
            check_server(server, &Path::ROOT.join("servers").join(server.name.as_str()), problems);
        }
        for (at, worker) in self.placed_workers() {
            if let WorkerSpec::Mcp(tool) = worker
                && self.servers.get(&tool.server).is_none()
            {
                let at = at.join("mcp");
                let problem =
                    Problem::new(ProblemCode::InvalidValue, at, format!("there is no server `{}`", tool.server));
                problems.push(problem.suggest(&tool.server, self.servers.names()));
            }
        }
    }
}

fn check_server(server: &ServerSpec, at: &Path, problems: &mut Vec<Problem>) {
    let invalid = |at, message| Problem::new(ProblemCode::InvalidValue, at, message);
    if server.command.is_empty() == server.url.is_none() {
        let problem = invalid(at.clone(), "a server has exactly one of `command` and `url`");
        problems.push(problem.hint("write `command: [PROGRAM, ARG]` for one on stdio"));
    }
    if server.url.is_some() && !server.env.is_empty() {
        problems.push(invalid(at.join("env"), "`env` goes only with `command`").hint("use `headers`"));
    }
    if server.url.is_none() && !server.headers.is_empty() {
        problems.push(invalid(at.join("headers"), "`headers` goes only with `url`").hint("use `env`"));
    }
    if server.effective_start_timeout().duration().is_zero() {
        problems.push(zero(at.join("start_timeout"), "the server could never start"));
    }
    let visible = Visible::default().with(Variable::Env, None);
    check_command(&server.command, &server.env, &visible, at, problems);
    server.url.iter().for_each(|url| visible.check_template(url, &at.join("url"), problems));
    visible.check_map(&server.headers, &at.join("headers"), problems);
}
