//! The strings that a C# expression can be, such as the path in `Resources.Load("Foes/" + name)`.
//!
//! A value is text in which `*` marks a part that is not known. Whatever cannot be proven from
//! literals and constants is such a gap. This file evaluates expressions, and `variables.rs` finds
//! what a name can hold.

use crate::project::{ScriptId, Symbols};
use crate::unity::csharp::{Source, Span};

mod site;
mod variables;

pub use site::Site;

/// More alternatives than this are merged into their common start.
const MAX_VALUES: usize = 32;
const MAX_VALUE_BYTES: usize = 1024;
const MAX_DEPTH: usize = 48;
/// Roughly the tokens that are looked at for one call, callers included.
const MAX_WORK: usize = 400_000;

/// Stands in a value for a path that needs no tracing: it is outside the repository, or comes from a
/// listing that is traced itself. No real path of a project has a colon.
pub const ELSEWHERE: &str = ":";

pub type Values = Vec<String>;

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Scope<'a> {
    script: ScriptId,
    source: &'a Source,
    /// Its index in the chain of callers, if it is in the method of one.
    level: Option<usize>,
}

pub struct Evaluator<'s, 'a> {
    symbols: &'s Symbols<'a>,
    /// A call, then a call of the method around it, and so on.
    pub chain: Vec<Site<'a>>,
    /// Whether a value depended on a parameter of the chain's last method.
    pub needs_caller: bool,
    /// The assignments and members being worked out, which must not be entered again.
    active: Vec<(ScriptId, usize)>,
    depth: usize,
    work: usize,
}

/// A value of which nothing is known.
fn gap() -> Values {
    vec!["*".to_owned()]
}

fn one(text: &str) -> Values {
    vec![text.to_owned()]
}

/// Each of `left` followed by `glue` and each of `right`.
fn product(left: &Values, glue: &str, right: &Values) -> Values {
    bounded(left.iter().flat_map(|a| right.iter().map(move |b| [a, glue, b].concat())).collect())
}

/// `values` without repeats, and cut to the limits. What is cut off becomes a gap.
fn bounded(mut values: Values) -> Values {
    for value in values.iter_mut().filter(|it| it.len() > MAX_VALUE_BYTES) {
        value.truncate(value.floor_char_boundary(MAX_VALUE_BYTES / 2));
        value.push('*');
    }
    values.sort_unstable();
    values.dedup();
    match &values[..] {
        [first, .., last] if values.len() > MAX_VALUES => {
            let shared = first.chars().zip(last.chars()).take_while(|(a, b)| a == b);
            vec![shared.map(|(c, _)| c).chain(['*']).collect()]
        }
        _ => values,
    }
}

impl<'s, 'a> Evaluator<'s, 'a> {
    pub fn new(symbols: &'s Symbols<'a>) -> Self {
        Self {
            symbols,
            chain: Vec::new(),
            needs_caller: false,
            active: Vec::new(),
            depth: 0,
            work: 0,
        }
    }

