// benchmarks/hume/uart_loop.hume.
module top (input clk);
  reg [15:0] x = 1, n = 0;
  reg [31:0] sum = 0;
  reg sending = 0, reading = 0;
  reg [9:0] frame = 0;
  reg [7:0] tx_ticks = 0, rx_ticks = 0, samples = 0, data = 0;
  wire line = !sending || frame[0];

  always @(posedge clk) begin
    if (!sending) begin
      {sending, frame, tx_ticks} <= {1'b1, 1'b1, x[15:8], 1'b0, 8'd4};
      x <= x * 25173 + 13849;
    end else if (tx_ticks != 1) tx_ticks <= tx_ticks - 1;
    else if (frame == 1) sending <= 0;
    else {frame, tx_ticks} <= {frame >> 1, 8'd4};

    if (!reading) begin
      if (!line) {reading, data, samples, rx_ticks} <= {1'b1, 8'd0, 8'd0, 8'd6};
    end else if (rx_ticks != 1) rx_ticks <= rx_ticks - 1;
    else if (samples != 8) {data, samples, rx_ticks} <= {line, data[7:1], samples + 8'd1, 8'd4};
    else begin
      reading <= 0;
      if (line) begin
        if (n == 0) $display("%0d", sum);
        n <= n + 1;
        sum <= sum * 3 + {24'd0, data};
      end
    end
  end
endmodule
