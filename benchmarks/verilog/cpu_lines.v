// benchmarks/hume/cpu_lines.hume. It reads operations by number, where humec reads their names.
module top;
  reg clk = 0;
  reg [2:0] op;
  reg [1:0] rd, ra, rb;
  reg [3:0] imm;
  wire [3:0] address, stored, result;
  wire stores;
  pipeline cpu (clk, 1'b1, op, rd, ra, rb, imm, address, stores, stored, result);

  initial
    while ($fscanf(32'h8000_0000, "%d %d %d %d %d", op, rd, ra, rb, imm) == 5) begin
      #1 $display("%0d %0d", address, result);
      clk = 1;
      #1 clk = 0;
    end
endmodule
