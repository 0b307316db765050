//! Verilog names that clash neither with each other nor with the language.

use std::collections::HashSet;
use std::sync::LazyLock;

/// Those of SystemVerilog, since many tools read a `.v` file as that.
const KEYWORDS: &str = "\
    accept_on alias always always_comb always_ff always_latch and assert assign assume \
    automatic before begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell \
    chandle checker class clocking cmos config const constraint context continue cover covergroup \
    coverpoint cross deassign default defparam design disable dist do edge else end endcase \
    endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface \
    endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable \
    endtask enum event eventually expect export extends extern final first_match for force foreach \
    forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone ignore_bins \
    illegal_bins implements implies import incdir include initial inout input inside instance int \
    integer interconnect interface intersect join join_any join_none large let liblist library \
    local localparam logic longint macromodule mailbox matches medium modport module nand negedge nettype \
    new nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed parameter \
    pmos posedge primitive priority process program property protected pull0 pull1 pulldown pullup \
    pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence rcmos real \
    realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 \
    s_always s_eventually s_nexttime s_until s_until_with scalared semaphore sequence shortint shortreal \
    showcancelled signed small soft solve specify specparam static string strong strong0 strong1 \
    struct super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout \
    time timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef \
    union unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait \
    wait_order wand weak weak0 weak1 while wildcard wire with within wor wreal xnor xor";

/// No signal may have these either: our own two, and the C++ words that Verilator's lint objects to.
const NOT_FOR_SIGNALS: &str = "\
    clk rst abort asm auto catch char complex delete deque double explicit false far float friend goto huge \
    inline interrupt iterator list long map mutable namespace near operator override private public \
    queue reference register sensitive set short sizeof stack std switch template throw true try \
    typename using vector volatile";

pub(super) fn is_keyword(name: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| KEYWORDS.split_whitespace().collect());
    WORDS.contains(name)
}

/// Whether a signal cannot have this name.
pub(crate) fn is_reserved(name: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| NOT_FOR_SIGNALS.split_whitespace().collect());
    is_keyword(name)
        || WORDS.contains(name)
        || name.contains(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
}

/// The names that are taken in one scope.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    /// `wanted`, with a number after it if it is taken or reserved.
    pub fn unique(&mut self, wanted: &str) -> String {
        self.avoiding(is_reserved, wanted)
    }

    pub fn avoiding(&mut self, is_reserved: fn(&str) -> bool, wanted: &str) -> String {
        let wanted = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let mut name = wanted.clone();
        let mut number = 0;
        while is_reserved(&name) || !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }
}
