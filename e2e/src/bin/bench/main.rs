//! Measures fauxlet beside KWOK and a bare client. `docs/performance.md` gives the method.

mod bare;
mod cluster;
mod compare;
mod footprint;
mod growth;
mod objects;
mod observer;
mod plateau;
mod report;
mod search;
mod side;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use footprint::Footprint;
use report::Report;
use side::Side;

/// Measures fauxlet beside KWOK and a bare client, each on a fresh control plane.
///
/// KWOK takes part if KWOK_BIN names its binary. From v0.8.0 on it also needs KWOK_STAGES, the
/// folder `kustomize/stage` of its source.
#[derive(Parser)]
struct Args {
    /// The parts to run; by default, all
    parts: Vec<Part>,
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(10..))]
    nodes: u32,
    /// With 0, a round ends once the nodes have started
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(..=50))]
    pods_per_node: u32,
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// The sides to compare; by default, fauxlet with and without events, and KWOK raised
    #[arg(long, value_delimiter = ',')]
    sides: Vec<Side>,
    /// The footprints to take; by default, all
    #[arg(long, value_delimiter = ',')]
    footprints: Vec<Footprint>,
    /// Where the figures go, as JSON, after each measurement
    #[arg(long, default_value = "target/bench.json")]
    out: PathBuf,
    /// Be the bare client of this cluster
    #[arg(long, hide = true)]
    bare: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Nodes and a burst of pods, under each side
    Compare,
    /// Fleets of several sizes and kinds, under fauxlet alone
    Footprint,
    /// What ten times the work costs
    Growth,
    /// RSS through 16,000 short pods on 20 nodes
    Plateau,
    /// The dashboard's search, in Chromium
    Search,
}

fn or_all<T: ValueEnum>(chosen: &[T]) -> Vec<T> {
    match chosen {
        [] => T::value_variants().to_vec(),
        _ => chosen.to_vec(),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args = Args::parse();
    let nodes = args.nodes as usize;
    if let Some(kubeconfig) = &args.bare {
        return bare::play(kubeconfig, nodes).await;
    }
    let (parts, mut sides) = (or_all(&args.parts), args.sides.clone());
    if sides.is_empty() && parts.contains(&Part::Compare) {
        sides = vec![Side::Fauxlet, Side::FauxletNoEvents];
        match side::kwok() {
            Some(_) => sides.push(Side::KwokRaised),
            None => eprintln!("skipped: KWOK, since KWOK_BIN is not set"),
        }
    }
    let pods = nodes * args.pods_per_node as usize;
    let mut report = Report::new(nodes, pods);
    if parts.contains(&Part::Compare) {
        for round in 0..args.rounds {
            // Each round begins with another side, so that none always finds the machine fresh.
            for &side in sides.iter().cycle().skip(round).take(sides.len()) {
                let name = format!("round {} of {}", round + 1, side.name());
                eprintln!("{name}");
                let figures = compare::measure(side, nodes, pods).await.context(name)?;
                report.rounds.entry(side).or_default().push(figures);
                report.save(&args.out)?;
            }
        }
    }
    if parts.contains(&Part::Footprint) {
        for footprint in or_all(&args.footprints) {
            eprintln!("the footprint {}", footprint.name());
            let figures = footprint.measure(nodes).await.context(footprint.name())?;
            report.footprints.insert(footprint, figures);
            report.save(&args.out)?;
        }
    }
    if parts.contains(&Part::Compare) || parts.contains(&Part::Footprint) {
        println!("{report}");
    }
    if parts.contains(&Part::Growth) {
        growth::measure(args.rounds).await?;
    }
    if parts.contains(&Part::Plateau) {
        plateau::measure().await?;
    }
    if parts.contains(&Part::Search) && pods > 0 {
        print!("{}", search::measure(nodes, pods).await?);
    }
    Ok(())
}
