//! The charts of a report, as SVG. The page's style sheet gives them their colours.

use std::io;

use fauxlet_history::{Levels, Time};
use plotters::prelude::*;

use super::Run;

/// More than a chart has pixels.
const COLUMNS: f64 = 1000.0;

type Points = Vec<(f64, f64)>;
type Plot = fn(&Run) -> Points;

/// Each with its title, and the unit of its x axis.
const CHARTS: [(&str, &str, Plot); 6] = [
    ("Allocated GPUs", "s", |run| {
        steps(run, |it| it.allocated_gpus as f64)
    }),
    ("Allocated CPU, in cores", "s", |run| {
        steps(run, |it| it.allocated_millicores as f64 / 1000.0)
    }),
    ("Pending pods", "s", |run| {
        steps(run, |it| it.pending_pods as f64)
    }),
    ("Restarts", "s", |run| steps(run, |it| it.restarts as f64)),
    ("Seconds until bound, by percentile", "%", |run| {
        percentiles(&run.figures.until_bound)
    }),
    ("Seconds until Running, by percentile", "%", |run| {
        percentiles(&run.figures.until_running)
    }),
];

/// Of the levels within one column, the lowest, the highest and the last are drawn.
fn steps(run: &Run, level: fn(&Levels) -> f64) -> Points {
    let seconds = |time: Time| (time - run.from).max(0) as f64 / 1000.0;
    let column = |time| (seconds(time) / seconds(run.to) * COLUMNS) as u64;
    let (mut points, mut last) = (vec![(0.0, 0.0)], 0.0);
    for chunk in run
        .figures
        .series
        .chunk_by(|a, b| column(a.0) == column(b.0))
    {
        let mut levels = chunk.iter().map(|it| level(&it.1));
        let (low, high) = (
            levels.clone().fold(last, f64::min),
            levels.clone().fold(last, f64::max),
        );
        let before = std::mem::replace(&mut last, levels.next_back().unwrap_or_default());
        points.extend([before, low, high, last].map(|it| (seconds(chunk[0].0), it)));
    }
    points.push((seconds(run.to), last));
    points.dedup();
    points
}

fn percentiles(waits: &[Time]) -> Points {
    (0..)
        .zip(waits)
        .map(|(at, it)| (f64::from(at), *it as f64 / 1000.0))
        .collect()
}

/// The title and the picture of each chart of `run`, on axes that fit `all`.
pub fn draw(run: &Run, all: &[Run]) -> io::Result<Vec<(&'static str, String)>> {
    let draw = |(title, unit, plot): (&'static str, &str, Plot)| {
        let (right, top) = all
            .iter()
            .flat_map(plot)
            .fold((1.0_f64, 1.0_f64), |(x, y), it| (x.max(it.0), y.max(it.1)));
        let label = |it: &f64| format!("{}", (it * 100.0).round() / 100.0);
        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, (420, 150)).into_drawing_area();
            let mut builder = ChartBuilder::on(&area);
            builder
                .margin(8)
                .margin_right(20)
                .x_label_area_size(20)
                .y_label_area_size(44);
            let mut chart = builder.build_cartesian_2d(0.0..right, 0.0..top * 1.05)?;
            let mut mesh = chart.configure_mesh();
            mesh.x_labels(6)
                .y_labels(5)
                .max_light_lines(0)
                .label_style(("sans-serif", 14));
            mesh.x_label_formatter(&|it| label(it) + unit)
                .y_label_formatter(&label)
                .draw()?;
            chart.draw_series(LineSeries::new(plot(run), BLUE.stroke_width(2)))?;
            area.present()?;
        }
        Ok::<_, DrawingAreaErrorKind<io::Error>>((title, svg))
    };
    CHARTS
        .into_iter()
        .map(|it| draw(it).map_err(io::Error::other))
        .collect()
}
