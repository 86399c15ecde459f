//! Seeded texts made of what is special in Markdown, XML, HTML and CI logs.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "Z", "7", "1.", "2)", " ", "    ", "\t", "\n", "\r", "\r\n", "\n\n", "\0", "\u{1b}[31m", "\u{1b}]", "\u{7f}",
    "\u{85}", "\u{2028}", "\u{fffe}", "\u{ffff}", "é", "剣", "🗡", "*", "**", "_", "__", "`", "```", "~~~", "~~", "#", "##[",
    "[", "]", "(", ")", "![", "](x)", "[^1]", "[ ]", "|", "\\", "-", "---", "+", "=", "===", ">", "<", "<b>", "</details>",
    "<script>", "<!--", "-->", "]]>", "<![CDATA[", "&", "&amp;", "&#64;", "\"", "'", "$", "$$", "{{", "}}", "{%", "%0A",
    "@all", "#12", "!3", "/close", "::", "::error::", ":", ".", "http://x.example", "www.",
];

pub fn samples(count: usize) -> Vec<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut below = move |limit: usize| (random.next_u64() % limit as u64) as usize;
    (0..count).map(|_| (0..=below(6)).map(|_| PIECES[below(PIECES.len())]).collect()).collect()
}
