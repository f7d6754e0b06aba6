// benchmarks/hume/table.hume.
module top (input clk);
  reg [31:0] cells[0:15];
  reg [31:0] x = 0;
  reg [19:0] n = 0;
  wire [31:0] sum = cells[x[31:28]] + x;
  integer k;
  initial for (k = 0; k < 16; k = k + 1) cells[k] = 0;

  always @(posedge clk) begin
    if (n == 0) $display("%0d", sum);
    cells[x[31:28]] <= sum;
    x <= x * 1664525 + 1013904223;
    n <= n + 1;
  end
endmodule
