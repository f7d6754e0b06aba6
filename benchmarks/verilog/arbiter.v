// examples/arbiter.hume, with one clock tick for each cycle, and its two invariants.
// It answers every request at once, so there is no deadlock to assert.
module top (
  input clk,
  input arrives,
  input [`N-1:0] requests,
  output [`N-1:0] grants
);
  reg [`N-1:0] mask = 0;
  wire [`N-1:0] first = (requests & mask) != 0 ? requests & mask : requests;
  assign grants = first & (~first + 1'b1);

  always @(posedge clk)
    if (arrives && requests != 0) mask <= ~(grants | (grants - 1'b1));

  always @* begin
    one_winner: assert (!arrives || requests == 0 || grants != 0 && (grants & (grants - 1'b1)) == 0);
    only_if_asked: assert (!arrives || (grants & requests) == grants);
  end
endmodule
