//! Numbers and dates as people read and type them.

use jiff::Timestamp;

/// With no more digits than it needs.
pub(crate) fn number(value: f32) -> String {
    let decimals = if value.abs() < 100.0 { 3 } else { 1 };
    let text = format!("{value:.decimals$}");
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if text == "-0" { "0".into() } else { text.into() }
}

pub(crate) fn length(metres: f32) -> String {
    match metres {
        ..0.1 => format!("{:.1} mm", metres * 1000.0),
        ..1.0 => format!("{:.1} cm", metres * 100.0),
        _ => format!("{metres:.2} m"),
    }
}

/// It may have a decimal comma, and its `unit` after it. A length may be in other units too.
pub(crate) fn read_number(text: &str, unit: &str) -> Result<f32, String> {
    let text = text.trim().to_lowercase().replace(',', ".").replace('−', "-");
    let lengths = [("mm", 0.001), ("cm", 0.01), ("in", 0.0254), ("ft", 0.3048)];
    let own = unit.to_lowercase();
    let mut units = lengths.into_iter().filter(|_| unit == "m").chain([(own.as_str(), 1.0)]);
    let found = units.find_map(|(unit, factor)| Some((text.strip_suffix(unit)?, factor)));
    let (digits, factor) = found.unwrap_or((&text, 1.0));
    let value = digits.trim().parse::<f32>().ok().filter(|value| value.is_finite());
    value.map(|value| value * factor).ok_or_else(|| "That is not a number, like 1.5 or 20.".into())
}

/// Both are in milliseconds since 1970. A day is given by UTC.
pub(crate) fn when(date_ms: u64, now_ms: u64) -> String {
    match now_ms.saturating_sub(date_ms) / 60_000 {
        0 if date_ms < now_ms + 60_000 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..1440 => format!("{} h ago", minutes / 60),
        _ => Timestamp::from_millisecond(date_ms as i64)
            .map_or(String::new(), |it| it.strftime("%-d %b %Y").to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_type_them() {
        for (typed, value) in
            [(" 1,5 ", 1.5), ("−2", -2.0), ("50 CM", 0.5), ("3m", 3.0), (".25", 0.25)]
        {
            assert_eq!(read_number(typed, "m"), Ok(value));
        }
        assert_eq!(read_number("45°", "°"), Ok(45.0));
        for typed in ["", "NaN", "inf", "1e99", "two", "5 cm"] {
            assert!(read_number(typed, "kg").is_err(), "{typed}");
        }
        assert_eq!([0.0, -1e-5, 0.25, 100.0].map(number), ["0", "0", "0.25", "100"]);
        assert_eq!(when(86_400_000, 1 << 40), "2 Jan 1970");
        assert_eq!(when(1000, 130_000), "2 min ago");
    }
}
