//! The way to a signal or a part within one block.

/// Field names and `Vec` indices joined by `$`, as rust-hdl spells them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Path(pub String);

impl Path {
    pub fn join(&self, inner: &str) -> Self {
        Self(if self.0.is_empty() { inner.to_owned() } else { format!("{}${inner}", self.0) })
    }

    /// A Verilog name for this one signal or part.
    pub fn flat(&self) -> String {
        self.0.replace('$', "_").replace(RAW, "")
    }

    /// The Verilog name that all elements of a `Vec` share.
    pub fn packed(&self) -> String {
        self.fields().collect::<Vec<_>>().join("_")
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.0.split('$').filter(|step| !is_index(step)).map(|field| field.trim_start_matches(RAW))
    }
}

/// Stands before a field that is named with a Rust keyword.
const RAW: &str = "r#";

fn is_index(step: &str) -> bool {
    step.starts_with(|first: char| first.is_ascii_digit())
}

/// As in Rust source.
impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.split('$').enumerate().try_for_each(|(at, step)| match at {
            _ if is_index(step) => write!(f, "[{step}]"),
            0 => write!(f, "{step}"),
            _ => write!(f, ".{step}"),
        })
    }
}

/// Groups port signals into packed ports, in the order of first appearance.
pub(crate) fn pack<'a, T>(
    signals: impl IntoIterator<Item = (&'a Path, T)>,
) -> Vec<(String, Vec<T>)> {
    let mut ports: Vec<(String, Vec<T>)> = Vec::new();
    for (path, signal) in signals {
        let name = path.packed();
        match ports.iter_mut().find(|(known, _)| *known == name) {
            Some((_, elements)) => elements.push(signal),
            None => ports.push((name, vec![signal])),
        }
    }
    ports
}
