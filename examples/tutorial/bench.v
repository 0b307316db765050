// Plays two endpoints, whose IDs and member numbers are those of their ports, and prints each flit
// that the chip gives out. With +sum it asks for a load-reduce, and else it sends one write.
module bench;
    // From docs/registers.md.
    localparam [27:0] ALL_PORTS = 28'h7f << 20, FIRST_PORT = 28'h80 << 20;
    localparam [27:0] NEIGHBOUR = 'h200, ROUTE = 'h1000, PORT_LIST = 'h2000, MEMBER = 'h3000, GROUP = 'h4000;
    localparam [31:0] VALID = 1 << 8, ONE_ENTRY = 1 << 10;
    // From docs/protocol.md.
    localparam [2:0] WRITE = 2, RESPONSE = 4, LOAD_REDUCE = 5;
    localparam [127:0] TYPE_U32 = 128'd5 << 43, STAMPED = 128'd1 << 43;

    reg clk = 0, rst = 1;
    always #1 clk = !clk;

    reg psel = 0, penable = 0;
    reg [27:0] paddr = 0;
    reg [31:0] pwdata = 0;
    wire ready, pready;
    // Four streams each way: the requests of ports 0 and 1, and then their responses.
    localparam REQ = 0, RSP = 2;
    reg [3:0] in_valid = 0, in_last = 0;
    reg [511:0] in_data = 0;
    wire [3:0] in_ready, out_valid, out_last;
    wire [511:0] out_data;

    sw_switch chip (
        .clk(clk), .rst(rst), .ready(ready),
        .apb_psel(psel), .apb_penable(penable), .apb_pwrite(1'b1), .apb_paddr(paddr),
        .apb_pwdata(pwdata), .apb_pstrb(4'hf), .apb_pprot(3'b0), .apb_pready(pready),
        .req_in_tvalid(in_valid[1:0]), .req_in_tready(in_ready[1:0]), .req_in_tdata(in_data[255:0]),
        .req_in_tlast(in_last[1:0]), .req_in_tuser(2'b0),
        .rsp_in_tvalid(in_valid[3:2]), .rsp_in_tready(in_ready[3:2]), .rsp_in_tdata(in_data[511:256]),
        .rsp_in_tlast(in_last[3:2]), .rsp_in_tuser(2'b0),
        .req_out_tvalid(out_valid[1:0]), .req_out_tready(2'b11), .req_out_tdata(out_data[255:0]),
        .req_out_tlast(out_last[1:0]),
        .rsp_out_tvalid(out_valid[3:2]), .rsp_out_tready(2'b11), .rsp_out_tdata(out_data[511:256]),
        .rsp_out_tlast(out_last[3:2])
    );

    task write_register(input [27:0] address, input [31:0] value);
        begin
            {psel, paddr, pwdata} <= {1'b1, address, value};
            @(posedge clk) penable <= 1;
            @(posedge clk) while (!pready) @(posedge clk);
            {psel, penable} <= 0;
        end
    endtask

    task send(input integer stream, input [127:0] flit, input last);
        begin
            {in_valid[stream], in_data[128*stream+:128], in_last[stream]} <= {1'b1, flit, last};
            @(posedge clk) while (!in_ready[stream]) @(posedge clk);
            in_valid[stream] <= 0;
        end
    endtask

    // Waits for the end of a packet, and keeps its last flit.
    reg [127:0] received;
    task receive(input integer stream);
        begin
            @(posedge clk) while (!(out_valid[stream] && out_last[stream])) @(posedge clk);
            received = out_data[128*stream+:128];
        end
    endtask

    function [127:0] header(input [2:0] kind, input [4:0] length, input [9:0] destination, source, tag);
        header = {tag, source, destination, length, 1'b0, kind};
    endfunction

    integer port;
    initial begin
        @(posedge clk) rst <= 0;
        @(posedge clk) while (!ready) @(posedge clk);
        for (port = 0; port < 2; port = port + 1) begin
            write_register(ALL_PORTS + PORT_LIST + 4 * port, VALID | port);
            write_register(ALL_PORTS + ROUTE + 4 * port, ONE_ENTRY | port);
            write_register(ALL_PORTS + MEMBER + 4 * port, ONE_ENTRY | port);
            write_register(FIRST_PORT + (port << 20) + NEIGHBOUR, VALID | port);
        end
        write_register(ALL_PORTS + GROUP, 2'b11);

        if ($test$plusargs("sum")) begin
            send(REQ + 0, header(LOAD_REDUCE, 1, 0, 0, 7) | TYPE_U32, 1);
            // Both members get the same copy. An answer repeats its stamp and its tag.
            receive(REQ + 1);
            for (port = 0; port < 2; port = port + 1) begin
                send(RSP + port, header(RESPONSE, 1, 0, port, received[38:29]) | STAMPED | received[18:9] << 47, 0);
                send(RSP + port, {32'd4, 32'd3, 32'd2, 32'd1} << 4 * port, 1);
            end
        end else begin
            send(REQ + 0, header(WRITE, 1, 1, 0, 7), 0);
            send(REQ + 0, 128'hc0ffee, 1);
            receive(REQ + 1);
            send(RSP + 1, header(RESPONSE, 0, 0, 1, 7), 1);
        end
        receive(RSP + 0);
        #1 $finish(0);
    end

    integer stream;
    always @(posedge clk)
        for (stream = 0; stream < 4; stream = stream + 1)
            if (out_valid[stream] === 1)
                $display("port %0d %s_out %h", stream % 2, stream < RSP ? "req" : "rsp", out_data[128*stream+:128]);

    initial begin
        #10000 $display("no response came");
        $finish(0);
    end
endmodule
