//! Escapes users' text for Markdown.
//!
//! A test's name or message can hold anything. In a comment it must stay text: no markup, link,
//! mention, GitLab quick action or workflow command.

use crate::console;

/// Forges look for `@name` and `#12` after they have rendered the Markdown, so a backslash does not
/// stop them. This character, which shows as nothing, does.
const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// `text` on one line, for a paragraph, a list item or a table cell.
pub fn inline(text: &str) -> String {
    let words: Vec<&str> = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect();
    let chars: Vec<char> = words.join(" ").chars().collect();
    let digits = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let mut safe = String::with_capacity(text.len());
    for (index, &c) in chars.iter().enumerate() {
        let before = index.checked_sub(1).map(|index| chars[index]);
        let after = chars.get(index + 1).copied();
        let is_word = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
        let ends_word = after.is_none_or(|c| c == ' ');
        let escaped = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' | '#' | '{' | '}' => true,
            '_' => !(is_word(before) && is_word(after)),
            // Where a block would start.
            '-' | '+' if index == 0 => !after.is_some_and(|c| c.is_ascii_digit()),
            '=' | '/' | ':' | '>' if index == 0 => true,
            '.' | ')' if index == digits && digits > 0 && ends_word => true,
            // Where a bare address would become a link.
            ':' => after == Some('/'),
            '.' => {
                index >= 3 && chars[index - 3..index].iter().all(|c| c.eq_ignore_ascii_case(&'w'))
            }
            _ => false,
        };
        match c {
            _ if console::changes_direction(c) => safe.push('\u{fffd}'),
            '<' => safe.push_str("&lt;"),
            '&' => safe.push_str("&amp;"),
            _ if escaped => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
        if starts_reference(&chars, index) {
            safe.push(ZERO_WIDTH_SPACE);
        }
    }
    safe
}

/// Whether a forge would make a link or an emoji of the text that follows the character at `index`.
fn starts_reference(chars: &[char], index: usize) -> bool {
    let (before, after) = (&chars[..index], &chars[index + 1..]);
    let digit_follows = after.first().is_some_and(char::is_ascii_digit);
    match chars[index] {
        '@' => true,
        // An issue; and on GitLab a merge request, a snippet and an epic.
        '#' | '!' | '$' | '&' => digit_follows,
        // GitLab's labels and milestones, which have names.
        '~' | '%' => after.first().is_some_and(|c| c.is_alphanumeric() || *c == '"'),
        // GitHub's other way to write an issue: GH-12.
        '-' => digit_follows && matches!(before, [.., 'G' | 'g', 'H' | 'h']),
        ':' => starts_with_emoji_name(after),
        _ => false,
    }
}

/// Whether the text after a colon is like `smile:`. A line number, as in `A.cs:12:`, is not.
fn starts_with_emoji_name(after_colon: &[char]) -> bool {
    const LONGEST_NAME: usize = 64;
    const NUMBERS_WITH_EMOJI: [&str; 2] = ["100", "1234"];
    let is_in_name =
        |c: &&char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_+-".contains(**c);
    let name: String = after_colon.iter().take(LONGEST_NAME).take_while(is_in_name).collect();
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    after_colon.get(name.len()) == Some(&':')
        && (!is_number || NUMBERS_WITH_EMOJI.contains(&&*name))
}

/// `text` in a fence that it cannot close, indented to sit in a list item.
pub fn code_block(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    // Tools that search a comment for markers, mentions and commands do not all skip fences.
    let text = console::inert(text)
        .replace("<!--", &format!("<{ZERO_WIDTH_SPACE}!--"))
        .replace('@', &format!("@{ZERO_WIDTH_SPACE}"));
    let lines = text.lines().map(|line| match line.trim_start().starts_with('/') {
        true => format!("  {ZERO_WIDTH_SPACE}{line}\n"),
        false => format!("  {line}\n"),
    });
    format!("  {fence}text\n{}  {fence}", lines.collect::<String>())
}

