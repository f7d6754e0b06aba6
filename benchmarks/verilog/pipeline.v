// examples/cpu/cpu.hume at its default size, and with no checks.
module pipeline (
  input clk,
  input arrives,
  input [2:0] op,
  input [1:0] rd, ra, rb,
  input [3:0] imm,
  output [3:0] address,
  output stores,
  output [3:0] stored, result
);
  localparam NOP = 0, LI = 1, ADD = 2, SUB = 3, XOR = 4, LD = 5, ST = 6, BNZ = 7;

  reg [3:0] regs[0:3], mem[0:1];
  reg [3:0] pc = 0, ex_imm = 0, ex_a = 0, ex_b = 0, wb_a = 0, wb_b = 0, wb_value = 0;
  reg [2:0] ex_op = NOP, wb_op = NOP;
  reg [1:0] ex_rd = 0, wb_rd = 0;
  initial {regs[0], regs[1], regs[2], regs[3], mem[0], mem[1]} = 0;

  wire [3:0] computed = ex_op == LI ? ex_imm : ex_op == ADD ? ex_a + ex_b
    : ex_op == SUB ? ex_a - ex_b : ex_op == XOR ? ex_a ^ ex_b : 4'd0;
  wire wb_writes = wb_op != NOP && wb_op != ST && wb_op != BNZ;
  wire ex_writes = ex_op != NOP && ex_op != ST && ex_op != BNZ;
  wire [3:0] a = ex_writes && ex_rd == ra ? computed : wb_writes && wb_rd == ra ? result : regs[ra];
  wire [3:0] b = ex_writes && ex_rd == rb ? computed : wb_writes && wb_rd == rb ? result : regs[rb];
  wire branches = ex_op == BNZ && ex_a != 0;
  wire issues = arrives && !branches && !(ex_op == LD && (ex_rd == ra || ex_rd == rb));

  assign result = wb_op == LD ? mem[wb_a[0]] : wb_value;
  assign address = branches ? ex_imm : pc + {3'd0, issues};
  assign {stores, stored} = {wb_op == ST, wb_b};

  always @(posedge clk) begin
    pc <= address;
    {ex_op, ex_rd, ex_imm, ex_a, ex_b} <= {issues ? op : 3'd0, rd, imm, a, b};
    {wb_op, wb_rd, wb_a, wb_b, wb_value} <= {ex_op, ex_rd, ex_a, ex_b, computed};
    if (wb_writes) regs[wb_rd] <= result;
    if (stores) mem[wb_a[0]] <= wb_b;
  end
endmodule
