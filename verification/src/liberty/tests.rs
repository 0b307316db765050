use std::io::Write;
use std::time::Duration;

use flate2::write::GzEncoder;

use super::*;

const INPUTS: &str = "pin (A, B, C) { direction : input; }";
const TYPES: &str = "type (down) { bit_from : 1; bit_to : 0; } \
                     type (up) { bit_width : 4; bit_from : 2; bit_to : 5; }";

fn library(files: &[&str]) -> Result<Library, Error> {
    let mut library = Library::default();
    for (index, text) in files.iter().enumerate() {
        let file = PathBuf::from(format!("{index}.lib"));
        for group in syntax::libraries(&file, text.as_bytes(), Keep::Functions, Deadline::NEVER)? {
            library.add(&file, &group, Deadline::NEVER)?;
        }
    }
    Ok(library)
}

fn file_with(body: &str) -> String {
    format!("library (l) {{ {TYPES}\n cell (X) {{ {INPUTS} {body} }} }}")
}

fn cell(body: &str) -> Cell {
    library(&[&file_with(body)]).unwrap().cell("X").unwrap().clone()
}

fn output(function: &str) -> String {
    format!("pin (Y) {{ direction : output; function : \"{function}\"; }}")
}

fn pin_name(cell: &Cell, pin: Pin) -> String {
    let Port { name, range, .. } = &cell.ports[pin.port];
    range.map_or(name.clone(), |_| format!("{name}.{}", pin.bit))
}

fn show(cell: &Cell, function: &Function) -> String {
    let both = |[a, b]: &[Function; 2], sign| format!("({}{sign}{})", show(cell, a), show(cell, b));
    match function {
        Function::Constant(level) => u8::from(*level).to_string(),
        Function::Pin(pin) => pin_name(cell, *pin),
        Function::Store { index, second } => format!("{}{index}", if *second { 'n' } else { 's' }),
        Function::Not(inner) => format!("!{}", show(cell, inner)),
        Function::And(pair) => both(pair, '&'),
        Function::Or(pair) => both(pair, '|'),
        Function::Xor(pair) => both(pair, '^'),
    }
}

fn summary(cell: &Cell) -> String {
    let (outputs, stores) = match &cell.behaviour {
        Behaviour::Known { outputs, stores } => (outputs, stores),
        Behaviour::Macro => return "macro".into(),
        Behaviour::Refused(what) => return what.trim_end_matches(" (0.lib:2)").into(),
    };
    let show = |function| show(cell, function);
    let outputs = outputs.iter().map(|Output { pin, value, floats }| {
        let floats = floats.as_ref().map(|it| format!(" unless {}", show(it)));
        format!("{}={}{}", pin_name(cell, *pin), show(value), floats.unwrap_or_default())
    });
    let stores = stores.iter().map(|Store { kind, clear, preset, both }| {
        let kind = match kind {
            StoreKind::FlipFlop { clock, next } => format!("{} on {}", show(next), show(clock)),
            StoreKind::Latch { enable, data } => format!("{} while {}", show(data), show(enable)),
        };
        match [clear, preset] == [&Function::Constant(false); 2] {
            true => kind,
            false => format!("{kind} clear {} preset {} {both:?}", show(clear), show(preset)),
        }
    });
    Vec::from_iter(outputs.chain(stores)).join("; ")
}

#[track_caller]
fn check(body: &str, expected: &str) {
    assert_eq!(summary(&cell(body)), expected, "{body}");
}

#[test]
fn operators_have_libertys_spellings_and_precedence() {
    for (text, expected) in [
        ("A+B*C", "Y=(A|(B&C))"),
        ("A&B|C", "Y=((A&B)|C)"),
        ("A B^C", "Y=(A&(B^C))"),
        ("!A^B'", "Y=(!A^!B)"),
        ("(A+B)'(C)!A", "Y=((!(A|B)&C)&!A)"),
        ("A'B + !!C ' ", "Y=((!A&B)|!C)"),
        ("1 ^ \\\n 0", "Y=(1^0)"),
        ("A &", "the malformed function `A &`"),
        ("(A", "the malformed function `(A`"),
        ("A)", "the malformed function `A)`"),
        ("~A", "the malformed function `~A`"),
        ("AB", "a function of `AB`, which is not declared"),
        ("A Y", "a function of `Y` that depends on itself"),
        (&"(".repeat(100_000), "a function with brackets over 32 deep"),
    ] {
        check(&output(text), expected);
    }
}

