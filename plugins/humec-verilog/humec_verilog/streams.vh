  // Reading and writing stream text. `source` is the file being read, and `sink` the one written.
  localparam STDIN = 32'h8000_0000, STDOUT = 32'h8000_0001, STDERR = 32'h8000_0002;
  localparam END = -1, NONE = -2, BAD = 32'shFFFD;
  integer source, sink, code, length, i;
  integer file [0:SOURCES-1], ahead [0:SOURCES-1], previous [0:SOURCES-1], line [0:SOURCES-1];
  reg [8*LONGEST-1:0] token, stream;
  reg [511:0] scalar;
  reg together, first;

  task quit(input integer status);
    begin
      $fflush;
`ifdef __ICARUS__
      $finish_and_return(status);
`else
      $finish(0);
`endif
      forever #1;
    end
  endtask

  task refuse;
    begin
      $fflush;
      $fdisplay(STDERR, "error: line %0d: bad input for stream `%0s`", line[source], stream);
      quit(2);
    end
  endtask

  task decode;
    integer more, next;
    begin
      code = previous[source] == END ? END : $fgetc(file[source]);
      more = code >= 32'shF0 ? 3 : code >= 32'shE0 ? 2 : code >= 32'shC2 ? 1 : 0;
      if (more) code = code & (32'sh3F >> more);
      else if (code >= 32'sh80) code = BAD;
      repeat (more) begin
        next = $fgetc(file[source]);
        code = next >> 6 == 2 && code != BAD ? code << 6 | next & 32'sh3F : BAD;
      end
    end
  endtask

  // The next character, in `code`, with any line end as one newline.
  task get;
    if (ahead[source] != NONE) begin
      code = ahead[source];
      ahead[source] = NONE;
    end else begin
      decode;
      if (previous[source] == NONE && code == 32'shFEFF ||
          previous[source] == 13 && code == 10)
        decode;
      if (previous[source] == 10 || previous[source] == 13) line[source] = line[source] + 1;
      previous[source] = code;
      if (code == 13) code = 10;
    end
  endtask

  function separates(input integer c);
    case (c)
      ",", "(", ")", "[", "]", "{", "}", "<", ">",
      32'sh85, 32'shA0, 32'sh1680, 32'sh2028, 32'sh2029, 32'sh202F,
      32'sh205F, 32'sh3000, 32'shFEFF: separates = 1;
      default: separates = c >= 9 && c <= 13 || c >= 28 && c <= 32 ||
          c >= 32'sh2000 && c <= 32'sh200A;
    endcase
  endfunction

  function integer digit(input integer c);
    digit = c >= "0" && c <= "9" ? c - "0" : (c | 32) >= "a" && (c | 32) <= "f" ? (c | 32) - 87 : 16;
  endfunction

  // Look at the start of the next literal, and leave it to be read.
  task skip;
    begin
      get;
      while (separates(code)) get;
      ahead[source] = code;
    end
  endtask

  // Names are compared as UTF-8.
  task read_name;
    begin
      skip;
      get;
      token = 0;
      while (code != END && !separates(code)) begin
        if (code == 0 || code > 32'shFFFF || token[8*LONGEST-1 -: 24]) refuse;
        if (code < 32'sh80) token = {token, code[7:0]};
        else if (code < 32'sh800) token = {token, 3'b110, code[10:6], 2'b10, code[5:0]};
        else token = {token, 4'b1110, code[15:12], 2'b10, code[11:6], 2'b10, code[5:0]};
        get;
      end
      ahead[source] = code;
    end
  endtask

  task read_number(input integer width, input is_signed);
    integer base;
    reg negative;
    begin
      skip;
      get;
      negative = code == "-" || code == 32'sh2212;
      if (negative || code == "+") get;
      base = 10;
      length = 0;
      if (code == "0") begin
        get;
        base = (code | 32) == "x" ? 16 : (code | 32) == "b" ? 2 : 10;
        if (base == 10) length = 1;
        else get;
      end
      scalar = 0;
      while (code != END && !separates(code)) begin
        length = length + 1;
        if (digit(code) >= base || length > 99) refuse;
        scalar = scalar * base + digit(code);
        get;
      end
      ahead[source] = code;
      if (length == 0) refuse;
      if (negative) scalar = -scalar;
      if ((scalar + (is_signed << (width - 1))) >> width) refuse;
    end
  endtask

  task read_character;
    begin
      skip;
      get;
      if (code != "'" && code != 32'sh2018 && code != 32'sh2019) refuse;
      get;
      if (code == END || code == 10 || code > 255) refuse;
      scalar = code;
      if (code == "\\") begin
        get;
        case (code)
          "n": scalar = 10;
          "t": scalar = 9;
          "r": scalar = 13;
          "0": scalar = 0;
          "\\", "'", "\"": scalar = code;
          "x": begin
            scalar = 0;
            repeat (2) begin
              get;
              if (digit(code) > 15) refuse;
              scalar = scalar * 16 + digit(code);
            end
          end
          default: refuse;
        endcase
      end
      get;
      if (code != "'" && code != 32'sh2019) refuse;
    end
  endtask

  task write_character(input [7:0] c);
    if (c < 128) $fwrite(sink, "%c", c);
    else $fwrite(sink, "%c%c", {6'b110000, c[7:6]}, {2'b10, c[5:0]});
  endtask

  task gap;
    begin
      if (!first && !together) $fwrite(sink, " ");
      first = 0;
    end
  endtask
