//! What must be true of a case that has ended.

use std::collections::{HashMap, HashSet};

use planwright_runtime::{Entry, Event, GoalReport, GoalStatus, Report, StepKind, StepReport, StepStatus};

use super::{
    log::{Log, Promise},
    process::World,
};

impl World {
    pub(super) fn audit(&mut self, report: &Report, history: &[Entry]) {
        self.audit_writes(report);
        let (limits, log) = (&self.witness.state.definition().limits, &mut self.log);
        audit_order(report, history, limits.parallel as usize, log);
        report.goals.iter().for_each(|goal| audit_undos(goal, log));
        let calls = report.usage.model_calls;
        log.check(Promise::NothingForbidden, calls <= limits.model_calls, format_args!("{calls} calls to models"));
        let is_open = |it: &&StepReport| {
            matches!(it.status, StepStatus::Pending | StepStatus::Running | StepStatus::Held | StepStatus::InDoubt)
        };
        if let Some(step) = report.steps().find(is_open) {
            log.breach(Promise::EndsOrWaits, format_args!("the case has ended, and `{}` has not", step.id));
        }
    }

    fn audit_writes(&mut self, report: &Report) {
        for (name, write) in &self.ledger.writes {
            let (Some(account), true) = (self.witness.accounts.get(name), write.happened.is_some()) else { continue };
            let is_known = account.is_done || account.is_doubted;
            self.log.check(
                Promise::NothingLost,
                is_known,
                format_args!("`{name}` happened, and the journal denies it"),
            );
            let is_lost = |goal: &GoalReport| name.starts_with(&*goal.name) && goal.status != GoalStatus::Achieved;
            let (undos, owed) = (account.undos, u32::from(write.is_undoable && report.goals.iter().any(is_lost)));
            self.log.check(
                Promise::UndoneOnce,
                undos == owed,
                format_args!("`{name}` happened, and has {undos} undos"),
            );
        }
    }
}

/// In a goal that was lost, each step that completed had its undo tried; in any other, none had.
fn audit_undos(goal: &GoalReport, log: &mut Log) {
    let undone: HashSet<_> = goal.steps.iter().filter_map(|step| step.id.strip_suffix("/undo")).collect();
    if goal.status == GoalStatus::Achieved {
        return log.check(Promise::UndoneOnce, undone.is_empty(), format_args!("`{}` was achieved", goal.name));
    }
    let has_undo = |id: &str| id.rsplit('/').find(|part| !is_pass(part)).is_some_and(|id| id.ends_with("_undo"));
    let done = goal.steps.iter().filter(|step| step.status == StepStatus::Completed && has_undo(&step.id));
    for step in done.filter(|step| matches!(step.kind, StepKind::Action | StepKind::Task)) {
        // Twins share one undo, which is on the row of the last of them.
        let is_tried = goal.steps.iter().any(|other| other.input == step.input && undone.contains(other.id.as_str()));
        log.check(Promise::UndoneOnce, is_tried, format_args!("`{}` was not undone", step.id));
    }
}

/// No step starts before those that it waits for, beyond a limit on how many run at once, or after it has completed.
fn audit_order(report: &Report, history: &[Entry], parallel: usize, log: &mut Log) {
    let rows = report.goals.iter().flat_map(|goal| goal.steps.iter().map(|step| ((&*goal.name, &*step.id), step)));
    let rows: HashMap<_, _> = rows.collect();
    let (mut planned, mut passed, mut running) = (HashSet::new(), HashSet::new(), HashSet::new());
    let mut open_passes = HashMap::new();
    for entry in history {
        let mut check = |holds, fault| log.check(Promise::StepsInOrder, holds, format_args!("{entry}, {fault}"));
        if let Event::PlanAdopted { item, revision: None, .. } = entry.event {
            check(planned.insert(item), "for the second time");
        }
        let Some(key @ (goal, id)) = entry.goal.as_deref().zip(entry.step.as_deref()) else { continue };
        let Some(row) = rows.get(&key) else { continue };
        let single = id.rsplit_once('/').filter(|(each, pass)| is_pass(pass) && is_marked(each, "_single"));
        match entry.event {
            Event::StepStarted { .. } | Event::StepWaiting { .. } | Event::TaskOffered { .. } => {
                let mut awaited = row.after.iter().map(|step| passed.contains(&(goal, &**step)));
                check(if is_marked(id, "_any") { awaited.any(|it| it) } else { awaited.all(|it| it) }, "too soon");
                if let Some((each, pass)) = single {
                    check(*open_passes.entry((goal, each)).or_insert(pass) == pass, "beside another item");
                }
                let works = row.kind == StepKind::Action && matches!(entry.event, Event::StepStarted { .. });
                running.extend((works && row.target != "watch").then_some(key));
                check(running.len() <= parallel, "beyond `limits.parallel`");
            }
            Event::RetryScheduled { .. } | Event::StepInDoubt { .. } => _ = running.remove(&key),
            Event::StepCompleted { .. }
            | Event::StepSkipped { .. }
            | Event::StepFailed { .. }
            | Event::StepCancelled { .. } => {
                running.remove(&key);
                open_passes.retain(|&(of, each), pass| of != goal || Some((each, *pass)) != single);
                let lets_on =
                    row.caught || matches!(entry.event, Event::StepCompleted { .. } | Event::StepSkipped { .. });
                check(!lets_on || passed.insert(key), "for the second time");
            }
            _ => {}
        }
    }
}

fn is_pass(part: &str) -> bool {
    part.parse::<u8>().is_ok()
}

fn is_marked(id: &str, mark: &str) -> bool {
    id.rsplit('/').next().is_some_and(|own| own.contains(mark))
}
