//! The results, by domain.

use std::{collections::BTreeMap, time::Duration};

use super::trial::{Ending, Trial};
use crate::bench::median;

const HEAD: &str = "\
| domain | solved | impossible | IPC score | median s | worst s | peak MiB |
| --- | ---: | ---: | ---: | ---: | ---: | ---: |
";

/// A domain's score is the mean over its problems, and the total is the sum over the domains, as in the competition.
pub(super) fn markdown(trials: &[Trial<'_>], timeout: Duration) -> String {
    let mut domains = BTreeMap::<_, Vec<_>>::new();
    for trial in trials {
        let folder = trial.instance.name.parent().filter(|folder| *folder != "");
        domains.entry(folder.map_or(".".into(), |folder| folder.to_string_lossy())).or_default().push(trial);
    }
    let (mut table, mut total) = (HEAD.to_owned(), 0.0);
    for (name, trials) in &domains {
        let points = solved(trials).fold(0.0, |sum, seconds| sum + score(seconds, timeout.as_secs_f64()));
        let mean = points / trials.len() as f64;
        table += &row(name, trials, mean);
        total += mean;
    }
    table + &row("**total**", &Vec::from_iter(trials), total)
}

/// The times are those of the problems that were solved, and the memory is that of all.
fn row(name: &str, trials: &[&Trial<'_>], score: f64) -> String {
    let times = Vec::from_iter(solved(trials));
    let (solved, all) = (times.len(), trials.len());
    let impossible = trials.iter().filter(|trial| trial.ending == Ending::Impossible).count();
    let peak = trials.iter().map(|trial| trial.peak).max().unwrap_or_default().as_mib();
    let times = match times.iter().copied().reduce(f64::max) {
        Some(worst) => format!("{:.3} | {worst:.3}", median(times)),
        None => "– | –".to_owned(),
    };
    format!("| {name} | {solved}/{all} | {impossible} | {score:.2} | {times} | {peak:.0} |\n")
}

fn solved(trials: &[&Trial<'_>]) -> impl Iterator<Item = f64> {
    trials.iter().filter(|trial| trial.ending == Ending::Solved).map(|trial| trial.time.as_secs_f64())
}

/// What IPC 2020 gives for a plan that was found in this many seconds.
fn score(seconds: f64, limit: f64) -> f64 {
    if seconds <= 1.0 { 1.0 } else { 1.0 - seconds.log(limit) }
}

#[cfg(test)]
mod tests {
    use bytesize::ByteSize;

    use super::{super::trial::Instance, *};

    #[test]
    fn each_domain_weighs_the_same_and_only_a_plan_scores() {
        let runs = [
            ("lifts/1", Ending::Solved, 0.5),
            ("mazes/1", Ending::OutOfTime, 100.0),
            ("lifts/2", Ending::Solved, 10.0),
            ("lifts/3", Ending::Impossible, 20.0),
            ("boats/1", Ending::Solved, 1.0),
        ];
        let instances =
            runs.each_ref().map(|(name, ..)| Instance { name: name.into(), domain: "".into(), problem: "".into() });
        let trials = Vec::from_iter(runs.into_iter().zip(&instances).map(|((_, ending, seconds), instance)| Trial {
            instance,
            ending,
            time: Duration::from_secs_f64(seconds),
            peak: ByteSize::mib(seconds as u64),
        }));
        let rows = "\
| boats | 1/1 | 0 | 1.00 | 1.000 | 1.000 | 1 |
| lifts | 2/3 | 1 | 0.50 | 10.000 | 10.000 | 20 |
| mazes | 0/1 | 0 | 0.00 | – | – | 100 |
| **total** | 3/5 | 1 | 1.50 | 1.000 | 10.000 | 100 |
";
        assert_eq!(markdown(&trials, Duration::from_secs(100)), format!("{HEAD}{rows}"));
    }
}
