//! `hddl solve` and `hddl verify`.

use std::path::Path;

use planwright_adapters::{LoadError, TextFile};
use planwright_runtime::{
    Position, ProblemCode,
    hddl::{Bound, Bounds, Domain, Fault, NoPlan, Problem, Rejection, Text},
};
use serde::Serialize;
use serde_json::json;

use super::Invocation;
use crate::{
    arguments::{Hddl, Limits, ProblemFiles},
    exit::{Exit, Failure},
    show::{self, Stream, counted, note, pretty_json, print_json, printable},
    watchdog::Watchdog,
};

const LANGUAGE: &str = "docs/hddl.md lists what a domain and a problem may hold";

/// What came of files that could be read.
enum Verdict {
    /// All that is to be printed. It is made first, so that a limit seldom cuts it short.
    Success(String),
    Impossible(String),
    Invalid(LoadError),
    Stopped(Bound),
}

impl Invocation {
    pub(super) fn hddl(&self, command: Hddl) -> Result<Exit, Failure> {
        let (Hddl::Solve { limits, .. } | Hddl::Verify { limits, .. }) = command;
        let watchdog = Watchdog::start(limits);
        let (bounds, json) = (watchdog.bounds(), self.json);
        let verdict = watchdog.watch(move || match command {
            Hddl::Solve { files, .. } => solve(&files, &bounds, json),
            Hddl::Verify { files, plan, .. } => verify(&files, &plan, &bounds, json),
        });

        let (report, words) = match verdict.unwrap_or_else(|bound| Ok(Verdict::Stopped(bound)))? {
            Verdict::Success(result) => return Ok(deliver(result, &watchdog, limits)),
            Verdict::Impossible(reason) => (json!({ "status": "impossible", "reason": reason }), printable(&reason)),
            Verdict::Invalid(error) => {
                let problems = error.diagnostics();
                let report = json!({ "status": "invalid", "reason": problems[0].message, "problems": problems });
                (report, error.render(console::colors_enabled_stderr()))
            }
            Verdict::Stopped(bound) => {
                let (status, reason) = stopped(bound, limits);
                (json!({ "status": status, "reason": reason }), reason)
            }
        };
        if self.json {
            print_json(&report);
        }
        note(words);
        Ok(Exit::Failed)
    }
}

fn solve(files: &ProblemFiles, bounds: &Bounds, json: bool) -> Result<Verdict, LoadError> {
    #[derive(Serialize)]
    struct Solved {
        status: &'static str,
        actions: Vec<String>,
        plan: String,
    }

    let texts = Texts::read(files)?;
    match texts.parse()?.solve(bounds) {
        Ok(plan) if json => {
            let actions = plan.actions().map(|action| action.to_string()).collect();
            Ok(Verdict::Success(pretty_json(&Solved { status: "solved", actions, plan: plan.to_string() }) + "\n"))
        }
        Ok(plan) => Ok(Verdict::Success(plan.to_string())),
        Err(NoPlan::Stopped(bound)) => Ok(Verdict::Stopped(bound)),
        Err(NoPlan::PartialOrder(fault)) => Err(texts.partial_order(&fault)),
        Err(impossible @ NoPlan::Impossible(_)) => Ok(Verdict::Impossible(impossible.to_string())),
    }
}

fn verify(files: &ProblemFiles, plan: &Path, bounds: &Bounds, json: bool) -> Result<Verdict, LoadError> {
    let texts = Texts::read(files)?;
    let (problem, plan) = (texts.parse()?, TextFile::read(plan)?);
    let in_plan = |fault, hint| point_at(&plan, ProblemCode::InvalidPlan, &fault, hint);
    match problem.verify_within(plan.text(), bounds) {
        Ok(length) if json => Ok(Verdict::Success(pretty_json(&json!({ "status": "valid", "length": length })) + "\n")),
        Ok(length) => Ok(Verdict::Success(format!("valid: {}\n", counted(length, "action")))),
        Err(Rejection::Invalid(fault)) => Ok(Verdict::Invalid(in_plan(fault, "the plan does not solve this problem"))),
        Err(Rejection::Stopped(bound)) => Ok(Verdict::Stopped(bound)),
        Err(Rejection::Unreadable(fault)) => {
            Err(in_plan(fault, "write the plan as `planwright hddl solve` prints one"))
        }
        Err(Rejection::PartialOrder(fault)) => Err(texts.partial_order(&fault)),
    }
}

/// The timeout holds here too, since a reader may be slow or never read at all.
fn deliver(result: String, watchdog: &Watchdog, limits: Limits) -> Exit {
    match watchdog.watch(move || show::write(Stream::Out, &result)) {
        Ok(()) => Exit::Success,
        Err(bound) => {
            // The abandoned thread holds stdout, so this cannot be said in JSON.
            note(format_args!("{}; the result was not printed in full", stopped(bound, limits).1));
            Exit::Failed
        }
    }
}

/// The status for `--json`, and the words.
fn stopped(bound: Bound, Limits { timeout, memory }: Limits) -> (&'static str, String) {
    match (bound, timeout) {
        (Bound::Time, Some(timeout)) => ("out_of_time", format!("{bound}: `--timeout` is {timeout}")),
        (Bound::Memory, _) => ("out_of_memory", format!("{bound}: `--memory` is {memory}")),
        // These commands set no other bound.
        _ => ("stopped", bound.to_string()),
    }
}

/// The files are kept after parsing, since a search may find fault with them too.
struct Texts {
    domain: TextFile,
    problem: TextFile,
}

impl Texts {
    fn read(files: &ProblemFiles) -> Result<Texts, LoadError> {
        Ok(Texts { domain: TextFile::read(&files.domain)?, problem: TextFile::read(&files.problem)? })
    }

    fn parse(&self) -> Result<Problem, LoadError> {
        let domain = Domain::parse(self.domain.text())
            .map_err(|fault| point_at(&self.domain, ProblemCode::InvalidDomain, &fault, LANGUAGE))?;
        Problem::parse(&domain, self.problem.text())
            .map_err(|fault| point_at(&self.problem, ProblemCode::InvalidProblem, &fault, LANGUAGE))
    }

    fn partial_order(&self, fault: &Fault) -> LoadError {
        let file = if fault.text == Text::Domain { &self.domain } else { &self.problem };
        point_at(file, ProblemCode::PartialOrder, fault, "give them one order, by `:ordered-subtasks` or `:ordering`")
    }
}

fn point_at(file: &TextFile, code: ProblemCode, fault: &Fault, hint: &str) -> LoadError {
    file.error(code, Position::new(fault.line, fault.column), &fault.message, hint)
}