/// `url` as a link's target, if it is a web address.
pub fn link_target(url: &str) -> Option<String> {
    let is_plain = url.chars().all(|c| c.is_ascii_alphanumeric() || "-._~:/?=%#".contains(c));
    (is_plain && (url.starts_with("https://") || url.starts_with("http://")))
        .then(|| url.to_owned())
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;
    use crate::report::awkward_text;

    /// The text that a reader sees, and the elements that were opened.
    fn parse(markdown: &str) -> (String, Vec<String>) {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_MATH;
        let (mut text, mut elements) = (String::new(), Vec::new());
        for event in Parser::new_ext(markdown, options) {
            match event {
                Event::Text(piece) => text.push_str(&piece),
                Event::End(_) => {}
                Event::Start(Tag::CodeBlock(_)) => elements.push("code".to_owned()),
                other => elements.push(format!("{other:?}")),
            }
        }
        (text.replace(ZERO_WIDTH_SPACE, ""), elements)
    }

    fn assert_inert(markdown: &str) {
        assert!(
            !markdown
                .lines()
                .any(|line| line.trim_start().starts_with('/')
                    || line.trim_start().starts_with("::")),
            "{markdown}"
        );
        assert!(!markdown.contains("##[") && !markdown.contains("<!--"), "{markdown}");
        assert!(
            markdown.split('@').skip(1).all(|rest| rest.starts_with(ZERO_WIDTH_SPACE)),
            "{markdown}"
        );
    }

    #[test]
    fn any_text_stays_text_wherever_it_is_put() {
        for text in awkward_text::samples(3000) {
            let seen = text
                .replace(char::is_control, " ")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            for frame in ["%", "- %", "a % b", "| h |\n|---|\n| % |", "### %"]
                .into_iter()
                .filter(|_| !seen.is_empty())
            {
                let markdown = frame.replace('%', &inline(&text));
                let (plain, elements) = parse(&frame.replace('%', "X"));
                assert_eq!(parse(&markdown), (plain.replace('X', &seen), elements), "{markdown}");
                assert_inert(&markdown);
            }
        }
    }

    #[test]
    fn no_text_closes_its_fence() {
        let frame = |text: &str| format!("- item\n{}\n- next", code_block(text));
        for text in awkward_text::samples(3000) {
            assert_eq!(parse(&frame(&text)).1, parse(&frame("x")).1, "{}", frame(&text));
            assert_inert(&frame(&text));
        }
    }

    #[test]
    fn ordinary_names_need_no_escapes() {
        for text in
            ["frame_ms", "Game.Tests.Hits(1,2)", "+12.5%", "-3% to +4%", "A.cs -> Game", "16.7 ms"]
        {
            assert_eq!(inline(text), text);
        }
    }

    #[test]
    fn references_and_emoji_are_broken_up() {
        for text in ["GH-12", "gh-7", ":smile:", ":+1:", ":100:", "%v2", "~bug", "&amp;12"] {
            let escaped = inline(&format!("a {}", text.replace("&amp;", "&")));
            assert!(
                !escaped.contains(text) && escaped.replace(ZERO_WIDTH_SPACE, "").contains(text)
            );
        }
        assert_eq!(inline("A.cs:12:5: A::B at 10:30:00"), "A.cs:12:5: A::B at 10:30:00");
    }

    #[test]
    fn a_name_cannot_reverse_the_text_after_it() {
        assert_eq!(inline("a\u{202e}b +12%"), "a\u{fffd}b +12%");
        assert!(code_block("a\u{2067}b").contains("a\u{fffd}b"));
    }

    #[test]
    fn addresses_are_not_linked() {
        assert_eq!(inline("https://a.example www.b.example"), r"https\://a.example www\.b.example");
        assert_eq!(link_target("javascript:alert(1)"), None);
        assert_eq!(link_target("https://a.example/) [x](y"), None);
    }
}
