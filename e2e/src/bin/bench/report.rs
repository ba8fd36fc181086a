//! The figures, as JSON and as Markdown tables.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

use crate::footprint::Footprint;
use crate::side::Side;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Figure {
    Nodes,
    NodeStart,
    PodStart,
    PodRemoval,
    LastEvent,
    Events,
    MedianLatency,
    TailLatency,
    PeakRss,
    Rss,
    Cpu,
    StartCpu,
    RestCpu,
    RequestsPerNode,
    RequestsPerPod,
    RenewalsPerMinute,
    Reboot,
    LateLeases,
    NodesLost,
}

pub type Figures = BTreeMap<Figure, f64>;

impl Figure {
    /// Its label, and how many decimals it is shown with.
    fn style(self) -> (&'static str, usize) {
        match self {
            Self::Nodes => ("Nodes", 0),
            Self::NodeStart => ("All nodes Ready, s", 1),
            Self::PodStart => ("Time to start the pods, s", 1),
            Self::PodRemoval => ("Time to remove them, s", 1),
            Self::LastEvent => ("Then to the last event, s", 0),
            Self::Events => ("Events", 0),
            Self::MedianLatency => ("Bound to Running, median, ms", 0),
            Self::TailLatency => ("Bound to Running, p99, ms", 0),
            Self::PeakRss => ("Peak RSS, MiB", 0),
            Self::Rss => ("RSS at rest, MiB", 1),
            Self::Cpu => ("CPU, s", 1),
            Self::StartCpu => ("CPU to start, s", 2),
            Self::RestCpu => ("CPU at rest, % of a core", 2),
            Self::RequestsPerNode => ("Requests per node, less leases", 1),
            Self::RequestsPerPod => ("Requests per pod", 2),
            Self::RenewalsPerMinute => ("Lease renewals per node, per min", 1),
            Self::Reboot => ("Half reboot and recover, s", 1),
            Self::LateLeases => ("Late lease renewals", 0),
            Self::NodesLost => ("Nodes that turned NotReady", 0),
        }
    }
}

/// It leaves the values sorted.
pub fn median(values: &mut [f64]) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    Some(values[last / 2].midpoint(values[last.div_ceil(2)]))
}

#[derive(Clone, Copy, Serialize)]
struct Spread {
    median: f64,
    min: f64,
    max: f64,
}

impl Spread {
    fn of(rounds: &[Figures], figure: Figure) -> Option<Self> {
        let values = rounds.iter().filter_map(|round| round.get(&figure));
        let mut values: Vec<f64> = values.copied().collect();
        let median = median(&mut values)?;
        let (min, max) = (*values.first()?, *values.last()?);
        Some(Self { median, min, max })
    }

    fn show(self, decimals: usize) -> String {
        let [median, min, max] =
            [self.median, self.min, self.max].map(|it| format!("{it:.decimals$}"));
        if min == max {
            median
        } else {
            format!("{median} ({min}–{max})")
        }
    }
}

pub struct Report {
    nodes: usize,
    pods: usize,
    pub rounds: BTreeMap<Side, Vec<Figures>>,
    pub footprints: BTreeMap<Footprint, Figures>,
}

impl Report {
    pub fn new(nodes: usize, pods: usize) -> Self {
        Self {
            nodes,
            pods,
            rounds: BTreeMap::new(),
            footprints: BTreeMap::new(),
        }
    }

    fn median(&self, side: Side, figure: Figure) -> Option<f64> {
        Some(Spread::of(self.rounds.get(&side)?, figure)?.median)
    }

