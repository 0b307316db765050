//! Line charts as SVG.

use plotters::coord::Shift;
use plotters::prelude::*;

const FONT: &str = "sans-serif";
const PANEL_PIXELS: (u32, u32) = (560, 380);
/// They stay apart for the colour-blind.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(60, 60, 60),
];

/// One pair of axes.
pub struct Chart<'a> {
    pub title: &'a str,
    pub x: &'a str,
    pub y: &'a str,
    pub lines: Vec<Line>,
}

/// Its name, which may be empty, and its points.
pub type Line = (String, Vec<(f64, f64)>);

/// The charts side by side.
pub fn svg(charts: &[Chart]) -> String {
    let mut text = String::new();
    let size = (PANEL_PIXELS.0 * charts.len() as u32, PANEL_PIXELS.1);
    let canvas = SVGBackend::with_string(&mut text, size).into_drawing_area();
    let panels = canvas.split_evenly((1, charts.len()));
    let drawn = (canvas.fill(&WHITE))
        .and_then(|()| charts.iter().zip(panels).try_for_each(|(chart, panel)| chart.draw(&panel)))
        .and_then(|()| canvas.present());
    drawn.expect("a string takes any drawing");
    drop(canvas);
    text
}

impl Chart<'_> {
    fn draw(
        &self,
        panel: &DrawingArea<SVGBackend, Shift>,
    ) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let axis = |of: fn(&(f64, f64)) -> f64| {
            let most = self.lines.iter().flat_map(|(_, points)| points).map(of).fold(0.0, f64::max);
            0.0..if most > 0.0 { 1.06 * most.clamp(1e-6, 1e18) } else { 1.0 }
        };
        let mut chart = (ChartBuilder::on(panel).caption(self.title, (FONT, 20)).margin(16))
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(axis(|point| point.0), axis(|point| point.1))?;
        let short = |value: &f64| format!("{}", (value * 1000.0).round() / 1000.0);
        (chart.configure_mesh().max_light_lines(0).label_style((FONT, 15)))
            .x_desc(self.x)
            .y_desc(self.y)
            .x_label_formatter(&short)
            .y_label_formatter(&short)
            .draw()?;
        for (number, (name, points)) in self.lines.iter().enumerate() {
            // Lines that share a colour differ in width.
            let width = 2 + 2 * (number / COLOURS.len()) as u32;
            let pen = COLOURS[number % COLOURS.len()].filled().stroke_width(width);
            let line = chart.draw_series(LineSeries::new(points.clone(), pen).point_size(3))?;
            if !name.is_empty() {
                line.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
            }
        }
        if self.lines.iter().all(|(name, _)| name.is_empty()) {
            return Ok(());
        }
        // Where a rising line starts high, the room is below it.
        let starts_high = |(_, points): &Line| {
            points.first().is_some_and(|first| first.1 > 0.6 * axis(|point| point.1).end)
        };
        let corner = match self.lines.iter().any(starts_high) {
            true => SeriesLabelPosition::LowerRight,
            false => SeriesLabelPosition::UpperLeft,
        };
        let mut legend = chart.configure_series_labels();
        legend.position(corner).background_style(WHITE.mix(0.85)).label_font((FONT, 15)).draw()
    }
}
