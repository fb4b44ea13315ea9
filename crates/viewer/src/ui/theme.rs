//! Colours, text sizes and spacing. The window is dark and grey so that colour belongs to the scan.

use egui::{Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};

use super::fonts;

pub const GUTTER: Color32 = Color32::from_rgb(14, 15, 18);
pub const PANEL: Color32 = Color32::from_rgb(29, 31, 36);
pub const RAISED: Color32 = Color32::from_rgb(46, 49, 57);
pub const TEXT: Color32 = Color32::from_rgb(222, 225, 231);
pub const MUTED: Color32 = Color32::from_rgb(150, 156, 168);
pub const ACCENT: Color32 = Color32::from_rgb(92, 176, 240);
pub const SELECTED: Color32 = Color32::from_rgb(36, 88, 132);
pub const WARNING: Color32 = Color32::from_rgb(240, 190, 90);
pub const ERROR: Color32 = Color32::from_rgb(244, 120, 112);

/// The outlines and handles of what hides voxels.
pub const CLIP_PLANE: Color32 = WARNING;
pub const CROP_BOX: Color32 = ACCENT;
pub const CUT_OUT: Color32 = Color32::from_rgb(208, 140, 250);

/// Sagittal, coronal and axial in the colours that 3D Slicer gives them.
pub const SLICE_COLOURS: [Color32; 3] = [
    Color32::from_rgb(232, 208, 88),
    Color32::from_rgb(116, 190, 96),
    Color32::from_rgb(236, 98, 82),
];

pub fn install(ctx: &egui::Context) {
    fonts::install(ctx);
    ctx.set_theme(egui::Theme::Dark);
    ctx.global_style_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, FontId::proportional(11.5)),
            (TextStyle::Body, FontId::proportional(13.5)),
            (TextStyle::Button, FontId::proportional(13.5)),
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]
        .into();
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size = vec2(58.0, 21.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.combo_height = 520.0;
        style.spacing.tooltip_width = 320.0;
        style.interaction.selectable_labels = false;
        style.animation_time = 0.0;
        paint(&mut style.visuals);
    });
}

fn paint(visuals: &mut egui::Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = Color32::from_rgb(35, 37, 43);
    visuals.window_stroke = Stroke::new(1.0, Color32::from_rgb(62, 66, 76));
    visuals.extreme_bg_color = Color32::from_rgb(19, 20, 24);
    visuals.weak_text_color = Some(MUTED);
    visuals.selection.bg_fill = SELECTED;
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.hyperlink_color = ACCENT;
    visuals.warn_fg_color = WARNING;
    visuals.error_fg_color = ERROR;
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.55 };
    visuals.indent_has_left_vline = false;
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.noninteractive.bg_stroke.color = RAISED;
    for (widget, fill, text) in [
        (&mut widgets.inactive, RAISED, TEXT),
        (&mut widgets.hovered, Color32::from_rgb(62, 67, 78), Color32::WHITE),
        (&mut widgets.active, Color32::from_rgb(76, 82, 96), Color32::WHITE),
        (&mut widgets.open, RAISED, Color32::WHITE),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.fg_stroke = Stroke::new(1.2, text);
        widget.bg_stroke = Stroke::NONE;
        widget.corner_radius = CornerRadius::same(4);
        widget.expansion = 0.0;
    }
}
