//! A parsed JSON document, in which a list of numbers costs eight bytes a number.
//!
//! `serde_json::Value` needs four times as much, and a capture can hold millions of numbers.
//! Looking up a member that is not there gives [`Node::Null`], so that lookups can be chained.

use crate::error::{Code, Error, Result};
use crate::input::text::excerpt;

#[derive(Debug, Default, PartialEq)]
pub enum Node {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A list of nothing but numbers. An empty list is one too.
    Numbers(Vec<f64>),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

impl Node {
    /// The member `key` in any letter case, or `Null`.
    pub fn get(&self, key: &str) -> &Self {
        let found = self.members().iter().find(|it| it.0.eq_ignore_ascii_case(key));
        found.map_or(&Self::Null, |(_, node)| node)
    }

    /// Like [`Self::get`], but moves the member out.
    pub fn take(&mut self, key: &str) -> Self {
        let Self::Object(members) = self else {
            return Self::Null;
        };
        let found = members.iter_mut().find(|it| it.0.eq_ignore_ascii_case(key));
        found.map_or(Self::Null, |(_, node)| std::mem::take(node))
    }

    /// The member `key`, if it is text that is not blank.
    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key) {
            Self::Text(text) => Some(text.trim()).filter(|text| !text.is_empty()),
            _ => None,
        }
    }

    /// The items of a [`Self::List`]. Empty for any other node, [`Self::Numbers`] included.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub fn members(&self) -> &[(String, Self)] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    pub fn into_items(self) -> Vec<Self> {
        match self {
            Self::List(items) => items,
            _ => Vec::new(),
        }
    }

    /// A number, also one in quotes, which may be `"NaN"` or `"Infinity"`.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    /// The numbers of a list, or an error that names `metric` if one of them is not finite.
    pub fn into_numbers(self, metric: &str) -> Result<Vec<f64>> {
        let items = match self {
            Self::Numbers(numbers) => return Ok(numbers),
            Self::Null => return Ok(Vec::new()),
            Self::List(items) => items,
            // PowerShell writes a list that has one item as that item alone.
            single => vec![single],
        };
        let finite = |(index, item): (usize, &Self)| {
            let number = item.number().filter(|number| number.is_finite());
            number.ok_or_else(|| {
                let found = match item {
                    Self::Text(text) => format!("\"{}\"", excerpt(text)),
                    Self::Null => "null".to_owned(),
                    Self::Bool(flag) => flag.to_string(),
                    _ => "a list or an object".to_owned(),
                };
                not_finite(metric, index, &found)
            })
        };
        items.iter().enumerate().map(finite).collect()
    }
}

/// The error for an item of a list of samples that is no finite number.
pub fn not_finite(metric: &str, index: usize, found: &str) -> Error {
    let (metric, position) = (excerpt(metric), index + 1);
    let message = format!("value {position} of `{metric}` is {found}, not a finite number");
    Error::new(Code::Samples, message)
        .with_hint("Correct the recorder so that it writes only numbers that it measured.")
}
