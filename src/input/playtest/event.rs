//! One event line. Reasons for refusing one never quote it, as it identifies a player.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use chrono::DateTime;
use serde::Deserialize;
use serde_json::value::RawValue;

pub struct Event<'a> {
    pub game: Cow<'a, str>,
    pub version: Cow<'a, str>,
    /// Microseconds since 1970.
    pub time: i64,
    /// `None` for an event that ends no attempt.
    pub end: Option<End<'a>>,
}

pub struct End<'a> {
    pub level: Cow<'a, str>,
    /// A hash of the player and the attempt's number.
    pub attempt: u64,
    pub passed: bool,
}

type Field<'a> = Option<&'a RawValue>;

#[derive(Deserialize)]
struct Fields<'a> {
    #[serde(borrow)]
    v: Field<'a>,
    ts: Field<'a>,
    install_id: Field<'a>,
    session_id: Field<'a>,
    game: Field<'a>,
    game_version: Field<'a>,
    r#type: Field<'a>,
    level: Field<'a>,
    attempt: Field<'a>,
}

/// Why a line is bad. Formatted only for the few that are shown.
pub enum Reason {
    Json(&'static str),
    Missing(&'static str),
    Wrong(&'static str, &'static str),
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Json(why) => f.write_str(why),
            Self::Missing(name) => write!(f, "`{name}` is missing"),
            Self::Wrong(name, wanted) => write!(f, "`{name}` is not {wanted}"),
        }
    }
}

/// A string, or a number as it is written: levels, versions and ids come as both.
fn text<'a>(field: Field<'a>, name: &'static str) -> Result<Cow<'a, str>, Reason> {
    let json = field.ok_or(Reason::Missing(name))?.get();
    let wrong = Reason::Wrong(name, "a string or a number");
    let text = match json.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => Cow::Borrowed(plain.trim()),
        Some(_) => {
            let text: String = serde_json::from_str(json).map_err(|_| wrong)?;
            Cow::Owned(text.trim().to_owned())
        }
        None if json.starts_with(|c: char| c.is_ascii_digit() || c == '-') => Cow::Borrowed(json),
        None => return Err(wrong),
    };
    if text.is_empty() {
        return Err(Reason::Missing(name));
    }
    Ok(text)
}

fn whole(field: Field, name: &'static str) -> Result<u64, Reason> {
    let text = text(field, name)?;
    let number = text.strip_suffix(".0").unwrap_or(&text).parse();
    number.map_err(|_| Reason::Wrong(name, "a whole number"))
}

impl<'a> Event<'a> {
    pub fn parse(line: &'a str) -> Result<Self, Reason> {
        if !line.starts_with('{') {
            return Err(Reason::Json("the line is not a JSON object"));
        }
        let fields: Fields = serde_json::from_str(line).map_err(|cause| {
            Reason::Json(match cause.classify() {
                serde_json::error::Category::Eof => "the JSON ends early",
                serde_json::error::Category::Data => "a key occurs twice",
                _ => "the JSON is not valid",
            })
        })?;
        if whole(fields.v, "v")? != 0 {
            return Err(Reason::Wrong("v", "0, the only version that is read"));
        }
        let time = text(fields.ts, "ts")?;
        // The second parser is slower, and also takes an offset with no colon.
        let time = DateTime::parse_from_rfc3339(&time).or_else(|_| time.parse());
        let time = time.map_err(|_| Reason::Wrong("ts", "an RFC 3339 time"))?;
        let player = text(fields.install_id, "install_id")?;
        text(fields.session_id, "session_id")?;
        let kind = text(fields.r#type, "type")?;
        let is = |name: &str| kind.eq_ignore_ascii_case(name);
        let passed = is("level_complete");
        let ends = passed || is("level_fail") || is("level_quit");
        let mut end = None;
        if ends || is("level_start") {
            let level = text(fields.level, "level")?;
            let mut hasher = DefaultHasher::new();
            (player, whole(fields.attempt, "attempt")?).hash(&mut hasher);
            end = ends.then(|| End { level, attempt: hasher.finish(), passed });
        }
        Ok(Self {
            game: text(fields.game, "game")?,
            version: text(fields.game_version, "game_version")?,
            time: time.timestamp_micros(),
            end,
        })
    }
}
