//! Draws into a string of SVG.

use plotters::coord::Shift;
use plotters::prelude::*;

pub(super) const FONT: &str = "sans-serif";

pub(super) type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// What `paint` puts on a white page of `size` pixels.
pub(super) fn draw(size: (u32, u32), paint: impl FnOnce(&Canvas) -> Drawn) -> String {
    let mut text = String::new();
    let canvas = SVGBackend::with_string(&mut text, size).into_drawing_area();
    let drawn = canvas.fill(&WHITE).and_then(|()| paint(&canvas)).and_then(|()| canvas.present());
    drawn.expect("a string takes any drawing");
    drop(canvas);
    // A name may have characters that XML cannot hold, even as escapes.
    let is_illegal = |each| matches!(each, ..' ' | '\u{fffe}' | '\u{ffff}') && each != '\n';
    text.replace(is_illegal, "\u{fffd}")
}
