//! How panels look and feel: large enough for a headset's pixels and for an unsteady hand.

use egui::epaint::FontColorTransferFunction;
use egui::{Color32, Context, CornerRadius, FontId, Stroke, TextStyle, Theme, vec2};

use crate::look::palette::{AMBER, CREAM, DEEP_TEAL};

/// The least size of any text. In a headset its letters are about a degree high.
const SMALL: f32 = 17.0;

pub(crate) fn color(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub(super) fn context() -> Context {
    let context = Context::default();
    context.set_theme(Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        options.input_options.max_click_dist = 45.0;
        options.input_options.max_click_duration = f64::INFINITY;
        // Multisampling smooths the edges.
        options.tessellation_options.feathering = false;
        options.tessellation_options.prerasterized_discs = false;
    });
    context.all_styles_mut(|style| {
        let sizes = [
            (TextStyle::Small, SMALL),
            (TextStyle::Body, 20.0),
            (TextStyle::Button, 19.0),
            (TextStyle::Monospace, 20.0),
            (TextStyle::Heading, 25.0),
        ];
        style.text_styles = sizes.map(|(role, size)| (role, FontId::proportional(size))).into();
        (style.animation_time, style.interaction.selectable_labels) = (0.0, false);
        style.interaction.show_tooltips_only_when_still = true;
        style.interaction.tooltip_delay = f32::INFINITY;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(8.0, 10.0), vec2(13.0, 8.0));
        (spacing.interact_size, spacing.slider_width) = (vec2(44.0, 44.0), 250.0);

        let visuals = &mut style.visuals;
        visuals.text_options.color_transfer_function = FontColorTransferFunction::Off;
        visuals.override_text_color = Some(color(CREAM));
        visuals.weak_text_color = Some(color(0xc3_c7dc));
        visuals.extreme_bg_color = color(0x16_1926);
        visuals.selection.bg_fill = color(DEEP_TEAL);
        visuals.selection.stroke = Stroke::new(2.0, color(CREAM));
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        for (widget, fill, edge) in [
            (&mut widgets.inactive, 0x4a_506b, Stroke::NONE),
            (&mut widgets.hovered, 0x5f_6789, Stroke::new(2.0, color(AMBER))),
            (&mut widgets.active, DEEP_TEAL, Stroke::new(2.0, color(AMBER))),
        ] {
            (widget.bg_fill, widget.weak_bg_fill) = (color(fill), color(fill));
            (widget.corner_radius, widget.bg_stroke) = (CornerRadius::same(12), edge);
            (widget.expansion, widget.fg_stroke) = (0.0, Stroke::new(2.0, color(CREAM)));
        }
    });
    context
}
