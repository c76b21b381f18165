//! The commands that look at a case file, and run nothing.

use planwright_runtime::{AgentDescriptor, Capability, CaseStatus, NewCase};
use serde_json::json;

use super::Invocation;
use crate::{
    arguments::{Format, Plan, Source},
    exit::{Exit, Failure},
    load::{Loaded, agent_in},
    output,
    show::{self, Drawing, Stream, note, print, print_json},
    stops::Stops,
};

impl Invocation {
    pub(super) async fn check(&self, source: &Source) -> Result<Exit, Failure> {
        let loaded = self.load(source, None).await?;
        if self.json {
            print_json(&json!({ "problems": [], "warnings": loaded.warnings }));
            return Ok(Exit::Success);
        }
        loaded.warn();
        let warnings = Some(loaded.warnings.len()).filter(|&count| count > 0);
        let warnings = warnings.map(|count| format!(", {}", show::counted(count, "warning"))).unwrap_or_default();
        print(format_args!("{}: no problems{warnings}", source.file.display()));
        Ok(Exit::Success)
    }

    pub(super) async fn tools(&self, source: &Source, agent: Option<&str>) -> Result<Exit, Failure> {
        let Loaded { definition, .. } = self.load(source, None).await?;
        let agent = agent.map(|name| agent_in(&definition, name)).transpose()?;
        let may_use = |agent: &AgentDescriptor, tool: &Capability| {
            agent.goals.is_empty() || agent.goals.iter().any(|goal| goal.may_use(&tool.name))
        };
        let all = definition.capabilities.iter().map(|tool| &**tool);
        let (tools, others): (Vec<_>, Vec<_>) = all.partition(|tool| agent.iter().all(|agent| may_use(agent, tool)));
        match tools.as_slice() {
            _ if self.json => print_json(&show::tools_as_json(&tools)),
            [] => note("there are no capabilities to list"),
            tools => print(show::tools(tools)),
        }
        if !others.is_empty() && !definition.models.is_empty() {
            note(format_args!("In a conversation, it is offered {} more.", others.len()));
        }
        Ok(Exit::Success)
    }

    pub(super) async fn plan(&self, Plan { source, format, out, store }: &Plan) -> Result<Exit, Failure> {
        if out.as_ref().is_some_and(|out| output::is_same_file(out, &source.file)) {
            return Err(Failure::usage("`--out` names the case file itself", "name another, such as `plan.json`"));
        }
        if out.as_ref().is_some_and(|out| output::is_same_file(out, &store.store)) {
            return Err(Failure::usage("`--out` names the store itself", "name another file, such as `plan.json`"));
        }
        let Loaded { definition, .. } = self.load(source, None).await?;
        let engine = self.open(store, self.builder().definition(definition.clone()))?;
        let planning = show::meanwhile("planning", engine.plan(NewCase::new().id("plan")));
        let planned = Stops::listen()?.unless_asked(planning).await??;

        let (report, drawing) = (&planned.report, Drawing::of_plans(&planned, &definition));
        match format {
            _ if self.json => print_json(report),
            Format::Text => drawing.tree(Stream::Out, None).lines.into_iter().for_each(print),
            Format::Mermaid => print(drawing.mermaid()),
            Format::Dot => print(drawing.dot()),
        }
        report.warnings.iter().for_each(show::warn);
        show::after_planning(report).into_iter().for_each(note);
        match out {
            Some(out) if report.status == CaseStatus::Planned => {
                output::write(out, &format!("{}\n", show::pretty_json(&planned.plans)))?;
                let (file, out) = (source.file.to_string_lossy(), out.to_string_lossy());
                let words = Vec::from_iter([&*file, "--plan", &out].into_iter().chain(source.model.words()));
                note(format_args!("To run exactly this: {}", store.command("run", &words)));
            }
            Some(out) => note(format_args!("{} was not written, since not every goal has a plan", out.display())),
            None => {}
        }
        Ok(report.status.into())
    }
}