#[test]
fn syntax_may_be_loose() {
    check(
        "/* } */ pin (\"Y\") { // }\n direction : \"output\"\n function : !(A | B) /* ; */ ;
           timing () { when : \"}\"; /* } */ cell_rise (t) { values (\"1\", \\\n \"2\"); } } ;
           capacitance_range (1, 2) }
         test_cell () { pin (Y) { function : \"A\"; } ff (P, Q) { } }",
        "Y=!(A|B)",
    );
}

#[test]
fn ports_keep_their_order_roles_and_ranges() {
    let cell = cell(
        "pg_pin (VDD) { pg_type : primary_power; } pg_pin (VPW) { pg_type : pwell; }
         pin (M) { direction : internal; }
         bus (S) { bus_type : up; pin (S[2:4]) { direction : inout; } pin (S[5]) { direction : inout; } }
         bundle (Q) { members (Q0, Q1); direction : output; }",
    );
    let ports = Vec::from_iter(cell.ports[2..].iter().map(|it| (&*it.name, it.role, it.range)));
    let expected = [
        ("C", Role::Input, None),
        ("VDD", Role::Power, None),
        ("VPW", Role::Ground, None),
        ("S", Role::Inout, Some([2, 5])),
        ("Q0", Role::Output, None),
        ("Q1", Role::Output, None),
    ];
    assert_eq!((&ports[..], cell.behaviour), (&expected[..], Behaviour::Macro));
}

#[test]
fn a_function_of_buses_is_taken_bit_by_bit() {
    let inputs = "bus (D) { bus_type : down; direction : input; } \
                  bus (U) { bus_type : up; direction : input; }";
    for (inside, expected) in [
        ("function : \"D & A\";", "Y.1=(D.1&A); Y.0=(D.0&A)"),
        ("function : \"D\"; pin (Y[0]) { function : \"U[2]\"; }", "Y.1=D.1; Y.0=U.3"),
        ("pin (Y[1:0]) { function : \"U[5:4]\"; }", "Y.1=U.0; Y.0=U.1"),
        ("function : \"U\";", "a function that does not say which bit of `U` it means"),
        ("pin (Y[1]) { function : \"A\"; }", "the pin `Y[0]` without a function"),
        ("pin (Y[2]) { }", "the pin `Y[2]`, which is in no bus"),
        ("pin (Y[0]) { direction : input; }", "the bus `Y` with pins of several directions"),
        ("bus_type : none;", "the bus `Y` without a usable `bus_type`"),
    ] {
        let bus = format!("bus (Y) {{ bus_type : down; direction : output; {inside} }}");
        check(&format!("{inputs} {bus}"), expected);
    }
}

#[test]
fn other_pins_are_substituted() {
    let rest = "pin (M) { direction : internal; function : \"A B\"; }
                pin (Z) { direction : output; function : \"!M\"; }
                pin (T) { direction : output; function : \"A\"; three_state : \"C'\"; }";
    check(&(output("Z+C") + rest), "Y=(!(A&B)|C); Z=!(A&B); T=A unless !C");
    check(&(output("T") + rest), "a function of the three-state pin `T`");
    check(&(output("P") + "pin (P) { direction : inout; }"), "a function of the inout pin `P`");
    check("", "");
    let open_drain = "pin (Y) { driver_type : open_drain; }";
    check(&(output("1") + open_drain), "Y=1");
    check(&(output("A") + open_drain), "`driver_type` on the pin `Y`");

    let internal = |level: usize| {
        let function = format!("M{} ", level + 1).repeat(20);
        format!("pin (M{level}) {{ direction : internal; function : \"{function}\"; }}")
    };
    let chain = String::from_iter((0..10).map(internal)) + "pin (M10) { direction : input; }";
    check(&(output("M0") + &chain), "functions that are too large");
}

#[test]
fn flip_flops_and_latches_are_stores() {
    for (groups, expected) in [
        (
            "ff (P, N) { clocked_on : \"!A\"; next_state : \"B^P\"; clear : \"C'\"; preset : B;
               clear_preset_var1 : N; clear_preset_var2 : L; }",
            "Y=n0; (B^s0) on !A clear !C preset B [Unchanged, Low]",
        ),
        (
            "latch (M, MN) { enable : \"!A\"; data_in : B; } latch (P, N) { enable : A; data_in : M; }",
            "Y=n1; B while !A; s0 while A",
        ),
        (
            "latch (P, N) { clear : A; preset : B; clear_preset_var1 : H; }",
            "Y=n0; 0 while 0 clear A preset B [High, Unknown]",
        ),
        ("latch (P, N) { clear_preset_var1 : T; }", "`clear_preset_var1 : T`"),
        ("latch (P, N) { clear_preset_var2 : N; }", "`clear_preset_var2 : N` alone"),
        ("latch (P, N) { data_in : A; }", "no `enable` in its `latch`"),
        ("ff (P, N) { clocked_on_also : A; }", "`clocked_on_also` in its `ff`"),
        ("ff (A, N) { }", "two declarations of `A`"),
        ("ff_bank (P, N, 99999999999) { }", "more than 65536 bits of state"),
        ("pin (Y) { x_function : A; }", "`x_function` on the pin `Y`"),
    ] {
        check(&(output("N") + groups), expected);
    }
}

#[test]
fn a_bank_has_a_store_for_each_bit() {
    check(
        "ff_bank (P, N, 2) { clocked_on : A; next_state : \"D\"; }
         bundle (D) { members (D0, D1); direction : input; }
         bundle (Q) { members (Q0, Q1); direction : output; function : P; pin (Q1) { function : N; } }",
        "Q0=s0; Q1=n1; D0 on A; D1 on A",
    );
    check(
        &(output("P[0]")
            + "latch_bank (P, N, 2) { enable : A; data_in : D; }
               type (own) { bit_width : 2; downto : true; }
               bus (D) { bus_type : own; direction : input; }"),
        "Y=s1; D.1 while A; D.0 while A",
    );
}

#[test]
fn a_level_sensitive_table_is_a_latch() {
    let gate = "L L L : - : L, L - - : - : H, \\\n H - - : - : N";
    for (table, map, expected) in [
        (gate, "", "Y=(A&s0); (B|C) while !A"),
        (gate, "C A B M", "Y=(A&s0); (A|B) while !C"),
        ("H H/L - : - : L/H, L - - : L/H : L/H", "", "Y=(A&s0); !B while A"),
        (gate, "A B C Y", "an `input_map` that gives `M` another pin's state"),
        ("R L/H - : - : L/H", "", "a `statetable` with an edge"),
        ("L - - : - : L", "", "a `statetable` that leaves its node unknown"),
        ("- - - : L/H : H/L", "", "a `statetable` that oscillates"),
        ("- - : - : N", "", "the malformed `statetable` row `- - : - : N`"),
    ] {
        let body = format!(
            "statetable (\"A B C\", \"IQ\") {{ table : \"{table}\"; }}
             pin (M) {{ direction : internal; internal_node : IQ; input_map : \"{map}\"; }}
             pin (Y) {{ direction : output; state_function : \"A*M\"; }}"
        );
        check(&body, expected);
    }
    let two_nodes = "statetable (\"A\", \"P N\") { table : \"- : - - : N N\"; }";
    check(&(output("P") + two_nodes), "a `statetable` with 2 nodes");
}

#[test]
fn a_clock_gate_may_give_only_its_style() {
    let refusal = |style| {
        format!("no function, and pins or a style (`{style}`) that are not a plain clock gate's")
    };
    for (style, expected) in [
        ("latch_posedge_precontrol", "Y=(A&s0); (B|C) while !A"),
        ("latch_negedge_postcontrol", "Y=(A|!(s0|C)); B while A"),
        ("latch_posedge", &refusal("latch_posedge")),
        ("none_posedge_control", &refusal("none_posedge_control")),
    ] {
        let body = format!(
            "clock_gating_integrated_cell : {style};
             pin (A) {{ clock_gate_clock_pin : true; }} pin (B) {{ clock_gate_enable_pin : true; }}
             pin (C) {{ clock_gate_test_pin : true; }}
             pin (Y) {{ direction : output; clock_gate_out_pin : true; }}"
        );
        check(&body, expected);
    }
}

#[test]
fn two_definitions_must_do_the_same() {
    let first = file_with(&output("!(A B) C"));
    let reordered =
        |function| format!("library (l) {{ cell (X) {{ {} {INPUTS} }} }}", output(function));
    for (second, expected) in [
        (reordered("C (!B + !A)"), "Y=(!(A&B)&C)"),
        (reordered("!(A C) B"), "two definitions that differ (0.lib:2 and 1.lib:1)"),
    ] {
        let library = library(&[&first, &second, &first]).unwrap();
        assert_eq!(summary(library.cell("X").unwrap()), expected);
    }
}

#[test]
fn bad_syntax_is_named_by_file_and_line() {
    for (text, expected) in [
        ("", "0.lib:1: there is no `library` group"),
        ("\nmodule m;", "0.lib:2: expected `:` or `(` after `module`"),
        ("library (l) {\n cell (X) {", "0.lib:2: this `cell` is never closed"),
        ("library (l) {\n timing () { {\n }", "0.lib:2: this `timing` is never closed"),
        ("library (l) {\n\n a : \"b; }", "0.lib:3: this `\"` is never closed"),
        ("library (l) {\n /* }", "0.lib:2: this `/*` is never closed"),
        ("library (l { }", "0.lib:1: this `(` is never closed"),
        ("library (l) { }\n cell (X) { }", "0.lib:2: `cell` is in no library"),
        ("library (l) { cell () { } }", "0.lib:1: a cell has no name"),
        ("library (l) { include_file (a); }", "0.lib:1: `include_file` is not supported"),
        (&"library (l) {".repeat(100_000), "0.lib:1: groups are nested too deeply"),
    ] {
        assert_eq!(library(&[text]).err().unwrap().to_string(), expected);
    }
}

#[test]
fn no_cut_or_lost_byte_panics() {
    let text = file_with(
        "ff_bank (P, N, 2) { clocked_on : \"!(A B)'\"; next_state : \"Q[1:0]\"; } /* c */
         statetable (\"A\", \"M\") { table : \"L/H : - : H/L\"; } timing () { a : \"b\\\n\"; }
         bus (Q) { bus_type : down; direction : output; pin (Q[1:0]) { function : \"P[1] M\"; } }",
    );
    for at in 0..text.len() {
        assert!(library(&[&text[..at]]).is_err(), "{}", &text[..at]);
        _ = library(&[&[&text[..at], &text[at + 1..]].concat()]);
    }
}

#[test]
fn files_may_be_compressed_and_are_read_against_the_clock() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["plain.lib", "packed.lib.gz"].map(|name| folder.path().join(name));
    let mut packed = GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(file_with(&output("A")).as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    std::fs::write(&files[0], b"/* \xb5m */ library (l) { cell (TAP) { } }").unwrap();
    std::fs::write(&files[1], &packed).unwrap();

    let library = Library::read(&files, Deadline::NEVER).unwrap();
    assert_eq!(["TAP", "X"].map(|name| summary(library.cell(name).unwrap())), ["", "Y=A"]);
    assert!(Library::read(&files, Deadline::after(Duration::ZERO)).err().unwrap().is_time_out());

    std::fs::write(&files[1], &packed[..packed.len() / 2]).unwrap();
    let error = Library::read(&files, Deadline::NEVER).err().unwrap().to_string();
    assert!(error.contains("packed.lib.gz: "), "{error}");
}
