//! In a four-state simulator, whatever is not reset starts as X, and none of it may reach a pin.

use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;

use flitforge_sim::testing::run_in_icarus;

/// Port 0 sends the manual's example write to port 1, a read that is denied, and a load-reduce of `f16`
/// to a group whose one member is at port 1. That port maps its first page to the second, and is at
/// last drained and cut off. Data inputs are X while they are not valid.
const BENCH: &str = r#"
module bench;
    reg clk = 0, rst = 1, psel = 0, penable = 0, valid = 0, answering = 0, last;
    reg [27:0] paddr;
    reg [31:0] pwdata;
    reg [127:0] flit;
    reg rvalid = 0;
    reg [7:0] rid;
    reg [63:0] rdata;
    wire ready, pready, irq, arvalid;
    wire [7:0] arid;
    wire [43:0] araddr;
    wire [1:0] req_ready, rsp_ready, req_valid, rsp_valid;
    wire [255:0] req_data, rsp_data;
    sw_switch dut (
        .clk(clk), .rst(rst), .ready(ready), .irq(irq),
        .axi_arvalid(arvalid), .axi_arready(1'b1), .axi_araddr(araddr), .axi_arid(arid),
        .axi_rvalid(rvalid), .axi_rid(rid), .axi_rdata(rdata), .axi_rresp(rvalid ? 2'd0 : 2'bx),
        .axi_rlast(1'bx),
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
        if (^{ready, pready, req_ready, rsp_ready, req_valid, rsp_valid, irq, arvalid} === 1'bx)
            $display("X");
        {rvalid, rid, rdata} <= !arvalid ? {1'b0, 72'bx} : {1'b1, arid, arid[7] ? 64'h20001f : 64'h7001};
        if (arvalid) $display("walk %0h", araddr);
        if (req_valid[1]) $display("request %0h", req_data[255:128]);
        if (rsp_valid[0]) $display("response %0h", rsp_data[127:0]);
    end
    always @(posedge irq) if (!rst) $display("irq");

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
        write(28'h8000300, 32'h10003);
        write(28'h8100300, 32'h10005);
        write(28'h7f0800c, 32'h102);
        write(28'h7f08014, 32'h102);
        write(28'h7f0d020, 32'h3);
        write(28'h800a014, 32'h70000001);
        write(28'h7f00320, 32'h20);
        write(28'h8100404, 32'h1);
        write(28'h8100400, 32'h1);
        send(128'h800000e0180a22, 0);
        send(128'haa, 0);
        send(128'hbb, 1);
        repeat (40) @(posedge clk);
        send(128'h1, 1);

        write(28'h800c000, 32'h10000000);
        write(28'h7f03004, 32'h400);
        write(28'h8100200, 32'h101);
        write(28'h7f04000, 32'h2);
        send(128'h400120000015, 1);
        repeat (40) @(posedge clk);
        {answering, flit, last} <= {1'b1, 128'h80000000014, 1'b0};
        @(posedge clk) {flit, last} <= {128'h7c013c00, 1'b1};
        @(posedge clk) {answering, flit, last} <= {1'b0, 129'bx};
        repeat (40) @(posedge clk);

        write(28'h7f02004, 32'h100);
        write(28'h7f0100c, 32'h401);
        write(28'h8100408, 32'h10000002);
        write(28'h8100308, 32'h5);
        send(128'ha01, 1);
    end
    initial #1800 $finish(0);
endmodule
"#;

#[test]
fn packets_pass_under_icarus() {
    let config = Config::from_preset(
        "mini",
        &["ports=2", "tenants=4", "tlb_ways=2", "port_interface=stream"],
    )
    .unwrap();
    let mut design = generate(&config, Block::Switch, "sw_").unwrap();
    // A sentinel hides an X, which a netlist would not.
    let sentinel = design.files.iter_mut().find(|file| file.module() == "sw_sentinel").unwrap();
    sentinel.text = sentinel.text.replace("endmodule", r#"always @(posedge bench.clk) if ($time > 3 && mismatch !== 1'b0) $display("X in %m"); endmodule"#);
    let printed = run_in_icarus(&design, BENCH);
    let expected = [
        "walk 3000",
        "walk 7000",
        "request 100800000e0180a22",
        "request aa",
        "request bb",
        "irq",
        "response 30000000604",
        "request 10000400000180015",
        "response 120180614",
        "response 7fff3c00",
        "walk 3000",
        "walk 7000",
        "response 40000280604",
    ];
    assert_eq!(Vec::from_iter(printed.lines()), expected);
}
