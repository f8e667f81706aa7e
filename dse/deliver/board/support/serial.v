// The top level of a board: the AXI-Stream wrapper behind a serial port, with 8 data bits and 1 stop bit.
//
// The host sends a request's bytes, and gets the response's. The byte READY follows, once the buffers are
// cleared. A break, which holds the line low for two frames, resets everything, and READY follows that too.
`timescale 1ns / 1ps
module PREFIX_serial (
    input wire clock,
    input wire rx,
    output wire tx
);
    localparam BIT_CYCLES = 0, REQUEST_BYTES = 0;
    localparam [7:0] READY = 8'h5a;

    wire reset, is_heard, is_free, says;
    wire [7:0] heard, said;
    PREFIX_uart #(BIT_CYCLES) uart (clock, rx, tx, reset, is_heard, heard, is_free, says, said);

    reg [31:0] s_data;
    reg [3:0] s_keep;
    reg s_last, s_valid;
    wire [31:0] m_data;
    wire [3:0] m_keep;
    wire s_ready, m_last, m_valid, m_ready;
    PREFIX wrapper (
        .aclk(clock), .aresetn(!reset),
        .s_axis_tdata(s_data), .s_axis_tkeep(s_keep), .s_axis_tlast(s_last),
        .s_axis_tvalid(s_valid), .s_axis_tready(s_ready),
        .m_axis_tdata(m_data), .m_axis_tkeep(m_keep), .m_axis_tlast(m_last),
        .m_axis_tvalid(m_valid), .m_axis_tready(m_ready)
    );

    reg [$clog2(REQUEST_BYTES + 4)-1:0] position;
    wire is_last = position == REQUEST_BYTES - 1;
    always @(posedge clock) begin
        if (s_valid && s_ready) {s_valid, s_keep, s_data} <= 0;
        if (is_heard && !s_valid) begin
            s_data <= s_data | {24'd0, heard} << 8 * position[1:0];
            s_keep <= {s_keep[2:0], 1'b1};
            {s_valid, s_last} <= {is_last || position[1:0] == 3, is_last};
            position <= is_last ? 0 : position + 1'b1;
        end
        if (reset) {position, s_valid, s_keep, s_data} <= 0;
    end

    reg [1:0] lane;
    reg owes_ready;
    assign m_ready = is_free && m_keep >> lane == 1;
    assign says = m_valid || (owes_ready && s_ready);
    assign said = m_valid ? m_data[8*lane +: 8] : READY;
    always @(posedge clock) begin
        if (is_free && says) owes_ready <= m_valid && m_ready && m_last;
        if (is_free && m_valid) lane <= m_ready ? 2'd0 : lane + 1'b1;
        if (reset) {lane, owes_ready} <= {2'd0, 1'b1};
    end
endmodule
