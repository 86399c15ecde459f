//! Finds the conflict markers that an unfinished merge leaves in a text file.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::LineCounter;

/// The line of the first conflict marker, if the text holds a conflict.
///
/// Git writes seven characters, or more for a renamed file or a nested conflict. Unity's YAML never
/// starts a line that way, so there either end is proof, even if the others were removed by hand.
/// Other text may use such a line as decoration, so it needs an opening and a closing marker.
pub fn conflict_marker(text: &[u8]) -> Option<u32> {
    static OPEN: LazyLock<Finder> = LazyLock::new(|| Finder::new("<<<<<<<"));
    static MIDDLE: LazyLock<Finder> = LazyLock::new(|| Finder::new("======="));
    static CLOSE: LazyLock<Finder> = LazyLock::new(|| Finder::new(">>>>>>>"));
    let at = if text.starts_with(b"%YAML") || text.starts_with(b"fileFormatVersion") {
        [&OPEN, &CLOSE].into_iter().filter_map(|it| find_marker(text, 0, it)).min()?
    } else {
        let open = find_marker(text, 0, &OPEN)?;
        find_marker(text, find_marker(text, open, &MIDDLE)?, &CLOSE)?;
        open
    };
    Some(LineCounter::new(text, 1).line_at(at))
}

/// The first line from `from` on that starts with the marker's character, repeated up to a space
/// or the line's end.
fn find_marker(text: &[u8], from: usize, marker: &Finder) -> Option<usize> {
    marker.find_iter(&text[from..]).map(|at| from + at).find(|&at| {
        let starts_line = at == 0 || text[at - 1] == b'\n';
        let follows = || text[at..].iter().find(|&&byte| byte != text[at]);
        starts_line && follows().is_none_or(u8::is_ascii_whitespace)
    })
}