    fn scope(&self, script: ScriptId, level: Option<usize>) -> Scope<'a> {
        Scope { script, source: &self.symbols.scripts[script].script.source, level }
    }

    /// Counts work. False once there has been too much.
    pub fn spend(&mut self, tokens: usize) -> bool {
        self.work += tokens + 1;
        self.work < MAX_WORK
    }

    /// The value of an expression in the method of the chain's first call.
    pub fn evaluate(&mut self, span: Span) -> Values {
        let values = self.value(self.scope(self.chain[0].script, Some(0)), span);
        // A variable that seems never to get a value gets it in a way that was not seen.
        if values.is_empty() { gap() } else { values }
    }

    /// The value of an expression that depends on no caller, such as an attribute's argument.
    pub fn constant(&mut self, script: ScriptId, span: Span) -> Values {
        self.value(self.scope(script, None), span)
    }

    fn value(&mut self, scope: Scope<'a>, mut span: Span) -> Values {
        if self.depth >= MAX_DEPTH || !self.spend(span.len() * 4) {
            return gap();
        }
        let source = scope.source;
        if source.word(span.start).is_some() && source.punct(span.start + 1) == b':' {
            // A named argument.
            span.start += 2;
        }
        self.depth += 1;
        let question = source.find(span.start, span.end, b"?");
        let values = if question < span.end && source.punct(question + 1) == b'?' {
            self.either(scope, [span.start..question, question + 2..span.end])
        } else if question < span.end && source.punct(question + 1) != b'.' {
            let colon = source.find(question + 1, span.end, b":");
            self.either(scope, [question + 1..colon, colon + 1..span.end])
        } else {
            let terms = source.split(span, b'+');
            let values = terms.into_iter().map(|term| self.term(scope, term));
            values.reduce(|sum, term| product(&sum, "", &term)).unwrap_or_else(gap)
        };
        self.depth -= 1;
        values
    }

    fn either(&mut self, scope: Scope<'a>, spans: impl IntoIterator<Item = Span>) -> Values {
        bounded(spans.into_iter().flat_map(|span| self.value(scope, span)).collect())
    }

    fn joined(&mut self, scope: Scope<'a>, spans: Vec<Span>, glue: &str) -> Values {
        let values = spans.into_iter().map(|span| self.value(scope, span));
        values.reduce(|sum, part| product(&sum, glue, &part)).unwrap_or_else(gap)
    }

    /// A literal, name, call or collection, with whatever is applied to it.
    fn term(&mut self, scope: Scope<'a>, span: Span) -> Values {
        let source = scope.source;
        let start = span.start;
        let (values, next) = match (source.string(start), source.word(start), source.punct(start)) {
            _ if span.is_empty() => return gap(),
            (Some(text), ..) => (bounded(one(text)), start + 1),
            (_, Some("new"), _) => self.creation(scope, span.clone()),
            (_, Some("null" | "default"), _) => return one(""),
            (_, Some(_), _) => self.name(scope, span.clone()),
            (.., b'(' | b'[' | b'{') => {
                let close = source.find(start + 1, span.end, &[]);
                (self.either(scope, source.split(start + 1..close, b',')), close + 1)
            }
            _ => return gap(),
        };
        self.suffixes(scope, values, next..span.end)
    }

    fn creation(&mut self, scope: Scope<'a>, span: Span) -> (Values, usize) {
        let source = scope.source;
        let list = source.find(span.start, span.end, b"{");
        let open = source.find(span.start, span.end, b"(");
        let takes_path =
            matches!(source.word(open - 1), Some("DirectoryInfo" | "FileInfo" | "new"));
        let has_arguments = open < list && source.punct(open + 1) != b')';
        let open = if list < span.end && !has_arguments {
            list
        } else if takes_path && has_arguments && list == span.end {
            open
        } else {
            return (gap(), span.end);
        };
        let close = source.find(open + 1, span.end, &[]);
        (self.either(scope, source.split(open + 1..close, b',')), close + 1)
    }

    /// A dotted name or a call, up to the first member that only transforms it.
    fn name(&mut self, scope: Scope<'a>, span: Span) -> (Values, usize) {
        let source = scope.source;
        let mut at = span.start;
        while at + 2 < span.end
            && source.punct(at + 1) == b'.'
            && source.word(at + 2).is_some_and(|it| !is_transform(it))
        {
            at += 2;
        }
        let Site { arguments, .. } = Site::new(scope.script, source, at);
        let next = source.call_at(at).map_or(at + 1, |open| source.close(open) + 1);
        let first = arguments.first().cloned().unwrap_or(0..0);
        let qualifier = source.qualifier(at).filter(|_| at > span.start);
        let qualifier = qualifier.map(|it| self.symbols.unaliased(scope.script, it));
        let values = match (qualifier, source.word(at).unwrap_or_default()) {
            (None, "nameof") => source.word(source.path_end(first.start)).map_or_else(gap, one),
            (None, "typeof") => source
                .word(source.path_end(first.start))
                .filter(|it| !is_type_parameter(it))
                .map_or_else(gap, one),
            (Some("Path") | None, "Combine") | (Some("Path"), "Join") => {
                self.joined(scope, arguments, "/")
            }
            (Some("string" | "String"), "Concat") => self.joined(scope, arguments, ""),
            (Some("string" | "String"), "Format") => self.formatted(scope, &arguments),
            (Some("string" | "String"), "Empty") => one(""),
            // A GUID in a string is a reference already. One from elsewhere may be any asset's.
            (_, "GUIDToAssetPath") => {
                let is_known = |it: &String| !it.contains('*');
                if self.value(scope, first).iter().all(is_known) { one(ELSEWHERE) } else { gap() }
            }
            (Some("Path"), "GetFullPath") | (Some("FileUtil"), "GetPhysicalPath") => {
                self.value(scope, first)
            }
            (Some("Path"), "GetDirectoryName") | (Some("Directory"), "GetParent") => {
                product(&self.value(scope, first), "/", &one(".."))
            }
            (Some("Directory"), "GetDirectories" | "EnumerateDirectories") => {
                product(&self.value(scope, first), "/", &gap())
            }
            (Some("Path"), "DirectorySeparatorChar" | "AltDirectorySeparatorChar") => one("/"),
            (Some("Application"), "dataPath") => one("./Assets"),
            (Some("Application"), "streamingAssetsPath") => one("./Assets/StreamingAssets"),
            (Some("Directory"), "GetCurrentDirectory")
            | (Some("Environment"), "CurrentDirectory") => one("."),
            (
                _,
                "persistentDataPath"
                | "temporaryCachePath"
                | "GetTempPath"
                | "GetTempFileName"
                | "GetUniqueTempPathInProject"
                | "GetFolderPath"
                | "applicationContentsPath"
                // The paths that these give are of files which a listing or a reference accounts for.
                | "GetAssetPath"
                | "GenerateUniqueAssetPath"
                | "FindAssets"
                | "GetAllAssetPaths"
                | "GetDependencies"
                | "GetFiles"
                | "EnumerateFiles"
                | "GetScenePathByBuildIndex",
            ) => one(ELSEWHERE),
            _ => self.variable(scope, at),
        };
        (values, next)
    }

    fn formatted(&mut self, scope: Scope<'a>, arguments: &[Span]) -> Values {
        let mut all = Vec::new();
        for format in self.value(scope, arguments.first().cloned().unwrap_or(0..0)) {
            let mut pieces = format.split('{');
            let mut values = one(pieces.next().unwrap_or_default());
            for piece in pieces {
                let (hole, text) = piece.split_once('}').unwrap_or(("", piece));
                let argument =
                    hole.parse::<usize>().ok().and_then(|index| arguments[1..].get(index));
                let filled = argument.map_or_else(gap, |span| self.value(scope, span.clone()));
                values = product(&product(&values, "", &filled), "", &one(text));
            }
            all.extend(values);
        }
        bounded(all)
    }

    /// Applies `[i]`, `.ToString()`, `.Parent` and the like.
    fn suffixes(&mut self, scope: Scope<'a>, mut values: Values, span: Span) -> Values {
        let source = scope.source;
        let mut at = span.start;
        while at < span.end {
            at = match (source.punct(at), source.word(at + 1)) {
                (b'[', _) => source.close(at) + 1,
                (b'?' | b'!', _) => at + 1,
                (b'.', Some(member)) if is_transform(member) => {
                    let arguments = Site::new(scope.script, source, at + 1).arguments;
                    match (member, &arguments[..]) {
                        ("Parent", _) => values = product(&values, "/", &one("..")),
                        // What is cut off may be a part of the name.
                        ("Trim" | "TrimEnd" | "TrimStart", [cut, ..])
                            if !matches!(source.string(cut.start), Some("/" | "\\")) =>
                        {
                            return gap();
                        }
                        ("Replace", [old, new]) => {
                            let (old, new) =
                                (self.value(scope, old.clone()), self.value(scope, new.clone()));
                            let ([old], [new]) = (&old[..], &new[..]) else {
                                return gap();
                            };
                            if old.is_empty() || old.contains('*') {
                                return gap();
                            }
                            values =
                                bounded(values.iter().map(|it| it.replace(old, new)).collect());
                        }
                        _ => {}
                    }
                    source.call_at(at + 1).map_or(at + 2, |open| source.close(open) + 1)
                }
                _ => return gap(),
            };
        }
        values
    }
}

/// Members that keep a path, or a list of paths, recognisable.
fn is_transform(member: &str) -> bool {
    let members = [
        "ToString",
        "FullName",
        "Name",
        "Parent",
        "Replace",
        "Trim",
        "TrimEnd",
        "TrimStart",
        "ToArray",
        "ToList",
        "ToLower",
        "ToLowerInvariant",
    ];
    members.contains(&member)
}

/// By C#'s naming convention: `T`, `TAsset`.
pub fn is_type_parameter(name: &str) -> bool {
    matches!(name.as_bytes(), [_] | [b'T', b'0'..=b'9'] | [b'T', b'A'..=b'Z', b'a'..=b'z', ..])
}
