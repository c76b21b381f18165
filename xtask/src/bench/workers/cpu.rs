//! The processor time of running processes, from `/proc`.

use std::fs;

use anyhow::{Context, Result};

/// That of a process itself, in milliseconds.
pub(super) fn own(pid: u32) -> Result<f64> {
    sum(pid, 2)
}

/// The same, with all that its children have used, dead or alive.
pub(super) fn with_children(pid: u32) -> Result<f64> {
    let children = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children"))?;
    let alive: f64 = children.split_whitespace().filter_map(|child| own(child.parse().ok()?).ok()).sum();
    Ok(sum(pid, 4)? + alive)
}

/// The first of `utime`, `stime`, `cutime` and `cstime`.
fn sum(pid: u32, fields: usize) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let (_, after_name) = stat.rsplit_once(')').context("a process has no name")?;
    let ticks = after_name.split_whitespace().skip(11).take(fields).map(str::parse::<f64>).sum::<Result<f64, _>>()?;
    Ok(ticks * 1e3 / rustix::param::clock_ticks_per_second() as f64)
}