    /// What the project aims at, for those that were measured.
    fn ratios(&self) -> Vec<(String, f64)> {
        let share = |side: Side, figure: Figure| {
            let ratio = self.median(side, figure)? / self.median(Side::KwokRaised, figure)?;
            Some((
                format!("{}, of raised KWOK's: {}", side.name(), figure.style().0),
                ratio,
            ))
        };
        let shares = [Side::Fauxlet, Side::FauxletNoEvents]
            .into_iter()
            .flat_map(|side| {
                [
                    Figure::PeakRss,
                    Figure::Cpu,
                    Figure::PodStart,
                    Figure::PodRemoval,
                ]
                .map(|it| share(side, it))
            });
        let of = |footprint, figure| self.footprints.get(&footprint)?.get(&figure).copied();
        let growth = |figure| Some(of(Footprint::Plain, figure)? / of(Footprint::Tenth, figure)?);
        let per_node = |footprint| {
            let added = of(footprint, Figure::Rss)? - of(Footprint::Empty, Figure::Rss)?;
            Some(added * 1024.0 / of(footprint, Figure::Nodes)?)
        };
        let sizes = [
            ("KiB for a plain node", per_node(Footprint::Plain)),
            (
                "KiB for a node with devices, in memory",
                per_node(Footprint::Devices),
            ),
            (
                "KiB for a node with devices, on Unix sockets",
                per_node(Footprint::Sockets),
            ),
            (
                "KiB for such a node among ten times as many",
                per_node(Footprint::Large),
            ),
            ("RSS for ten times the nodes", growth(Figure::Rss)),
            ("CPU to start ten times the nodes", growth(Figure::StartCpu)),
            (
                "CPU at rest for ten times the nodes",
                growth(Figure::RestCpu),
            ),
        ]
        .map(|(label, ratio)| Some((label.to_owned(), ratio?)));
        shares.chain(sizes).flatten().collect()
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let sides = self.rounds.iter().map(|(side, rounds)| {
            let figures = rounds.iter().flat_map(Figures::keys);
            let spread = figures.map(|&figure| (figure, Spread::of(rounds, figure)));
            let summary: BTreeMap<_, _> = spread.collect();
            (side.name(), json!({"summary": summary, "rounds": rounds}))
        });
        let footprints = self
            .footprints
            .iter()
            .map(|(it, figures)| (it.name(), figures));
        let all = json!({
            "nodes": self.nodes,
            "pods": self.pods,
            "sides": sides.collect::<BTreeMap<_, _>>(),
            "footprints": footprints.collect::<BTreeMap<_, _>>(),
            "ratios": self.ratios().into_iter().collect::<BTreeMap<_, _>>(),
        });
        let written = std::fs::write(path, format!("{all:#}\n"));
        written.with_context(|| format!("writing {}", path.display()))
    }
}

/// A column for each name, and a row for each figure that any has.
fn table(f: &mut fmt::Formatter, columns: &[(&str, &[Figures])]) -> fmt::Result {
    if columns.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = columns.iter().map(|(name, _)| *name).collect();
    writeln!(f, "| | {} |", names.join(" | "))?;
    writeln!(f, "|---|{}", "--:|".repeat(names.len()))?;
    let rounds = columns.iter().flat_map(|(_, rounds)| *rounds);
    for &figure in rounds.flat_map(Figures::keys).collect::<BTreeSet<_>>() {
        let (label, decimals) = figure.style();
        write!(f, "| {label} |")?;
        for (_, rounds) in columns {
            let cell = Spread::of(rounds, figure).map(|spread| spread.show(decimals));
            write!(f, " {} |", cell.unwrap_or_default())?;
        }
        writeln!(f)?;
    }
    writeln!(f)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sides = self.rounds.iter().map(|(it, all)| (it.name(), &all[..]));
        table(f, &sides.collect::<Vec<_>>())?;
        let footprints = self.footprints.iter();
        let footprints = footprints.map(|(it, one)| (it.name(), std::slice::from_ref(one)));
        table(f, &footprints.collect::<Vec<_>>())?;
        writeln!(f, "| fauxlet | |\n|---|--:|")?;
        for (label, ratio) in self.ratios() {
            writeln!(f, "| {label} | {ratio:.2} |")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_come_from_medians_and_leave_out_what_was_not_measured() {
        let rounds = |all: &[f64]| all.iter().map(|&cpu| [(Figure::Cpu, cpu)].into()).collect();
        let mut report = Report::new(10, 100);
        report
            .rounds
            .insert(Side::Fauxlet, rounds(&[9.0, 1.0, 2.0]));
        report.rounds.insert(Side::KwokRaised, rounds(&[10.0, 6.0]));
        assert_eq!(
            report.ratios(),
            [("fauxlet, of raised KWOK's: CPU, s".to_owned(), 0.25)]
        );
        let row = "| CPU, s | 2.0 (1.0–9.0) | 8.0 (6.0–10.0) |";
        assert!(report.to_string().contains(row), "{report}");
    }
}
