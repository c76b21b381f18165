//! A mean, with how far it can be trusted.

/// The mean of a sample, and its 95% interval by Student's t. One value gives no interval.
pub(super) fn describe(sample: &[f64], decimals: usize) -> String {
    let count = sample.len() as f64;
    let mean = sample.iter().sum::<f64>() / count;
    let variance = sample.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    match sample.len() {
        0 => "none".to_owned(),
        1 => format!("{mean:.decimals$}"),
        size => format!("{mean:.decimals$} ± {:.decimals$}", t_975(size - 1) * (variance / count).sqrt()),
    }
}

/// From six degrees of freedom on, the series is within 0.01 of the true quantile.
fn t_975(freedom: usize) -> f64 {
    const FIRST: [f64; 5] = [12.706, 4.303, 3.182, 2.776, 2.571];
    let inverse = 1.0 / freedom as f64;
    FIRST.get(freedom - 1).copied().unwrap_or(1.96 + inverse * (2.372 + inverse * (2.823 + inverse * 2.556)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        assert_eq!(describe(&[4.0], 1), "4.0");
        assert_eq!(describe(&[1.0, 2.0, 3.0], 2), "2.00 ± 2.48");
        for (freedom, quantile) in [(6, 2.447), (10, 2.228), (100, 1.984)] {
            assert!((t_975(freedom) - quantile).abs() < 0.01, "{freedom}");
        }
    }
}
