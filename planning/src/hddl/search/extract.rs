//! From the trace of a search to a plan.

use super::{
    Setting,
    chart::{Chart, Deed, TraceId},
};
use crate::hddl::{Bound, Plan, bounds::bytes};

/// A trace may use one answer many times, so the plan can be far larger than the search that `held` these bytes.
pub(super) fn plan<'p>(setting: &Setting<'p>, chart: &Chart, trace: TraceId, held: usize) -> Result<Plan<'p>, Bound> {
    let Setting { problem, meter, .. } = setting;
    let mut plan = Plan { problem, methods: Vec::new(), values: Vec::new() };
    let mut agenda = vec![Deed::Subtask(trace)];
    while let Some(deed) = agenda.pop() {
        meter.spend(1)?;
        meter.hold(held + bytes(&plan.methods) + bytes(&plan.values) + bytes(&agenda))?;
        match deed {
            Deed::Method { method, binding } => {
                plan.methods.extend((method != setting.root).then_some(method));
                plan.values
                    .extend_from_slice(&chart.values[binding as usize..][..setting.recipe(method).unbound.len()]);
            }
            Deed::Subtask(trace) => {
                // A trace has each method after its subtasks, and a plan has it before them.
                let mut parent = None;
                for deed in chart.deeds(trace) {
                    agenda.extend(if let Deed::Method { .. } = deed { parent.replace(deed) } else { Some(deed) });
                }
                agenda.extend(parent);
            }
        }
    }
    Ok(plan)
}
