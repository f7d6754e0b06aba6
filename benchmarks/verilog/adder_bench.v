// Feeds the 16-bit adder from standard input, and prints each carry and sum.
module bench;
  reg [15:0] a, b;
  wire [16:0] total;
  adder under_test (a, b, total);

  initial
    while ($fscanf(32'h8000_0000, "%d %d", a, b) == 2)
      #1 $display("%0d %0d", total[16], total[15:0]);
endmodule
