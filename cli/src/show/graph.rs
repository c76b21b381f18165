//! Plans as Mermaid and Graphviz source. A goal or a task is a box around its steps.

use std::collections::HashMap;

use planwright_runtime::{Foreseen, ForeseenVerdict};

use super::{
    outline::{Branch, Drawing},
    remarks,
};

impl Drawing<'_> {
    pub(crate) fn mermaid(&self) -> String {
        draw(self, &Mermaid, &["flowchart TD"], &[])
    }

    pub(crate) fn dot(&self) -> String {
        draw(self, &Dot, &["digraph plan {", "  compound=true;", "  node [shape=box, style=rounded];"], &["}"])
    }
}

trait Notation {
    fn step(&self, name: &str, label: &str, undecided: bool) -> String;
    fn open(&self, name: &str, label: &str) -> String;
    fn close(&self) -> &'static str;
    fn edge(&self, from: &Figure, to: &Figure) -> String;
    /// Gives a step that is drawn a coloured border.
    fn border(&self, name: &str, colour: &str) -> String;
}

/// A drawn step or box. Graphviz joins boxes by way of steps inside them.
struct Figure {
    name: String,
    first: String,
    last: String,
}

fn draw(drawing: &Drawing<'_>, notation: &dyn Notation, header: &[&str], footer: &[&str]) -> String {
    let mut canvas = Canvas { notation, lines: header.iter().map(|line| line.to_string()).collect(), figures: 0 };
    for goal in &drawing.sections {
        let label = goal.remarks.iter().fold(goal.title.clone(), |label, remark| format!("{label}, {remark}"));
        canvas.figure(&label, &goal.branches, false, 1);
    }
    canvas.lines.extend(footer.iter().map(|line| line.to_string()));
    canvas.lines.join("\n")
}

fn label_of(branch: &Branch<'_>) -> String {
    let title = [branch.title()].into_iter().chain(remarks::method(branch.step)).collect::<Vec<_>>().join(", ");
    let below = remarks::flow(branch).into_iter().chain(remarks::worker(branch));
    let below = below.chain(branch.input.clone()).chain(remarks::foreseen(branch.step));
    [title].into_iter().chain(below).collect::<Vec<_>>().join("\n")
}

fn colour(foreseen: &Foreseen) -> &'static str {
    match foreseen.verdict {
        ForeseenVerdict::Denied if foreseen.certain => "red",
        _ => "orange",
    }
}

struct Canvas<'a> {
    notation: &'a dyn Notation,
    lines: Vec<String>,
    figures: usize,
}

impl Canvas<'_> {
    fn figure(&mut self, label: &str, inside: &[Branch<'_>], undecided: bool, depth: usize) -> Figure {
        self.figures += 1;
        let (name, indent) = (format!("n{}", self.figures), "  ".repeat(depth));
        let (Some(first), Some(last)) = (inside.first(), inside.last()) else {
            self.lines.push(format!("{indent}{}", self.notation.step(&name, label, undecided)));
            return Figure { first: name.clone(), last: name.clone(), name };
        };
        self.lines.push(format!("{indent}{}", self.notation.open(&name, label)));
        let mut drawn = HashMap::new();
        for branch in inside {
            let figure = self.figure(&label_of(branch), &branch.inside, branch.is_undecided(), depth + 1);
            let border = branch.step.foreseen.as_ref().map(|it| self.notation.border(&figure.name, colour(it)));
            self.lines.extend(border.map(|border| format!("{indent}  {border}")));
            drawn.insert(&branch.step.id, figure);
        }
        for branch in inside {
            for from in branch.step.after.iter().filter_map(|id| drawn.get(id)) {
                self.lines.push(format!("{indent}  {}", self.notation.edge(from, &drawn[&branch.step.id])));
            }
        }
        self.lines.push(format!("{indent}{}", self.notation.close()));
        Figure { name, first: drawn[&first.step.id].first.clone(), last: drawn[&last.step.id].last.clone() }
    }
}

struct Mermaid;

impl Mermaid {
    fn quoted(label: &str) -> String {
        let escaped =
            label.chars().map(|c| if "\"#<>&`".contains(c) { format!("#{};", u32::from(c)) } else { c.into() });
        format!("\"{}\"", escaped.collect::<String>().replace('\n', "<br>"))
    }
}

impl Notation for Mermaid {
    fn step(&self, name: &str, label: &str, undecided: bool) -> String {
        let label = Mermaid::quoted(label);
        if undecided { format!("{name}[[{label}]]") } else { format!("{name}({label})") }
    }

    fn open(&self, name: &str, label: &str) -> String {
        format!("subgraph {name} [{}]", Mermaid::quoted(label))
    }

    fn close(&self) -> &'static str {
        "end"
    }

    fn edge(&self, from: &Figure, to: &Figure) -> String {
        format!("{} --> {}", from.name, to.name)
    }

    fn border(&self, name: &str, colour: &str) -> String {
        format!("style {name} stroke:{colour},stroke-width:3px")
    }
}

struct Dot;

impl Dot {
    fn quoted(label: &str) -> String {
        format!("\"{}\"", label.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    }
}

impl Notation for Dot {
    fn step(&self, name: &str, label: &str, undecided: bool) -> String {
        format!("{name} [label={}{}];", Dot::quoted(label), if undecided { ", style=\"rounded,dashed\"" } else { "" })
    }

    fn open(&self, name: &str, label: &str) -> String {
        format!("subgraph cluster_{name} {{ label={};", Dot::quoted(label))
    }

    fn close(&self) -> &'static str {
        "}"
    }

    fn edge(&self, from: &Figure, to: &Figure) -> String {
        let clip = |end: &str, figure: &Figure| {
            (figure.name != figure.first).then(|| format!(" [{end}=cluster_{}]", figure.name))
        };
        format!(
            "{} -> {}{};",
            from.last,
            to.first,
            clip("ltail", from).into_iter().chain(clip("lhead", to)).collect::<String>()
        )
    }

    fn border(&self, name: &str, colour: &str) -> String {
        format!("{name} [color={colour}, penwidth=3];")
    }
}
