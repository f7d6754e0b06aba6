// examples/fifo.hume, with one clock tick for each cycle, and its safety checks but `in_order`.
module top (
  input clk,
  input arrives, takes,
  input [`WIDTH-1:0] offered,
  output gives,
  output [`WIDTH-1:0] oldest
);
  reg [`WIDTH-1:0] slots [1:`DEPTH];
  reg [7:0] rd = 1, wr = 1, held = 0;
  reg [`WIDTH-1:0] waiting_item;
  reg item_waits = 0, request = 1, outlet_blocked = 0, output_full = 0;

  wire has_item = item_waits || arrives;
  wire [`WIDTH-1:0] item = item_waits ? waiting_item : offered;

  wire pops = request && held > 0;
  wire pushes = has_item && (pops || held < `DEPTH);
  assign gives = pops;
  assign oldest = slots[rd];

  wire outlet_has = pops || outlet_blocked;
  wire outlet_writes = outlet_has && !output_full;

  always @(posedge clk) begin
    if (pushes) begin
      slots[wr] <= item;
      wr <= wr == `DEPTH ? 8'd1 : wr + 8'd1;
    end
    if (pops) rd <= rd == `DEPTH ? 8'd1 : rd + 8'd1;
    held <= held + pushes - pops;
    waiting_item <= item;
    item_waits <= has_item && !pushes;
    request <= request && !pops || outlet_writes;
    outlet_blocked <= outlet_has && !outlet_writes;
    output_full <= (output_full || outlet_writes) && !takes;
  end

  reg [7:0] logged = 1, due = 1, owed = 0;
  reg was_asked = 0;

  always @(posedge clk) begin
    if (pushes) logged <= logged == `DEPTH ? 8'd1 : logged + 8'd1;
    if (pops) due <= due == `DEPTH ? 8'd1 : due + 8'd1;
    owed <= owed + pushes - pops;
    was_asked <= request && !pops || outlet_writes;
  end

  always @* begin
    deadlock: assert (!has_item || pushes || pops || outlet_writes || output_full);
    runtime: assert (
      (!pops || 1 <= rd && rd <= `DEPTH && 1 <= due && due <= `DEPTH)
      && (!pushes || 1 <= wr && wr <= `DEPTH && 1 <= logged && logged <= `DEPTH)
      && (pushes == pops || (pushes ? owed < 255 : owed > 0)));
    no_overflow: assert (owed <= `DEPTH);
    no_duplicate: assert (!pops || owed > 0);
    no_loss: assert (!(owed > 0 && was_asked) || pops);
  end
endmodule
