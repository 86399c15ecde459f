//! The scale on which runs are compared.
//!
//! A machine that is 5% slower makes every time 5% longer, so times are compared as logarithms,
//! where that noise adds up and has the same size at every level. A metric that is better when
//! higher is also negated. After [`Scale::apply`], a higher number is therefore always worse.

#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// 1 where higher is worse, and -1 where higher is better.
    sign: f64,
    transform: Transform,
}

#[derive(Clone, Copy, Debug)]
enum Transform {
    Logarithm,
    /// Figures are divided by `unit`, so that the squares of huge ones do not overflow.
    Linear {
        unit: f64,
    },
}

impl Scale {
    /// Logarithms if all `figures` are positive, and otherwise a linear scale.
    pub fn fitting(figures: &[f64], higher_is_worse: bool) -> Self {
        let linear = Self::linear(figures, higher_is_worse);
        match figures.iter().all(|&figure| figure > 1e-300) {
            true => Self { transform: Transform::Logarithm, ..linear },
            false => linear,
        }
    }

    /// A linear scale on which the largest of `figures` has the size 1.
    pub fn linear(figures: &[f64], higher_is_worse: bool) -> Self {
        let largest = figures.iter().fold(0.0, |largest, figure| figure.abs().max(largest));
        Self {
            sign: if higher_is_worse { 1.0 } else { -1.0 },
            transform: Transform::Linear { unit: if largest > 1e-300 { largest } else { 1.0 } },
        }
    }

    pub fn is_logarithmic(self) -> bool {
        matches!(self.transform, Transform::Logarithm)
    }

    pub fn reverses_order(self) -> bool {
        self.sign < 0.0
    }

    /// From the metric's unit to this scale.
    pub fn apply(self, figure: f64) -> f64 {
        let transformed = match self.transform {
            Transform::Logarithm => figure.ln(),
            Transform::Linear { unit } => (figure / unit).clamp(-1e100, 1e100),
        };
        self.sign * transformed
    }

    /// From this scale back to the metric's unit.
    pub fn undo(self, scaled: f64) -> f64 {
        let transformed = self.sign * scaled;
        let figure = match self.transform {
            Transform::Logarithm => transformed.exp(),
            Transform::Linear { unit } => transformed * unit,
        };
        figure.clamp(f64::MIN, f64::MAX)
    }

    /// How far a figure near `level`, in the metric's unit, moves on this scale when it changes
    /// by a small `fraction` of itself.
    pub fn fraction_of(self, level: f64, fraction: f64) -> f64 {
        match self.transform {
            Transform::Logarithm => fraction,
            Transform::Linear { unit } => fraction * (level / unit).abs(),
        }
    }
}
