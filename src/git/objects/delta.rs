//! Rebuilds an object from its base and its delta, as `gitformat-pack` describes.
//!
//! A delta states the sizes of the base and of the result. Instructions follow, each of which
//! either copies a range of the base or inserts bytes of its own.

/// Set in an instruction that copies, and in each byte of a size but the last.
const HIGH_BIT: u8 = 0x80;
/// A copy whose length is written as zero has this length.
const DEFAULT_COPY_BYTES: usize = 0x10000;

/// `None` if the delta is damaged, is not for this base, or gives more than `max_bytes`.
pub fn apply(base: &[u8], mut delta: &[u8], max_bytes: u64) -> Option<Vec<u8>> {
    let (base_size, size) = (take_size(&mut delta)?, take_size(&mut delta)?);
    if base_size != base.len() as u64 || size > max_bytes {
        return None;
    }
    let size = usize::try_from(size).ok()?;
    let mut result = Vec::with_capacity(size);
    while let Some(&instruction) = delta.split_off_first() {
        let piece = match instruction {
            0 => return None,
            length @ ..HIGH_BIT => delta.split_off(..usize::from(length))?,
            _ => {
                let start = take_sparse_number(&mut delta, instruction & 0b1111)?;
                let length = take_sparse_number(&mut delta, (instruction >> 4) & 0b111)?;
                base.get(start..)?.get(..if length == 0 { DEFAULT_COPY_BYTES } else { length })?
            }
        };
        if piece.len() > size - result.len() {
            return None;
        }
        result.extend_from_slice(piece);
    }
    (result.len() == size).then_some(result)
}

/// A size is written seven bits to a byte, the lowest first.
fn take_size(delta: &mut &[u8]) -> Option<u64> {
    let mut size = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *delta.split_off_first()?;
        size |= u64::from(byte & !HIGH_BIT) << shift;
        if byte < HIGH_BIT {
            return Some(size);
        }
    }
    None
}

/// A number of up to four bytes, the lowest first. Only those whose bit is set in `present` are written.
fn take_sparse_number(delta: &mut &[u8], present: u8) -> Option<usize> {
    let mut number = 0;
    for position in (0..4).filter(|it| (present >> it) & 1 == 1) {
        number |= usize::from(*delta.split_off_first()?) << (8 * position);
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::apply;

    const BASE: &[u8] = b"m_Name: Sword";

    #[test]
    fn copies_and_inserts() {
        // Copy 5 bytes from offset 8, insert "s ", and copy 6 bytes from the start.
        let delta = [13, 13, 0x91, 8, 5, 2, b's', b' ', 0x90, 6];
        assert_eq!(apply(BASE, &delta, 13).unwrap(), b"Swords m_Name");
        assert_eq!(apply(BASE, &delta, 12), None);
    }

    #[test]
    fn a_copy_without_a_length_takes_65536_bytes() {
        let base: Vec<u8> = (0..=65_536_u32).map(|it| (it % 251) as u8).collect();
        let delta = [0x81, 0x80, 4, 0x80, 0x80, 4, 0x81, 1];
        assert_eq!(apply(&base, &delta, u64::MAX).unwrap(), base[1..]);
    }

    #[test]
    fn a_damaged_delta_gives_nothing() {
        let cases: [(&str, &[u8]); 8] = [
            ("empty", &[]),
            ("for another base", &[12, 1, 1, b'a']),
            ("a size with no end", &[0xff; 12]),
            ("the reserved instruction", &[13, 0, 0]),
            ("an insertion that is cut off", &[13, 2, 2, b'a']),
            ("a copy past the base's end", &[13, 6, 0x91, 8, 6]),
            ("longer than stated", &[13, 1, 0x90, 2]),
            ("shorter than stated", &[13, 3, 0x90, 2]),
        ];
        for (name, delta) in cases {
            assert_eq!(apply(BASE, delta, u64::MAX), None, "{name}");
        }
    }
}
