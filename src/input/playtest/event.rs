//! Parses one line of a playtest log, which is one JSON object. Start at [`Event::parse`].
//!
//! A line holds a player's id, and reports are posted in public. So a [`Defect`] names the field
//! that is wrong, and never quotes the line.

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
    /// `None` for an event that neither starts nor ends an attempt.
    pub attempt: Option<AttemptEvent<'a>>,
}

pub struct AttemptEvent<'a> {
    pub level: Cow<'a, str>,
    /// A hash of the player and the attempt's number.
    pub id: u64,
    pub step: AttemptStep,
}

/// Fields stay raw JSON until they are checked, so that a wrong one can be named.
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

/// Why a line cannot be read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defect {
    Json(&'static str),
    Missing(&'static str),
    /// The field's name, and what it should be.
    Wrong(&'static str, &'static str),
}

impl std::fmt::Display for Defect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Json(why) => f.write_str(why),
            Self::Missing(name) => write!(f, "`{name}` is missing"),
            Self::Wrong(name, wanted) => write!(f, "`{name}` is not {wanted}"),
        }
    }
}

/// Reads a string, or a number as it is written. Games log levels, versions and ids as either.
fn text<'a>(field: Field<'a>, name: &'static str) -> Result<Cow<'a, str>, Defect> {
    let json = field.ok_or(Defect::Missing(name))?.get();
    let wrong = Defect::Wrong(name, "a string or a number");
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
        return Err(Defect::Missing(name));
    }
    Ok(text)
}

fn whole_number(field: Field, name: &'static str) -> Result<u64, Defect> {
    let text = text(field, name)?;
    // An attempt's number can be formatted as `1.0` just as a level's can.
    let number = super::level_name(&text).parse();
    number.map_err(|_| Defect::Wrong(name, "a whole number"))
}

impl<'a> Event<'a> {
    pub fn parse(line: &'a str) -> Result<Self, Defect> {
        let fields = Fields::parse(line)?;
        if whole_number(fields.v, "v")? != 0 {
            return Err(Defect::Wrong("v", "0, the only version that is read"));
        }
        let time = microseconds(&text(fields.ts, "ts")?)?;
        let player = text(fields.install_id, "install_id")?;
        // The session is not used, but the format requires it.
        text(fields.session_id, "session_id")?;
        let mut attempt = None;
        if let Some(step) = AttemptStep::of(&text(fields.r#type, "type")?) {
            let level = text(fields.level, "level")?;
            let id = attempt_hash(&player, whole_number(fields.attempt, "attempt")?);
            attempt = Some(AttemptEvent { level, id, step });
        }
        let game = text(fields.game, "game")?;
        Ok(Self { game, version: text(fields.game_version, "game_version")?, time, attempt })
    }
}

impl<'a> Fields<'a> {
    fn parse(line: &'a str) -> Result<Self, Defect> {
        if !line.starts_with('{') {
            return Err(Defect::Json("the line is not a JSON object"));
        }
        serde_json::from_str(line).map_err(|cause| {
            Defect::Json(match cause.classify() {
                serde_json::error::Category::Eof => "the JSON ends early",
                // Every field takes any JSON, so this is the only error of data that is left.
                serde_json::error::Category::Data => "a key occurs twice",
                _ => "the JSON is not valid",
            })
        })
    }
}

/// What an event says about an attempt.
#[derive(Clone, Copy, PartialEq)]
pub enum AttemptStep {
    Started,
    Ended { passed: bool },
}

impl AttemptStep {
    /// `None` for a `type` that is not about an attempt, such as a purchase.
    fn of(event_type: &str) -> Option<Self> {
        let steps = [
            ("level_start", Self::Started),
            ("level_complete", Self::Ended { passed: true }),
            ("level_fail", Self::Ended { passed: false }),
            ("level_quit", Self::Ended { passed: false }),
        ];
        let found = steps.into_iter().find(|(name, _)| event_type.eq_ignore_ascii_case(name));
        found.map(|(_, step)| step)
    }
}

fn microseconds(time: &str) -> Result<i64, Defect> {
    // The second parser is slower, but also takes an offset without a colon, such as `+0200`.
    let parsed = DateTime::parse_from_rfc3339(time).or_else(|_| time.parse());
    parsed.map(|time| time.timestamp_micros()).map_err(|_| Defect::Wrong("ts", "an RFC 3339 time"))
}

fn attempt_hash(player: &str, attempt: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    (player, attempt).hash(&mut hasher);
    hasher.finish()
}
