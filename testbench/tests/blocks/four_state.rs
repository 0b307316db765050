//! In a four-state simulator, whatever is not reset starts as X, and none of it may reach a pin.

use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;

use crate::support::run_in_icarus;

/// Port 0 sends the manual's example write to port 1, a read that has no route, and a load-reduce of
/// `f16` to a group whose one member is at port 1. Data inputs are X while they are not valid.
const BENCH: &str = r#"
module bench;
    reg clk = 0, rst = 1, psel = 0, penable = 0, valid = 0, answering = 0, last;
    reg [27:0] paddr;
    reg [31:0] pwdata;
    reg [127:0] flit;
    wire ready, pready;
    wire [1:0] req_ready, rsp_ready, req_valid, rsp_valid;
    wire [255:0] req_data, rsp_data;
    sw_switch dut (
        .clk(clk), .rst(rst), .ready(ready),
        .apb_psel(psel), .apb_penable(penable), .apb_pwrite(1'b1), .apb_paddr(paddr),
        .apb_pwdata(pwdata), .apb_pstrb(4'hf), .apb_pprot(3'd0), .apb_pready(pready),
        .req_in_tvalid({1'b0, valid}), .req_in_tready(req_ready), .req_in_tdata({128'bx, flit}),
        .req_in_tlast({1'bx, last}), .req_in_tuser(2'bx0),
        .rsp_in_tvalid({answering, 1'b0}), .rsp_in_tready(rsp_ready), .rsp_in_tdata({flit, 128'bx}),
        .rsp_in_tlast({last, 1'bx}), .rsp_in_tuser(2'b0x),
        .req_out_tvalid(req_valid), .req_out_tready(2'b11), .req_out_tdata(req_data),
        .rsp_out_tvalid(rsp_valid), .rsp_out_tready(2'b11), .rsp_out_tdata(rsp_data)
    );

    always #1 clk = !clk;
    always @(posedge clk) if (!rst) begin
        if (^{ready, pready, req_ready, rsp_ready, req_valid, rsp_valid} === 1'bx) $display("X");
        if (req_valid[1]) $display("request %0h", req_data[255:128]);
        if (rsp_valid[0]) $display("response %0h", rsp_data[127:0]);
    end

    task write(input [27:0] address, input [31:0] data); begin
        {psel, penable, paddr, pwdata} <= {2'b10, address, data};
        @(posedge clk) penable <= 1;
        @(posedge clk) while (!pready) @(posedge clk);
        psel <= 0;
    end endtask

    task send(input [127:0] data, input is_last); begin
        {valid, flit, last} <= {1'b1, data, is_last};
        @(posedge clk) while (!req_ready[0]) @(posedge clk);
        {valid, flit, last} <= {1'b0, 129'bx};
    end endtask

    initial begin
        @(posedge clk) rst <= 0;
        write(28'h7f02000, 32'h101);
        write(28'h7f01014, 32'h400);
        send(128'h800000e0180a22, 0);
        send(128'haa, 0);
        send(128'hbb, 1);
        repeat (30) @(posedge clk);
        send(128'h1, 1);

        write(28'h7f03004, 32'h400);
        write(28'h8100200, 32'h101);
        write(28'h7f04000, 32'h2);
        send(128'h400120000015, 1);
        repeat (40) @(posedge clk);
        {answering, flit, last} <= {1'b1, 128'h80000000014, 1'b0};
        @(posedge clk) {flit, last} <= {128'h7c013c00, 1'b1};
        @(posedge clk) {answering, flit, last} <= {1'b0, 129'bx};
    end
    initial #1500 $finish(0);
endmodule
"#;

#[test]
fn packets_pass_under_icarus() {
    let config = Config::from_preset("mini", &["ports=2"]).unwrap();
    let printed = run_in_icarus(&generate(&config, Block::Switch, "sw_").unwrap(), BENCH);
    let expected = [
        "request 800000e0180a22",
        "request aa",
        "request bb",
        "response 8000000004",
        "request 400000000015",
        "response 120000014",
        "response 7fff3c00",
    ];
    assert_eq!(Vec::from_iter(printed.lines()), expected);
}
