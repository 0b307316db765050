//! A Verilog bench that puts a design into any state, and reports where each move leads from it.
//!
//! A request is a line with the design's number, 1 for power-up or else 0, the inputs and the
//! state. Each answer is a line with [`MARK`], the state and the outputs.

use crate::pair::Pair;
use crate::tree::RESET;
use crate::verilog::{Storage, Variable, Verilog};

/// Tells answers from what the designs print.
pub const MARK: &str = "answer ";

pub fn prefix(design: usize) -> String {
    format!("design{design}_")
}

/// `moves` are the sets of input bits that change together.
pub fn bench(pair: &Pair, designs: &[Verilog], moves: &[u32]) -> String {
    let (mut text, mut instances, mut calls) = (String::new(), String::new(), String::new());
    for (number, design) in designs.iter().enumerate() {
        let prefix = prefix(number);
        text += &design.text;
        text += &harness(pair, &prefix, &design.state, moves);
        instances += &format!("{prefix}harness {prefix}();\n");
        calls += &format!(
            "{number}: if (is_power_up) {prefix}.power_up(inputs, state);
             else {prefix}.try_moves(inputs, state);\n"
        );
    }
    format!(
        "{text}
        module bench;
          {instances}
          integer number, is_power_up;
          reg [31:0] inputs, state;
          initial begin
            #2;
            while ($fscanf(32'h8000_0000, \"%d %d %d %b\", number, is_power_up, inputs, state) == 4)
              case (number)
                {calls}
                default: $fflush;
              endcase
            $finish;
          end
        endmodule\n"
    )
}

fn harness(pair: &Pair, prefix: &str, state: &[Variable], moves: &[u32]) -> String {
    let signal = |&id: &usize| &pair.gold.signals[id];
    let (mut declarations, mut pins) = (String::new(), Vec::new());
    for (kind, ports) in [("reg", &pair.inputs), ("wire", &pair.outputs())] {
        for port in ports.iter().map(signal) {
            declarations += &format!("{kind} [{}:0] {};\n", port.width - 1, port.name);
            pins.push(format!(".{0}({0})", port.name));
        }
    }
    let (pins, inputs) = (pins.join(", "), format!("{{{}}}", pair.names(&pair.inputs)));
    let paths: String = state.iter().map(|variable| format!(", unit.{}", variable.path)).collect();
    let top_bit: usize = state.iter().map(|variable| variable.initial.len()).sum();
    let deposit_all = deposit(state, |_| true);
    let deposit_clocked = deposit(state, |storage| storage == Storage::Clocked);
    let answer = format!("$display(\"{MARK}%b %b\", state, {{{}}});", pair.names(&pair.outputs()));
    let (reset, idle) = (pair.mask(RESET), u32::from(pair.gold.reset_is_low) * pair.mask(RESET));

    // Inputs that leave X let open latches take their data, but they also clock flip-flops. Those
    // are set again, twice for a divided clock. The reset comes last, to have an edge.
    let power_up = format!(
        "{inputs} = 'x; #2; {deposit_all} #2;
        {inputs} = inputs & ~{reset} | {idle}; #2;
        repeat (2) begin {deposit_clocked} #2; end
        {inputs} = inputs; #2; {answer}"
    );
    let try_move = |bits: &u32| {
        format!(
            "{inputs} = inputs; #2;
            if (state !== wanted) restore(wanted);
            {inputs} = inputs ^ {bits}; #2; {answer}\n"
        )
    };
    let try_moves: String = moves.iter().map(try_move).collect();
    let arguments = format!("input [31:0] inputs, input [{top_bit}:0] wanted");
    format!(
        "module {prefix}harness;
          {declarations}
          {prefix}top unit({pins});
          wire [{top_bit}:0] state = {{1'b0{paths}}};
          task restore(input [{top_bit}:0] wanted);
            integer tries;
            for (tries = 0; state !== wanted; tries = tries + 1) begin
              if (tries == 8) $fatal(1, \"cannot restore %b\", wanted);
              {deposit_all} #2;
            end
          endtask
          task power_up({arguments}); begin {power_up} end endtask
          task try_moves({arguments}); begin {try_moves} end endtask
        endmodule\n"
    )
}

fn deposit(state: &[Variable], chosen: impl Fn(Storage) -> bool) -> String {
    let (mut text, mut low) = (String::new(), 0);
    for Variable { path, initial, storage } in state.iter().rev() {
        if chosen(*storage) {
            text += &format!("unit.{path} = wanted[{low} +: {}]; ", initial.len());
        }
        low += initial.len();
    }
    text
}
