//! Every link within the project leads somewhere.

use std::path::Path;

use super::Page;
use crate::workspace;

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in Page::all().unwrap() {
        let targets = prose(&page).flat_map(|prose| prose.split("](").skip(1)).filter_map(|it| it.split(')').next());
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, anchor) = target.split_once('#').map_or((target, None), |(file, anchor)| (file, Some(anchor)));
            let path =
                if file.is_empty() { page.name.clone().into() } else { Path::new(&page.name).with_file_name(file) };
            let has = |anchor| anchors(&Page::read(path.display().to_string()).unwrap()).any(|it| it == anchor);
            if !workspace::root().join(&path).exists() || !anchor.is_none_or(has) {
                broken.push(format!("{}: {target}", page.name));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

fn prose(page: &Page) -> impl Iterator<Item = &str> {
    page.text.split("```").step_by(2)
}

/// As GitHub makes them.
fn anchors(page: &Page) -> impl Iterator<Item = String> {
    let titles = prose(page).flat_map(str::lines).filter(|line| line.starts_with('#'));
    titles.map(|title| {
        let words = title.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'), "")
    })
}
