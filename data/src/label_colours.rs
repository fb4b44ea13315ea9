/// The colours of the first labels. They start red, green, blue and yellow, as in ITK-SNAP.
const FIRST_COLOURS: [[u8; 3]; 12] = [
    [232, 84, 74],
    [88, 196, 110],
    [78, 142, 240],
    [244, 208, 70],
    [72, 208, 214],
    [214, 102, 214],
    [246, 150, 56],
    [150, 118, 236],
    [178, 216, 72],
    [248, 160, 184],
    [186, 132, 92],
    [40, 150, 136],
];

/// A label's default sRGB colour. Label 0 is black, and labels with near numbers differ clearly.
pub fn label_colour(label: u16) -> [u8; 3] {
    let Some(index) = usize::from(label).checked_sub(1) else { return [0; 3] };
    FIRST_COLOURS.get(index).copied().unwrap_or_else(|| {
        // Steps of the golden angle never return to a hue.
        let hue = (f64::from(label) * 0.618_033_988_749_895).fract() * 6.0;
        let (darkest, brightest) = [(70.0, 240.0), (140.0, 250.0), (45.0, 185.0)][index % 3];
        // The usual conversion from HSV to red, green and blue.
        [5.0, 3.0, 1.0].map(|channel: f64| {
            let sector = (channel + hue) % 6.0;
            (brightest - (brightest - darkest) * sector.min(4.0 - sector).clamp(0.0, 1.0)) as u8
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_labels_differ_and_none_is_grey() {
        for label in 1..=u16::MAX {
            let colour @ [red, green, blue] = label_colour(label);
            let before = label_colour(label - 1);
            assert!(
                (0..3).any(|channel| colour[channel].abs_diff(before[channel]) > 60),
                "{label}"
            );
            assert!(red.max(green).max(blue) - red.min(green).min(blue) > 80, "{label}");
        }
    }
}
