// The contract of an AXI4-Stream's sender: an offered flit stays until it is taken.
module stream_contract (
    input wire clk,
    input wire rst,
    input wire tvalid,
    input wire tready,
    input wire [127:0] tdata,
    input wire tlast,
    input wire tuser
);
    reg stalled = 0;
    reg [129:0] offered;
    always @(posedge clk) begin
        stalled <= !rst && tvalid && !tready;
        offered <= {tuser, tlast, tdata};
    end

    always @* if (stalled) begin
        handshake: assert (tvalid && {tuser, tlast, tdata} == offered);
        taken_after_stall: cover (tready);
    end
endmodule
