//! Bars that say which value each colour stands for, in a strip beside the views.

use vello_cpu::kurbo::{BezPath, Point, Rect};
use voxcarve_raycast::{ColourMap, Mode, TransferFunction, Window};

use super::marks::{Colour, Ink, Marks, colour_bytes};
use super::request::{Content, Views};
use super::text::{Anchor, Text};
use crate::OverlayBar;
use crate::numbers::{round_number_at_most, rounded};

// Widths in ems, from left to right.
const PADDING: f64 = 0.5;
const OPACITY_TITLE_WIDTH: f64 = 0.9;
const OPACITY_WIDTH: f64 = 1.0;
const RAMP_WIDTH: f64 = 0.8;
const TICK_WIDTH: f64 = 0.25;
const NUMBER_GAP: f64 = 0.2;

/// The size of the numbers and the title, in ems.
const TEXT_SIZE: f64 = 0.85;

pub(super) struct ColourBar {
    title: String,
    /// The values at the bottom and the top.
    ends: [f64; 2],
    colours: Colours,
}

enum Colours {
    Map(ColourMap),
    Overlay(OverlayBar),
    Transfer(TransferFunction),
}

/// The bars that a figure needs, from top to bottom.
pub(super) fn choose(content: Content, views: &Views, notes: &mut Vec<String>) -> Vec<ColourBar> {
    let of_overlays = overlay_bars(views, notes);
    let mut bars = scan_bars(content, views, notes);
    // A bar needs no name if there is only one thing that it can belong to.
    let needs_names = content == Content::FourViews || bars.len() + of_overlays.len() > 1;
    for bar in &mut bars {
        bar.title = match (needs_names, views.profile.is_ct()) {
            (true, true) => format!("{} (HU)", bar.title),
            (true, false) => bar.title.clone(),
            (false, true) => "HU".to_owned(),
            (false, false) => String::new(),
        };
    }
    bars.extend(of_overlays);
    bars
}

fn overlay_bars(views: &Views, notes: &mut Vec<String>) -> Vec<ColourBar> {
    let mut bars = Vec::new();
    for overlay in views.overlays.iter().rev().filter(|overlay| overlay.style.is_shown) {
        if overlay.colour_bars().next().is_none() {
            let reason =
                if overlay.is_colour { "keeps its own colours" } else { "holds label numbers" };
            notes.push(format!("The overlay {} has no colour bar, as it {reason}.", overlay.name));
        }
        let mut title = overlay.short_name();
        for bar in overlay.colour_bars() {
            let [first, last] = bar.ends;
            let colours = Colours::Overlay(bar);
            let ends = [first.min(last), first.max(last)];
            bars.push(ColourBar { title: std::mem::take(&mut title), ends, colours });
        }
    }
    bars
}

fn scan_bars(content: Content, views: &Views, notes: &mut Vec<String>) -> Vec<ColourBar> {
    if views.is_colour {
        notes.push("There is no colour bar, as a colour scan keeps its own colours.".to_owned());
        return Vec::new();
    }
    let volume = views.volume;
    let style = views.slice_style;
    let mut bars = Vec::new();
    if content.has_volume() {
        if let Some(window) = volume.window() {
            bars.push(ColourBar::of_window("3D", window, volume.projection.colour_map));
        } else if volume.mode == Mode::Iso {
            notes
                .push("The 3D view has no colour bar, as an isosurface has one colour.".to_owned());
        } else if volume.transfer.discrete {
            notes
                .push("The 3D view has no colour bar, as its values are label numbers.".to_owned());
        } else {
            bars.push(ColourBar::of_transfer("3D", &volume.transfer));
        }
        let has_cut_faces =
            volume.window().is_none() && (views.is_cut || !volume.hiding().is_empty());
        if let Some(faces) = volume.faces.filter(|_| has_cut_faces) {
            let is_like_slices =
                faces.window == style.window && faces.colour_map == style.colour_map;
            if !(content.has_slices() && is_like_slices) {
                bars.push(ColourBar::of_window("Faces", faces.window, faces.colour_map));
            }
        }
    }
    if content.has_slices() {
        if style.colours_by_number {
            notes.push("Slices have no colour bar, as their values are label numbers.".to_owned());
        } else {
            bars.push(ColourBar::of_window("Slices", style.window, style.colour_map));
        }
    }
    bars
}

