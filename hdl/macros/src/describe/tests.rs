use super::describe;

/// The source text from the refusal's place on, and its message.
fn refusal(statements: &str) -> Option<(String, String)> {
    let source = format!("{{ {statements} }}");
    let error = describe(&syn::parse_str(&source).unwrap()).err()?;
    Some((source[error.span().start().column..].into(), error.to_string()))
}

fn assert_refused(cases: &[(&str, &str, &str)]) {
    for (statement, place, message) in cases {
        let (at, text) = refusal(statement).unwrap_or_else(|| panic!("{statement} passed"));
        assert!(at.starts_with(place) && text.contains(message), "{statement}: {text}, at {at}");
    }
}

#[test]
fn what_would_get_another_width_or_meaning_is_refused_at_its_place() {
    assert_refused(&[
        ("y.next = unsigned_cast(signed_bit_cast::<8, 4>(s.val()));", "signed_bit", "sign"),
        ("y.next = a.val().get_bit(x.val().index() + 1);", "index() + 1", "usize"),
        ("y.next = a.val().get_bits::<8>(8 * s.val().index());", "index())", "usize"),
        ("y.next = (s.val().index() << 1) == 4;", "index() <<", "usize"),
        ("y.next = s.val().index().to_bits();", "index().to", "usize"),
        ("let wide = s.val().index();", "index()", "usize"),
        ("y.next = (N.to_bits() + 1) >> 1;", "to_bits", "width"),
        ("y.next = self.x[self.s.val().index()].val();", "self.s.val()", "Selector"),
        ("self.x[self.s.val().index()].next = true;", "self.s.val()", "Selector"),
        ("match a.val() { true if b.val() => {} _ => {} }", "b.val()", "guard"),
        ("match a.val().index() { other => {} }", "other", "pattern"),
        ("y.next = bits_reversed(a.val());", "bits_reversed", "cannot call"),
        ("y.next = bits((200u8 << 1).into());", "200u8", "suffix"),
        ("let (a, b) = (x.val(), y.val());", "(a, b)", "of its own"),
        ("if a.val() { return; }", "return", "no such"),
        ("for i in 0..4 { if a.val() { break; } }", "break", "no such"),
        ("#[cfg(test)] { y.next = a.val(); }", "#[cfg", "`cfg`"),
        ("match a.val() { #[cfg(test)] true => {} _ => {} }", "#[cfg", "`cfg`"),
        ("while a.val() {}", "while", "no such"),
        ("self._count = 1;", "self", "can be assigned"),
    ]);
}

#[test]
fn nothing_that_can_see_a_signal_is_taken_for_a_constant() {
    assert_refused(&[
        ("for i in 0..self.level() {}", "0..", "cannot depend"),
        ("y.next = moves(&self.stream);", "self.stream", "cannot call"),
        ("y.next = self.a.changed;", "self.a", "cannot call"),
        ("let news = &self.a.changed;", "self.a", "expected a signal"),
        ("if self.parts.iter().any(|part| part.is_busy()) {}", "self.parts", "cannot call"),
        ("for part in &self.parts { y.next = part.a.changed; }", "part.a", "cannot call"),
        ("for Signal { next, .. } in &self.inputs {}", "Signal", "apart"),
        ("y.next = matches!(self.a.val(), true);", "matches", "no such"),
        ("for i in 0..self.n.val().index() {}", "0..", "cannot depend"),
        ("y.next = bit_cast_to(a.val(), b.val().index());", "b.val()", "cannot depend"),
        ("let n = a.val(); y.next = bit_cast_to(n, n.width());", "n.width", "cannot depend"),
        ("if let State::Idle = self.state.val() {}", "self.state", "cannot depend"),
    ]);
}

#[test]
fn harmless_uses_pass() {
    let statements = "
        for i in 0..=n { self.x[i / 2].next = i.to_bits(); }
        match s.val().index() { 0x3 | 4 => {} LIMIT => {} State::Idle => {} _ => {} }
        y.next = a.val().get_bit(s.val().index()) & (s.val().index() == 2);
        y.next = Bits::<4>::from(1);
        y.next = bit_cast_to(a.val(), count_width(self.parts.len() * self._size.ports()));
        if let Some(part) = self.part.as_mut() && part.a.width() > 4 && a.val() {}";
    assert_eq!(refusal(statements), None);
}
