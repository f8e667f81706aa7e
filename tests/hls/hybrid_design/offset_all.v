`timescale 1ns / 1ps
module offset_adder #(parameter WIDTH = 1) (a, b, sum);
    input [WIDTH - 1:0] a, b;
    output [WIDTH - 1:0] sum;
    assign sum = a + b;
endmodule

// It works only while ap_start is held.
module offset_all (ap_clk, ap_rst, ap_ce, ap_start, ap_continue, ap_idle, ap_done, ap_ready, ap_return,
                   r_address0, r_ce0, r_we0, r_d0, a_address0, a_ce0, a_q0, bias);
    input ap_clk, ap_rst, ap_ce, ap_start, ap_continue;
    output ap_idle, ap_done, ap_ready, r_ce0, r_we0, a_ce0;
    output [2:0] r_address0, a_address0;
    output [15:0] r_d0;
    input [15:0] a_q0, bias;
    output reg [7:0] ap_return;

    reg [2:0] step;
    offset_adder #(16) adder (a_q0, bias, r_d0);
    assign a_address0 = step, a_ce0 = ap_start && step < 6;
    assign r_address0 = step - 3'd1, r_ce0 = step != 0 && step != 7, r_we0 = 1'b1;
    assign ap_idle = !ap_start, ap_done = step == 7, ap_ready = ap_done;
    always @(posedge ap_clk) begin
        step <= ap_rst || !ap_start ? 3'd0 : step + 3'd1;
        ap_return <= step == 0 ? 8'd0 : ap_return + {7'd0, r_d0[15] && r_ce0};
    end
endmodule
