// examples/fifo.hume, with one clock tick for each cycle, and its three safety checks.
module top (
  input clk,
  input arrives, asks,
  input [`WIDTH-1:0] offered,
  output gives,
  output [`WIDTH-1:0] oldest
);
  reg [`WIDTH-1:0] slots [1:`DEPTH];
  reg [7:0] rd = 1, wr = 1, held = 0;
  reg [`WIDTH-1:0] waiting_item;
  reg item_waits = 0, request = 0, reader_blocked = 0;

  wire has_item = item_waits || arrives;
  wire [`WIDTH-1:0] item = item_waits ? waiting_item : offered;

  wire pops = request && held > 0;
  wire pushes = has_item && (pops || held < `DEPTH);
  wire [7:0] next_held = held + pushes - pops;
  assign gives = pops;
  assign oldest = slots[rd];

  wire request_stays = request && !pops;
  wire reader_asks = reader_blocked || asks;
  wire reader_acts = !reader_blocked || !request_stays;

  always @(posedge clk) begin
    if (pushes) begin
      slots[wr] <= item;
      wr <= wr == `DEPTH ? 8'd1 : wr + 8'd1;
    end
    if (pops) rd <= rd == `DEPTH ? 8'd1 : rd + 8'd1;
    held <= next_held;
    waiting_item <= item;
    item_waits <= has_item && !pushes;
    request <= request_stays || reader_asks;
    reader_blocked <= request_stays && reader_asks;
  end

  always @* begin
    deadlock: assert (!has_item || pushes || pops || reader_acts);
    runtime: assert ((!pops || 1 <= rd && rd <= `DEPTH) && (!pushes || 1 <= wr && wr <= `DEPTH));
    no_overflow: assert (!(pushes || pops) || next_held <= `DEPTH);
  end
endmodule
