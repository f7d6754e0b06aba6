// benchmarks/hume/cpu_loop.hume.
module top (input clk);
  reg [12:0] instr = 0;
  reg arrives = 0;
  reg [19:0] n = 0;
  reg [31:0] sum = 0;
  wire [3:0] address, stored, result;
  wire stores;
  pipeline cpu (
    clk, arrives, instr[12:10], instr[9:8], instr[7:6], instr[5:4], instr[3:0],
    address, stores, stored, result
  );

  always @(posedge clk) begin
    arrives <= 1;
    case (address)
      0: instr <= 13'b001_10_00_00_0001;
      1: instr <= 13'b001_01_00_00_0101;
      2: instr <= 13'b010_11_11_01_0000;
      3: instr <= 13'b110_00_01_11_0000;
      4: instr <= 13'b101_00_11_00_0000;
      5: instr <= 13'b100_11_11_00_0000;
      6: instr <= 13'b010_11_11_10_0000;
      7: instr <= 13'b011_01_01_10_0000;
      8: instr <= 13'b111_00_01_00_0010;
      9: instr <= 13'b111_00_10_00_0001;
      default: instr <= 0;
    endcase
    if (stores) begin
      if (n == 0) $display("%0d", sum);
      n <= n + 1;
      sum <= sum * 3 + {28'd0, stored};
    end
  end
endmodule
