// Resets in the first cycle, and again whenever `again` is high. Only from `started` on does a
// design's state mean anything.
module power_up (
    input wire clk,
    input wire again,
    output wire rst,
    output reg started
);
    initial started = 0;
    always @(posedge clk) started <= 1;
    assign rst = !started || again;
endmodule
