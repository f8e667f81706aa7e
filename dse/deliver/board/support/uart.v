// A serial port with 8 data bits and 1 stop bit. A break, which holds the line low for two frames, gives `reset`.
`timescale 1ns / 1ps
module PREFIX_uart #(
    parameter BIT_CYCLES = 2
) (
    input wire clock,
    input wire rx,
    output wire tx,
    output reg reset = 1,
    output wire is_heard,  // For one cycle.
    output reg [7:0] heard,
    output wire is_free,
    input wire says,  // Counts only while is_free.
    input wire [7:0] said
);
    localparam BREAK_CYCLES = 20 * BIT_CYCLES;

    reg [1:0] synchronizer = 2'b11;
    wire line = synchronizer[1];
    reg [$clog2(BREAK_CYCLES + 1)-1:0] low_cycles = BREAK_CYCLES;  // So that it starts with a reset.
    always @(posedge clock) begin
        synchronizer <= {synchronizer[0], rx};
        low_cycles <= line ? 0 : low_cycles + (low_cycles != BREAK_CYCLES);
        reset <= low_cycles == BREAK_CYCLES;
    end

    // Each bit is sampled in its middle. A frame without its start bit or its stop bit is dropped.
    reg [$clog2(BIT_CYCLES)-1:0] rx_wait;
    reg [3:0] rx_bits_left;
    assign is_heard = rx_bits_left == 1 && rx_wait == 0 && line;
    always @(posedge clock) begin
        if (rx_bits_left == 0) begin
            heard <= 0;
            rx_wait <= BIT_CYCLES / 2 - 1;
            if (!line) rx_bits_left <= 10;
        end else if (rx_wait != 0) begin
            rx_wait <= rx_wait - 1'b1;
        end else begin
            rx_wait <= BIT_CYCLES - 1;
            heard <= {line, heard[7:1]};
            rx_bits_left <= rx_bits_left == 10 && line ? 4'd0 : rx_bits_left - 1'b1;
        end
        if (reset) rx_bits_left <= 0;
    end

    reg [$clog2(BIT_CYCLES)-1:0] tx_wait;
    reg [3:0] tx_bits_left;
    reg [8:0] frame = 9'h1ff;
    assign is_free = tx_bits_left == 0;
    assign tx = frame[0];
    always @(posedge clock) begin
        if (is_free) begin
            tx_wait <= BIT_CYCLES - 1;
            if (says) {tx_bits_left, frame} <= {4'd10, said, 1'b0};
        end else if (tx_wait != 0) begin
            tx_wait <= tx_wait - 1'b1;
        end else begin
            tx_wait <= BIT_CYCLES - 1;
            {tx_bits_left, frame} <= {tx_bits_left - 1'b1, 1'b1, frame[8:1]};
        end
        if (reset) {tx_bits_left, frame} <= {4'd0, 9'h1ff};
    end
endmodule