/// The width in pixels that the bars need.
pub(super) fn strip_width(bars: &[ColourBar], em: f64) -> f64 {
    let width_of = |words: &str| Text::new(words, TEXT_SIZE * em).width();
    let right_of_ramp = |bar: &ColourBar| {
        let ticks = bar.ticks().into_iter();
        let numbers = ticks.map(|value| width_of(&bar.number(value))).fold(0.0, f64::max);
        (numbers + (RAMP_WIDTH + TICK_WIDTH + NUMBER_GAP) * em).max(width_of(&bar.title))
    };
    let widest = bars.iter().map(right_of_ramp).reduce(f64::max);
    widest.map_or(0.0, |widest| ramp_offset(bars, em) + widest + PADDING * em)
}

/// How far into the strip the ramps stand, all in one line.
fn ramp_offset(bars: &[ColourBar], em: f64) -> f64 {
    let has_opacity = bars.iter().any(|bar| matches!(bar.colours, Colours::Transfer(_)));
    em * (PADDING + if has_opacity { OPACITY_TITLE_WIDTH + OPACITY_WIDTH } else { 0.0 })
}

pub(super) fn draw(marks: &mut Marks, bars: &[ColourBar], strip: Rect, ink: Ink, em: f64) {
    let left = strip.x0 + ramp_offset(bars, em);
    let slot_height = strip.height() / bars.len() as f64;
    for (index, bar) in bars.iter().enumerate() {
        let height = (0.6 * slot_height).min(slot_height - 4.0 * em).max(em);
        let top = strip.y0 + slot_height * index as f64 + (slot_height - height) / 2.0;
        let ramp = Rect::new(left, top, left + RAMP_WIDTH * em, top + height).round();
        bar.draw(marks, ramp, ink, em);
    }
}

impl ColourBar {
    fn of_window(title: &str, window: Window, map: ColourMap) -> Self {
        Self { title: title.to_owned(), ends: window.ends(), colours: Colours::Map(map) }
    }

    /// The bar spans the function's points, without the transparent stretches at either end.
    fn of_transfer(title: &str, transfer: &TransferFunction) -> Self {
        let mut points = transfer.points.clone();
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        let first_seen = points.iter().position(|point| point.opacity > 0.0).unwrap_or(0);
        let last_seen = points.iter().rposition(|point| point.opacity > 0.0);
        let low = points.get(first_seen.saturating_sub(1));
        let high = last_seen.and_then(|last| points.get(last + 1)).or(points.last());
        let ends = [low, high].map(|point| point.map_or(0.0, |point| point.value));
        Self { title: title.to_owned(), ends, colours: Colours::Transfer(transfer.clone()) }
    }

    fn span(&self) -> f64 {
        self.ends[1] - self.ends[0]
    }

    fn value_at(&self, height: f64) -> f64 {
        self.ends[0] + self.span() * height
    }

    fn colour_at(&self, height: f64) -> Colour {
        match &self.colours {
            Colours::Map(map) => {
                // A window of no width is a threshold, which is shown in the middle.
                let fraction = if self.span() > 0.0 { height } else { height.round() };
                let [red, green, blue] = map.colour(fraction as f32);
                [red, green, blue, u8::MAX]
            }
            Colours::Overlay(bar) => {
                // Values rise up every bar, so the colours of negative ones run downwards.
                let fraction = if bar.ends[1] < bar.ends[0] { 1.0 - height } else { height };
                let [red, green, blue] = bar.colour(fraction as f32);
                [red, green, blue, u8::MAX]
            }
            Colours::Transfer(transfer) => {
                let point = transfer.at(self.value_at(height));
                let [red, green, blue] = point.colour;
                colour_bytes([red, green, blue, if point.opacity > 0.0 { 1.0 } else { 0.0 }])
            }
        }
    }

    /// The two ends, and then the round values between them.
    fn ticks(&self) -> Vec<f64> {
        let [low, high] = self.ends;
        if low == high {
            return vec![low];
        }
        let step = round_number_at_most(self.span() / 3.0);
        let round_values = (0..8).map(|index| ((low / step).ceil() + f64::from(index)) * step);
        self.ends
            .into_iter()
            .chain(round_values.filter(|&value| low < value && value < high))
            .collect()
    }

