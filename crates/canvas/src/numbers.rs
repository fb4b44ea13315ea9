//! Numbers as the window and figures write them.

/// A value to about a thousandth of `span`, or of itself if that is 0.
pub fn rounded(value: f64, span: f64) -> String {
    let span = if span == 0.0 { value } else { span };
    let decimals = (2.0 - span.abs().log10().floor()).max(0.0) as usize;
    match value {
        0.0 if decimals > 5 => "0".to_owned(),
        _ if decimals > 5 || value.abs() >= 1e7 => format!("{value:.2e}"),
        // Without this, a small negative number would read "-0".
        _ if value.abs() < 0.5 * 0.1_f64.powi(decimals as i32) => format!("{:.decimals$}", 0.0),
        _ => format!("{value:.decimals$}"),
    }
}

/// The greatest of 1, 2 and 5 times a power of ten that is at most `limit`.
pub fn round_number_at_most(limit: f64) -> f64 {
    let power = 10f64.powf(limit.log10().floor());
    let mut multiples = [5.0, 2.0].into_iter().map(|digit| digit * power);
    multiples.find(|&number| number <= limit).unwrap_or(power)
}
