//! Paths into `StreamingAssets` that go to no known call: a video's `url`, a database, a native plugin.

use super::{Target, Tracer, pattern};
use crate::affected::listing::{Listing, Space};
use crate::unity::csharp::{ARROW, Api, Source, Span};

/// How far a path's expression is followed, each way.
const MAX_TOKENS: usize = 200;

impl Tracer<'_, '_> {
    /// The file or folder that the expression around `Application.streamingAssetsPath` names.
    pub(super) fn streamed(&mut self) -> Vec<Target> {
        let (script, at) =
            (self.sources.symbols.scripts[self.call().script].script, self.call().at);
        // A known call in the same method, or anywhere beside a private field, tells more exactly what is read.
        let symbols = self.sources.symbols;
        let member = symbols.member_at(self.call().script, at).map(|it| &symbols.members[it]);
        let method = member
            .filter(|it| it.declaration.parameters.is_some() || !it.is_private)
            .map(|it| it.declaration);
        let is_explained = script.calls.iter().any(|call| {
            matches!(call.api, Api::Read | Api::LoadAsset | Api::ListFiles | Api::ListFolders)
                && method.is_none_or(|it| it.span.contains(&call.at))
        });
        if is_explained {
            return Vec::new();
        }
        let values = self.evaluator.evaluate(path_around(&script.source, at));
        let named = values.iter().filter_map(|value| {
            let path = pattern(value);
            self.locate(&path[path.find("./assets/streamingassets")?..])
        });
        let mut paths: Vec<String> = named.collect();
        if paths.is_empty() {
            paths.extend(self.locate("./assets/streamingassets"));
        }
        let listings =
            |path| [Listing::of_path(Space::Files, path), Listing::below(Space::Files, path)];
        paths.iter().map(String::as_str).flat_map(listings).map(Target::Possible).collect()
    }
}

/// The widest expression around `at` that only builds a path.
fn path_around(source: &Source, at: usize) -> Span {
    let floor = at.saturating_sub(MAX_TOKENS);
    let mut inner = at;
    loop {
        let start = back(source, inner, floor, &[b';', b',', b'=', b'?', b':', ARROW]);
        let is_argument = matches!(source.punct(start.wrapping_sub(1)), b'(' | b',');
        let open = back(source, start, floor, b";").saturating_sub(1);
        inner = match source.word(open.wrapping_sub(1)) {
            _ if !is_argument || source.punct(open) != b'(' || open <= floor => inner,
            Some("Combine" | "Join" | "Concat" | "Format" | "GetFullPath") => open - 1,
            None | Some("return") => open,
            Some(_) => inner,
        };
        if inner >= start {
            return start..source.find(start, source.len().min(at + MAX_TOKENS), b";,:");
        }
    }
}

/// The position after the last of `stops`, `return`, block or open bracket before `at`. At least `floor`.
fn back(source: &Source, at: usize, floor: usize, stops: &[u8]) -> usize {
    let mut depth = 0_usize;
    let is_edge = |&it: &usize| {
        let is_outside = depth == 0;
        match source.punct(it) {
            b')' | b']' => depth += 1,
            b'(' | b'[' if !is_outside => depth -= 1,
            b'(' | b'[' | b'{' | b'}' => return is_outside,
            code => {
                return is_outside && (stops.contains(&code) || source.word(it) == Some("return"));
            }
        }
        false
    };
    (floor..at).rev().find(is_edge).map_or(floor, |it| it + 1)
}
