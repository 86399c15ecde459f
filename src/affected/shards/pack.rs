//! Spreading weights over bins so that the heaviest bin is light.

const MAX_IMPROVEMENTS: usize = 200;
/// Trades are tried among this many items of each bin.
const TRADE_CANDIDATES: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub weight: f64,
    /// Whether it may go into the first bin.
    pub fits_first: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Bin {
    /// Positions in the list of items.
    pub items: Vec<usize>,
    pub weight: f64,
}

/// Longest first into the lightest bin, then trades out of the heaviest bin while any helps.
/// Longest-first alone can be a third worse than the best.
pub fn pack(items: &[Item], count: usize) -> Vec<Bin> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by(|&a, &b| items[b].weight.total_cmp(&items[a].weight));
    let mut bins = vec![Bin::default(); count.max(1)];
    let allowed = |item: usize, bin: usize| bin > 0 || items[item].fits_first || count <= 1;
    for item in order {
        let open = bins.iter_mut().enumerate().filter(|(bin, _)| allowed(item, *bin));
        if let Some((_, bin)) = open.min_by(|(_, a), (_, b)| a.weight.total_cmp(&b.weight)) {
            bin.items.push(item);
            bin.weight += items[item].weight;
        }
    }
    for _ in 0..MAX_IMPROVEMENTS {
        let Some(trade) = best_trade(items, &bins, allowed) else {
            break;
        };
        for (item, from, to) in trade {
            bins[from].items.retain(|&other| other != item);
            bins[from].weight -= items[item].weight;
            bins[to].items.push(item);
            bins[to].weight += items[item].weight;
        }
    }
    bins
}

pub fn heaviest(bins: &[Bin]) -> f64 {
    bins.iter().map(|bin| bin.weight).fold(0.0, f64::max)
}

/// Moves of `(item, from, to)`: one item out of the heaviest bin, and up to two back.
fn best_trade(
    items: &[Item],
    bins: &[Bin],
    allowed: impl Fn(usize, usize) -> bool,
) -> Option<Vec<(usize, usize, usize)>> {
    let top = (0..bins.len()).max_by(|&a, &b| bins[a].weight.total_cmp(&bins[b].weight))?;
    let mean = bins.iter().map(|bin| bin.weight).sum::<f64>() / bins.len() as f64;
    if bins[top].weight <= mean * 1.005 {
        return None;
    }
    let candidates = |from: usize, to: usize| -> Vec<Option<usize>> {
        let movable = bins[from].items.iter().filter(|&&item| allowed(item, to));
        movable.take(TRADE_CANDIDATES).map(|&item| Some(item)).collect()
    };
    let weight = |item: Option<usize>| item.map_or(0.0, |item| items[item].weight);
    let mut best = (bins[top].weight * 0.9999, None);
    for other in (0..bins.len()).filter(|&other| other != top) {
        let back = [candidates(other, top), vec![None, None]].concat();
        let pairs = (0..back.len()).flat_map(|a| (a + 1..back.len()).map(move |b| (a, b)));
        let outgoing = candidates(top, other);
        for (first, second) in pairs.map(|(a, b)| (back[a], back[b])) {
            for &out in &outgoing {
                let shift = weight(out) - weight(first) - weight(second);
                let result = (bins[top].weight - shift).max(bins[other].weight + shift);
                if result < best.0 {
                    best = (
                        result,
                        Some([(out, top, other), (first, other, top), (second, other, top)]),
                    );
                }
            }
        }
    }
    Some(best.1?.into_iter().filter_map(|(item, from, to)| Some((item?, from, to))).collect())
}
