//! A system as three rows of boxes: spines, leaves and GPUs, with a colour for each plane.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::svg::{self, Canvas, Drawn, FONT};
use crate::{Device, Topology, format_devices};

const WIDTH: i32 = 1400;
const MARGIN: i32 = 80;
const ROW_GAP: i32 = 170;
const BOX_HEIGHT: i32 = 24;
/// Beyond this, a box stands for all the GPUs of a node.
const MOST_GPU_BOXES: usize = 72;

struct Row {
    y: i32,
    boxes: usize,
}

impl Row {
    fn pitch(&self) -> f64 {
        f64::from(WIDTH - MARGIN - 20) / self.boxes as f64
    }

    fn centre(&self, index: usize) -> (i32, i32) {
        (MARGIN + (self.pitch() * (index as f64 + 0.5)) as i32, self.y)
    }

    fn draw(
        &self,
        canvas: &Canvas,
        name: &str,
        each: impl Fn(usize) -> (String, RGBAColor),
    ) -> Drawn {
        let text =
            |size, align| (FONT, size).into_text_style(canvas).pos(Pos::new(align, VPos::Center));
        let half = ((self.pitch() * 0.42) as i32).clamp(1, 50);
        let has_labels = (0..self.boxes).all(|index| 7 * each(index).0.len() as i32 <= 2 * half);
        for index in 0..self.boxes {
            let ((x, y), (label, colour)) = (self.centre(index), each(index));
            let corners = [(x - half, y - BOX_HEIGHT / 2), (x + half, y + BOX_HEIGHT / 2)];
            canvas.draw(&Rectangle::new(corners, colour.filled()))?;
            if has_labels {
                canvas.draw_text(&label, &text(13, HPos::Center).color(&WHITE), (x, y))?;
            }
        }
        canvas.draw_text(
            if self.boxes > 0 { name } else { "" },
            &text(17, HPos::Left),
            (12, self.y),
        )
    }
}

impl Topology {
    /// A picture of the wiring, as SVG. One line stands for all the links between two boxes.
    pub fn picture(&self) -> String {
        let leaves = self.nodes() * self.planes().len();
        let in_box = if self.gpus() > MOST_GPU_BOXES { self.gpus_wired_alike() } else { 1 };
        let has_top = self.switches() == 0 || self.bundles().next().is_some();
        let top = if has_top { 90 } else { 90 - ROW_GAP };
        let spines = Row { y: top, boxes: self.switches() - leaves };
        let leaves = Row { y: top + ROW_GAP, boxes: leaves };
        let gpus = Row {
            y: leaves.y + if leaves.boxes > 0 { ROW_GAP } else { 0 },
            boxes: self.gpus() / in_box,
        };
        let centre = |device| match device {
            Device::Gpu(gpu) => gpus.centre(gpu / in_box),
            Device::Switch(switch) if switch < leaves.boxes => leaves.centre(switch),
            Device::Switch(switch) => spines.centre(switch - leaves.boxes),
        };
        let colour = |device| match device {
            Device::Gpu(_) => RGBColor(70, 78, 90).to_rgba(),
            Device::Switch(switch) => {
                HSLColor(self.plane_of(switch) as f64 / self.planes().len() as f64, 0.6, 0.4)
                    .to_rgba()
            }
        };
        let lines = BTreeSet::from_iter(self.links().map(|[a, b]| (centre(a.device), b.device)));
        let opacity = (12.0 / (lines.len() as f64).sqrt()).min(0.8);

        svg::draw((WIDTH as u32, (gpus.y + 40) as u32), |canvas| {
            let title =
                format!("{}: {}", self.name(), format_devices(self.gpus(), self.switches()));
            canvas.draw_text(&title, &(FONT, 24).into_text_style(canvas), (12, 14))?;
            for &(from, to) in &lines {
                canvas.draw(&PathElement::new(path(from, centre(to)), colour(to).mix(opacity)))?;
            }
            let switch = |number: usize| (number.to_string(), colour(Device::Switch(number)));
            spines.draw(canvas, "spines", |index| switch(leaves.boxes + index))?;
            leaves.draw(canvas, if spines.boxes > 0 { "leaves" } else { "switches" }, switch)?;
            gpus.draw(canvas, "GPUs", |index| {
                let last = if in_box > 1 {
                    format!("-{}", (index + 1) * in_box - 1)
                } else {
                    String::new()
                };
                (format!("{}{last}", index * in_box), colour(Device::Gpu(0)))
            })
        })
    }
}

/// A straight line between rows, and an arch within one.
fn path(from: (i32, i32), to: (i32, i32)) -> Vec<(i32, i32)> {
    if from.1 != to.1 {
        return vec![from, to];
    }
    let span = f64::from(to.0 - from.0);
    let height = f64::from(ROW_GAP) * (span.abs() / f64::from(WIDTH)).sqrt();
    let point = |step| {
        let angle = PI * f64::from(step) / 32.0;
        (from.0 + (span * (1.0 - angle.cos()) / 2.0) as i32, from.1 - (height * angle.sin()) as i32)
    };
    (0..=32).map(point).collect()
}