    fn number(&self, value: f64) -> String {
        // A number that may have been typed keeps all its digits.
        let exact = (value as f32).to_string();
        let is_short = exact.len() <= 7 && self.ends.contains(&value) && value.abs() < 1e5;
        let text = if is_short { exact } else { rounded(value, 0.5 * self.span()) };
        let has_decimals = text.contains('.') && !text.contains('e');
        let text =
            if has_decimals { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
        text.replace('-', "−")
    }

    fn draw(&self, marks: &mut Marks, ramp: Rect, ink: Ink, em: f64) {
        let line_width = (0.05 * em).round().max(1.0);
        marks.ramp(ramp, |height| self.colour_at(height));
        if let Colours::Transfer(transfer) = &self.colours {
            self.draw_opacity(marks, transfer, ramp, ink, em);
        }
        marks.stroke(&ramp.inset(line_width / 2.0), line_width, ink.colour);

        let mut taken_rows: Vec<f64> = Vec::new();
        for value in self.ticks() {
            let height = if self.span() > 0.0 { (value - self.ends[0]) / self.span() } else { 0.5 };
            let y = ramp.y1 - height * ramp.height();
            if taken_rows.iter().any(|taken| (taken - y).abs() < 1.2 * em) {
                continue;
            }
            taken_rows.push(y);
            // The ticks of the two ends continue the frame.
            let top = (y - height * line_width).round();
            let tick =
                Rect::new(ramp.x1, top, ramp.x1 + TICK_WIDTH * em + line_width, top + line_width);
            marks.fill(&tick, ink.colour);
            let beside = Point::new(tick.x1 + NUMBER_GAP * em, tick.center().y);
            marks.text(
                &Text::new(&self.number(value), TEXT_SIZE * em).at(beside, Anchor::Left),
                ink,
            );
        }
        let above = Point::new(ramp.x0 - line_width, ramp.y0 - 1.3 * em);
        marks.text(&Text::new(&self.title, TEXT_SIZE * em).at(above, Anchor::Left), ink);
    }

    /// A graph to the left of the ramp, which is widest where the function is most opaque.
    fn draw_opacity(
        &self,
        marks: &mut Marks,
        transfer: &TransferFunction,
        ramp: Rect,
        ink: Ink,
        em: f64,
    ) {
        let greatest = transfer.points.iter().map(|point| point.opacity).fold(1e-9, f32::max);
        let mut graph = BezPath::new();
        graph.move_to((ramp.x0, ramp.y1));
        for row in 0..=ramp.height() as u32 {
            let opacity = transfer.at(self.value_at(f64::from(row) / ramp.height())).opacity;
            let reach = f64::from(opacity / greatest) * OPACITY_WIDTH * em;
            graph.line_to((ramp.x0 - reach, ramp.y1 - f64::from(row)));
        }
        graph.line_to((ramp.x0, ramp.y0));
        graph.close_path();
        let [red, green, blue, _] = ink.colour;
        marks.fill(&graph, [red, green, blue, 110]);
        let x = ramp.x0 - (OPACITY_WIDTH + OPACITY_TITLE_WIDTH * 0.6) * em;
        let title = Text::new("Opacity", 0.7 * em).upright();
        marks.text(&title.at(Point::new(x, ramp.center().y), Anchor::Centre), ink);
    }
}

#[cfg(test)]
mod tests {
    use voxcarve_raycast::TransferPoint;

    use super::*;

    fn numbers(bar: &ColourBar) -> String {
        bar.ticks().into_iter().map(|value| bar.number(value)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_bar_is_numbered_with_its_ends_and_round_values() {
        for (low, high, expected) in [
            (-160.0, 240.0, "−160 240 −100 0 100 200"),
            (-0.25, 0.5, "−0.25 0.5 −0.2 0 0.2 0.4"),
            (1000.5, 1002.0, "1000.5 1002 1001 1001.5"),
            (-500.5, 2000.25, "−500.5 2000.25 −500 0 500 1000 1500 2000"),
            (0.0, 163.29411, "0 163.3 50 100 150"),
            (7.0, 7.0, "7"),
        ] {
            let bar = ColourBar::of_window("", Window::between(low, high), ColourMap::Grey);
            assert_eq!(numbers(&bar), expected);
        }
    }

    #[test]
    fn a_transfer_function_is_shown_from_where_it_becomes_visible() {
        let points = [(300.0, 1.0), (-1000.0, 0.0), (100.0, 0.0)];
        let points =
            points.map(|(value, opacity)| TransferPoint::new(value, [1.0, 0.0, 0.0], opacity));
        let bar = ColourBar::of_transfer("", &TransferFunction::new(points.to_vec()));
        assert_eq!(bar.ends, [100.0, 300.0]);
        assert_eq!(
            [0.0, 0.5].map(|height| bar.colour_at(height)),
            [[255, 0, 0, 0], [255, 0, 0, 255]]
        );
    }
}
