//! What code that scans types by reflection can find.

use rustc_hash::FxHashSet;

use super::Code;
use super::values::is_type_parameter;
use crate::affected::world::{FileId, World};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::{Source, Span};

pub struct Scan {
    pub scanner: FileId,
    pub is_test: bool,
    finds: Finds,
}

enum Finds {
    Scripts(FxHashSet<FileId>),
    Assemblies(Vec<AssemblyId>),
    Everything,
}

impl Scan {
    /// What `scanner` finds by using the member at position `at` of `file`.
    pub fn new(
        world: &World,
        code: &Code,
        scanner: FileId,
        file: FileId,
        at: usize,
    ) -> Option<Self> {
        let node = &world.files[file];
        let script = node.script()?;
        let (member, source) = (script.outline.member_at(at)?, &script.source);
        let among = |spans: &[Span]| what_it_finds(world, code, node.assembly?, source, spans);
        let finds = match among(std::slice::from_ref(&member.span))? {
            // The types may be handed to another method, which picks among them.
            Finds::Everything => {
                let calls = member.span.clone().filter(|&at| source.call_at(at).is_some());
                let called: FxHashSet<&str> = calls.filter_map(|at| source.word(at)).collect();
                let helpers = script.outline.members.iter().filter(|it| {
                    it.owner == member.owner
                        && source.word(it.at).is_some_and(|name| called.contains(name))
                });
                let spans: Vec<Span> = helpers.chain([member]).map(|it| it.span.clone()).collect();
                among(&spans)
                    .filter(|it| matches!(it, Finds::Scripts(_)))
                    .unwrap_or(Finds::Everything)
            }
            finds => finds,
        };
        Some(Self { scanner, is_test: code.catalog.is_test_code(scanner), finds })
    }

    /// Whether a test makes it, or it looks for certain types.
    pub fn is_aimed(&self) -> bool {
        self.is_test || matches!(self.finds, Finds::Scripts(_))
    }

    pub fn finds(&self, world: &World, code: &Code, file: FileId) -> bool {
        let (Some(own), Some(other)) =
            (world.files[self.scanner].assembly, world.files[file].assembly)
        else {
            return false;
        };
        // Otherwise one edited test would select every test that comes near a scan.
        let may_see =
            !code.catalog.is_test_code(file) || (self.is_test && world.assemblies.sees(own, other));
        match &self.finds {
            Finds::Scripts(scripts) => may_see && scripts.contains(&file),
            Finds::Assemblies(assemblies) => assemblies.contains(&other),
            Finds::Everything => may_see,
        }
    }
}

fn what_it_finds(
    world: &World,
    code: &Code,
    own: AssemblyId,
    source: &Source,
    members: &[Span],
) -> Option<Finds> {
    let words = || members.iter().cloned().flatten().filter_map(|at| Some((at, source.word(at)?)));
    let has = |wanted: &[&str]| words().any(|(_, word)| wanted.contains(&word));
    // Other libraries have a `GetTypes` or a `GetAssemblies` too.
    let is_reflection = has(&["TypeCache", "AppDomain", "Assembly", "assembly", "GetAssemblies"])
        || !has(&["GetTypes"]);
    if !is_reflection
        || (has(&["CompilationPipeline"])
            && !has(&["GetTypes", "GetExportedTypes", "DefinedTypes"]))
    {
        return None;
    }
    let (mut bases, mut attributes, mut anchors) = (Vec::new(), Vec::new(), Vec::new());
    for (at, word) in words() {
        match word {
            "IsSubclassOf" | "GetTypesDerivedFrom" if !is_negated(source, at) => {
                bases.push(type_after(source, at))
            }
            "GetTypesWithAttribute" | "GetMethodsWithAttribute" | "GetFieldsWithAttribute" => {
                attributes.push(type_after(source, at))
            }
            "GetInterfaces" if source.word(at + 4) == Some("Contains") => {
                bases.push(type_after(source, at + 4))
            }
            "GetAssembly" => anchors.push(type_after(source, at)),
            "typeof" => {
                let close = source.after_type_arguments(source.path_end(at + 2) + 1);
                match source.word(close + 2).filter(|_| source.punct(close + 1) == b'.') {
                    Some("IsAssignableFrom") if !is_negated(source, at) => {
                        bases.push(concrete(source, at + 2))
                    }
                    Some("Assembly") => anchors.push(concrete(source, at + 2)),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    let bases: Option<Vec<&str>> = bases.into_iter().collect();
    let attributes: Option<Vec<&str>> = attributes.into_iter().collect();
    if let Some((bases, attributes)) =
        bases.zip(attributes).filter(|(a, b)| !a.is_empty() || !b.is_empty())
    {
        let mut scripts: FxHashSet<FileId> =
            code.heirs.of(&bases).into_iter().map(|(file, _)| file).collect();
        let derived = code.heirs.of(&attributes).into_iter().map(|(_, it)| it.name.as_str());
        let short = |name| str::strip_suffix(name, "Attribute").unwrap_or(name);
        let attributes: Vec<&str> = attributes.into_iter().chain(derived).map(short).collect();
        let marked = world.scripts.iter().filter(|it| {
            !attributes.is_empty()
                && it.2.source.words().any(|word| attributes.contains(&short(word)))
        });
        scripts.extend(marked.map(|it| it.0));
        return Some(Finds::Scripts(scripts));
    }
    let is_own = has(&["GetExecutingAssembly"]);
    match anchors.into_iter().collect::<Option<Vec<&str>>>() {
        Some(anchors)
            if (is_own || !anchors.is_empty()) && !has(&["GetAssemblies", "TypeCache", "Load"]) =>
        {
            let declaring = world.scripts.iter().filter(|it| {
                it.2.outline.types.iter().any(|it| anchors.contains(&it.name.as_str()))
            });
            Some(Finds::Assemblies(declaring.map(|it| it.1).chain(is_own.then_some(own)).collect()))
        }
        _ => Some(Finds::Everything),
    }
}

fn is_negated(source: &Source, at: usize) -> bool {
    source.punct(source.path_start(at).wrapping_sub(1)) == b'!'
}

/// The `T` of `<T>` or `(typeof(T))` after a method's name.
fn type_after(source: &Source, at: usize) -> Option<&str> {
    match (source.punct(at + 1), source.word(at + 2)) {
        (b'<', _) => concrete(source, at + 2),
        (b'(', Some("typeof")) => concrete(source, at + 4),
        _ => None,
    }
}

/// A type whose heirs all say so in the repository, unlike `Object` or a type parameter.
fn concrete(source: &Source, at: usize) -> Option<&str> {
    let general =
        ["Object", "object", "Component", "Behaviour", "MonoBehaviour", "ScriptableObject"];
    source
        .word(source.path_end(at))
        .filter(|name| !is_type_parameter(name) && !general.contains(name))
}
