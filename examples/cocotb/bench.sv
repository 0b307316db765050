// cocotbext-axi wants a signal of its own for each pin of a stream, and the chip packs all its ports
// into vectors. This gives each port a scope, port[p], that holds its slices.
module bench;
    // As in chip.toml.
    localparam PORTS = 3;

    reg clk, rst;
    wire ready, irq;

    reg apb_psel, apb_penable, apb_pwrite;
    reg [27:0] apb_paddr;
    reg [31:0] apb_pwdata;
    reg [3:0] apb_pstrb;
    reg [2:0] apb_pprot;
    wire apb_pready, apb_pslverr;
    wire [31:0] apb_prdata;

    wire [128*PORTS-1:0] req_in_tdata;
    wire [PORTS-1:0] req_in_tvalid, req_in_tready, req_in_tlast, req_in_tuser;
    wire [128*PORTS-1:0] rsp_in_tdata;
    wire [PORTS-1:0] rsp_in_tvalid, rsp_in_tready, rsp_in_tlast, rsp_in_tuser;
    wire [128*PORTS-1:0] req_out_tdata;
    wire [PORTS-1:0] req_out_tvalid, req_out_tready, req_out_tlast, req_out_tuser;
    wire [128*PORTS-1:0] rsp_out_tdata;
    wire [PORTS-1:0] rsp_out_tvalid, rsp_out_tready, rsp_out_tlast, rsp_out_tuser;

    sw_switch chip (.*);

    for (genvar p = 0; p < PORTS; p++) begin : port
        bench_source req_in (
            req_in_tdata[128*p +: 128], req_in_tvalid[p], req_in_tready[p], req_in_tlast[p], req_in_tuser[p]
        );
        bench_source rsp_in (
            rsp_in_tdata[128*p +: 128], rsp_in_tvalid[p], rsp_in_tready[p], rsp_in_tlast[p], rsp_in_tuser[p]
        );
        bench_sink req_out (
            req_out_tdata[128*p +: 128], req_out_tvalid[p], req_out_tready[p], req_out_tlast[p], req_out_tuser[p]
        );
        bench_sink rsp_out (
            rsp_out_tdata[128*p +: 128], rsp_out_tvalid[p], rsp_out_tready[p], rsp_out_tlast[p], rsp_out_tuser[p]
        );
    end
endmodule

// These two only name the pins. Python drives their outputs.
module bench_source (output reg [127:0] tdata, output reg tvalid, input tready, output reg tlast, tuser);
endmodule

module bench_sink (input [127:0] tdata, input tvalid, output reg tready, input tlast, tuser);
endmodule
