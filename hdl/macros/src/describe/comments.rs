//! The comments in a function's source, which its tokens lack.

use proc_macro2::Span;

#[derive(Clone, Default)]
pub(super) struct Comments {
    first_line: usize,
    lines: Vec<String>,
}

impl Comments {
    pub fn within(body: Span) -> Self {
        let text = body.source_text().unwrap_or_default();
        Self { first_line: body.start().line, lines: text.lines().map(str::to_owned).collect() }
    }

    /// The comment that ends just above this line.
    pub fn above(&self, line: usize) -> String {
        let earlier = self.lines.get(..line.saturating_sub(self.first_line)).unwrap_or_default();
        let comment = earlier.iter().rev().map_while(|line| line.trim().strip_prefix("//"));
        Vec::from_iter(comment).into_iter().rev().flat_map(|line| [line, "\n"]).collect()
    }
}
