//! Names that C#, .NET and Unity give a meaning to. Whatever is not listed gets the cautious answer.

/// Whether an attribute only informs the compiler, an editor or a reader, and so makes nothing run.
pub fn is_inert_attribute(name: &str) -> bool {
    matches!(
        name,
        "Obsolete"
            | "MethodImpl"
            | "Conditional"
            | "SuppressMessage"
            | "EditorBrowsable"
            | "CLSCompliant"
            | "DebuggerStepThrough"
            | "DebuggerHidden"
            | "DebuggerNonUserCode"
            | "DebuggerDisplay"
            | "DebuggerBrowsable"
            | "HideInCallstack"
            | "StackTraceHidden"
            | "ExcludeFromCodeCoverage"
            | "ExcludeFromCoverage"
            | "GeneratedCode"
            | "Pure"
            | "NotNull"
            | "CanBeNull"
            | "MaybeNull"
            | "NotNullIfNotNull"
            | "MemberNotNull"
            | "MemberNotNullWhen"
            | "DoesNotReturn"
            | "PublicAPI"
            | "MustUseReturnValue"
            | "ContractAnnotation"
            | "AssertionMethod"
            | "StringFormatMethod"
            | "Il2CppSetOption"
            | "BurstDiscard"
            | "DllImport"
            | "Tooltip"
            | "ContextMenu"
    ) || is_editor_command(name)
}

/// Whether an attribute has the editor call a method when someone picks a menu item or opens a page
/// of settings. No test makes that happen unless it asks the editor to.
pub fn is_editor_command(name: &str) -> bool {
    matches!(name, "MenuItem" | "SettingsProvider" | "SettingsProviderGroup" | "PreferenceItem")
}

/// Whether the compiler or .NET calls a member of this name on an object: for `foreach`, `using`,
/// `await`, a pattern or a comparison.
pub fn is_called_by_compiler(name: &str) -> bool {
    matches!(
        name,
        "Dispose"
            | "DisposeAsync"
            | "GetEnumerator"
            | "GetAsyncEnumerator"
            | "MoveNext"
            | "MoveNextAsync"
            | "Current"
            | "Equals"
            | "GetHashCode"
            | "ToString"
            | "CompareTo"
            | "Compare"
            | "Clone"
            | "Deconstruct"
            | "PrintMembers"
            | "GetAwaiter"
            | "IsCompleted"
            | "GetResult"
            | "OnCompleted"
            | "UnsafeOnCompleted"
            | "Count"
            | "Length"
            | "Slice"
            | "GetPinnableReference"
            | "AppendLiteral"
            | "AppendFormatted"
    ) || name.starts_with("ShouldSerialize")
}

/// Whether all members of this interface of .NET are among those of [`is_called_by_compiler`].
pub fn is_known_interface(name: &str) -> bool {
    matches!(
        name,
        "IDisposable"
            | "IAsyncDisposable"
            | "IEnumerable"
            | "IEquatable"
            | "IComparable"
            | "IComparer"
            | "IEqualityComparer"
            | "ICloneable"
            | "IFormattable"
            | "INotifyCompletion"
            | "ICriticalNotifyCompletion"
            | "IReadOnlyCollection"
            | "IReadOnlyList"
    )
}

/// Whether this base class is known to call no private method but those of [`is_unity_message`].
pub fn is_known_class(name: &str) -> bool {
    matches!(
        name,
        "MonoBehaviour" | "ScriptableObject" | "Attribute" | "EventArgs" | "List" | "Dictionary"
    ) || name.ends_with("Exception")
}

/// Whether Unity may call a method of this name on a component, an asset or a window.
pub fn is_unity_message(name: &str) -> bool {
    name.starts_with("On")
        || matches!(
            name,
            "Awake"
                | "Start"
                | "Update"
                | "LateUpdate"
                | "FixedUpdate"
                | "Reset"
                | "Main"
                | "CreateGUI"
                | "ShowButton"
                | "HasFrameBounds"
                | "ModifierKeysChanged"
        )
}

/// Whether a generic type of .NET only holds or passes objects of its type arguments, and makes none.
pub fn is_plain_container(name: &str) -> bool {
    matches!(
        name,
        "List"
            | "Dictionary"
            | "HashSet"
            | "Queue"
            | "Stack"
            | "LinkedList"
            | "SortedList"
            | "SortedSet"
            | "SortedDictionary"
            | "ConcurrentDictionary"
            | "ConcurrentQueue"
            | "KeyValuePair"
            | "IList"
            | "ICollection"
            | "IDictionary"
            | "ISet"
            | "IEnumerator"
            | "IReadOnlyDictionary"
            | "Action"
            | "Func"
            | "Predicate"
            | "Comparison"
            | "EventHandler"
            | "Task"
            | "ValueTask"
            | "UniTask"
            | "Nullable"
            | "Tuple"
            | "ValueTuple"
            | "Span"
            | "ReadOnlySpan"
            | "WeakReference"
    ) || is_known_interface(name)
}

/// Whether a generic method of Unity returns components that already exist, and makes none.
pub fn finds_components(method: &str) -> bool {
    const PREFIXES: [&str; 5] =
        ["GetComponent", "TryGetComponent", "FindObject", "FindFirstObject", "FindAnyObject"];
    PREFIXES.iter().any(|it| method.starts_with(it))
}

/// The names that the compiler calls for a keyword, which may be extension methods.
pub fn implied_by(keyword: &str) -> &'static [&'static str] {
    match keyword {
        "await" => &["GetAwaiter"],
        "foreach" => &["GetEnumerator", "GetAsyncEnumerator", "Deconstruct"],
        "var" | "is" | "switch" => &["Deconstruct"],
        "fixed" => &["GetPinnableReference"],
        "select" | "group" => {
            &["Select", "SelectMany", "Where", "Cast", "GroupBy", "Join", "GroupJoin"]
        }
        "orderby" => &["OrderBy", "OrderByDescending", "ThenBy", "ThenByDescending"],
        _ => &[],
    }
}

/// The property `X` for its accessor's name `get_X` or `set_X`. Any other name stays as it is.
pub fn without_accessor(name: &str) -> &str {
    name.strip_prefix("set_").or_else(|| name.strip_prefix("get_")).unwrap_or(name)
}

/// Whether a method's name says, in the words of injection containers, that it finds the subtypes of a type.
pub fn asks_for_subtypes(method: &str) -> bool {
    const WORDS: [&str; 10] = [
        "Deriving",
        "DerivedFrom",
        "Implementing",
        "Implementations",
        "Inheriting",
        "InheritedFrom",
        "AssignableTo",
        "BasedOn",
        "Subclasses",
        "Subtypes",
    ];
    WORDS.iter().any(|it| method.contains(it))
}
