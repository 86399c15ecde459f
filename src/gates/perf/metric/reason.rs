//! Why a metric got its verdict. [`super::why`] turns a reason into a sentence.

use crate::gates::perf::report::Verdict;

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    PastTolerance,
    Faster,
    WithinTolerance,
    WithinFloor,
    /// A rate rose by no more than chance explains.
    NoClearRise,
    TooFewSamples,
    /// The interval has the tolerance inside it.
    NoiseTooLarge,
    /// Past the tolerance with one run a side, but not by the noise that is then assumed.
    AssumedNoise,
    /// Past the tolerance, but not by enough to stand out among this many metrics.
    ManyMetrics,
    /// Some of the baseline's own runs were as bad.
    AsSlowAsBaselineRuns,
    /// The new runs were made on this processor, and no baseline run was.
    OtherProcessor(String),
    /// The percentile jumped a gap in the samples, but there are not clearly more samples beyond it.
    CrossedGap,
    /// A new capture looks broken.
    Implausible,
    /// These new runs were left out as outliers, and had this much worse figure.
    SlowOutlier {
        runs: Vec<String>,
        figure: f64,
    },
    /// Slower than this vanished metric, which may be the same one under its old name.
    MaybeRenamed(String),
    /// The default branch's latest job, at this commit, was already as bad.
    AlreadyOnBase(Option<String>),
    /// The default branch's latest job, at this commit, was far better than both its own baseline
    /// and the new runs. The change may have undone that gain.
    UndoesGain(Option<String>),
    /// The new hitches are frames that were just short of the hitch limit before.
    Borderline,
    /// Past this `up_to` of an `accept` entry, but by less than the noise.
    NearAccepted(f64),
}

impl Reason {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::PastTolerance => Verdict::Slower,
            Self::Faster => Verdict::Faster,
            Self::WithinTolerance | Self::WithinFloor | Self::NoClearRise => Verdict::Same,
            _ => Verdict::Inconclusive,
        }
    }
}
