//! Spreads weighted items over bins, so that the heaviest bin is as light as possible.
//!
//! This is multiway number partitioning. The items are tests, and the bins are shards.

/// Bounds the time. Each trade lightens the heaviest bin, and few are ever needed.
const MAX_TRADES: usize = 200;
/// A heaviest bin within this factor of the average is not worth improving.
const EVEN_ENOUGH: f64 = 1.005;
/// A trade must gain at least this share, so that rounding errors cannot make items go back and forth.
const SMALLEST_GAIN: f64 = 0.0001;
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

/// First puts each item, heaviest first, into the bin that is lightest so far. That alone can be a
/// third worse than the best, so items are then traded out of the heaviest bin while that helps.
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
    for _ in 0..MAX_TRADES {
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

/// The trade that helps most, as moves of `(item, from, to)`. One item leaves the heaviest bin for
/// another bin, and up to two come back in exchange. `None` if no trade helps.
fn best_trade(
    items: &[Item],
    bins: &[Bin],
    allowed: impl Fn(usize, usize) -> bool,
) -> Option<Vec<(usize, usize, usize)>> {
    let top = (0..bins.len()).max_by(|&a, &b| bins[a].weight.total_cmp(&bins[b].weight))?;
    let mean = bins.iter().map(|bin| bin.weight).sum::<f64>() / bins.len() as f64;
    if bins[top].weight <= mean * EVEN_ENOUGH {
        return None;
    }
    let candidates = |from: usize, to: usize| -> Vec<Option<usize>> {
        let movable = bins[from].items.iter().filter(|&&item| allowed(item, to));
        movable.take(TRADE_CANDIDATES).map(|&item| Some(item)).collect()
    };
    let weight = |item: Option<usize>| item.map_or(0.0, |item| items[item].weight);
    let mut best = (bins[top].weight * (1.0 - SMALLEST_GAIN), None);
    for other in (0..bins.len()).filter(|&other| other != top) {
        // `None` stands for no item, so that a pair may hold one item or none.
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
