  // Reading and writing stream text. `source` is the file being read, and `sink` the one written.
  localparam STDIN = 32'h8000_0000, STDOUT = 32'h8000_0001, STDERR = 32'h8000_0002;
  localparam END = -1, NONE = -2, BAD = 32'shFFFD;
  integer source, sink, code, length, i;
  integer file [0:SOURCES-1], ahead [0:SOURCES-1], previous [0:SOURCES-1], line [0:SOURCES-1];
  reg [8*LONGEST-1:0] token, stream;
  reg [WIDEST+7:0] scalar;
  reg together, first;
  reg [7:0] nul /* verilator public */ = 0;  // As a constant, Verilator would not print it.
  // Each source's row. A full one has `fewest` to `most` literals; with a `char` stream, 0.
  integer fewest [0:SOURCES-1], most [0:SOURCES-1], literals [0:SOURCES-1], depth [0:SOURCES-1];
  integer empty [0:SOURCES-1], tabs [0:SOURCES-1], spare_tabs [0:SOURCES-1], last [0:SOURCES-1];
  reg [SOURCES-1:0] filled = 0, divided = 0, quoted = 0, semicolons = 0, commas = 0, tab_gap = 0;

  task quit(input integer status);
    begin
      $fflush;
`ifdef __ICARUS__
      $finish_and_return(status);
      forever #1;
`elsif VERILATOR
      $c("std::exit(", status, ");");  // $finish would print a line, and exit with 0.
`else
      $finish(0);
      forever #1;
`endif
    end
  endtask

  task refuse;
    begin
      $fflush;
      $fdisplay(STDERR, "error: line %0d: bad input for stream `%0s`", line[source], stream);
      quit(2);
    end
  endtask

  task refuse_row(input [8*48-1:0] cause);
    begin
      $fflush;
      $fdisplay(STDERR, "error: line %0d: stream `%0s` found %0s", line[source], stream, cause);
      quit(2);
    end
  endtask

  task decode;
    integer more, next, handle;
    begin
      handle = file[source];  // Given an array's item, $fgetc reads nothing in Verilator 5.006.
      code = END;
      if (previous[source] != END) code = $fgetc(handle);
      more = code >= 32'shF0 ? 3 : code >= 32'shE0 ? 2 : code >= 32'shC2 ? 1 : 0;
      if (more) code = code & (32'sh3F >> more);
      else if (code >= 32'sh80) code = BAD;
      repeat (more) begin
        next = $fgetc(handle);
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
      ";", "\"": separates = most[source] != 0;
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

  function is_whole(input integer n);
    is_whole = (n + most[source] - 1) / most[source] * fewest[source] <= n;
  endfunction

  // Whether the row is short, and so many empty cells are where the rest would be.
  function lacks(input integer spare);
    lacks = spare && !is_whole(literals[source]) && (spare > 1 || is_whole(literals[source] + 1));
  endfunction

  task start_row;
    begin
      {literals[source], empty[source], tabs[source], spare_tabs[source]} = 0;
      {divided[source], semicolons[source], commas[source], tab_gap[source]} = 0;
      filled[source] = depth[source] > 0;
    end
  endtask

  task end_row;
    reg is_full;
    begin
      is_full = literals[source] >= fewest[source] && literals[source] <= most[source];
      if (quoted[source]) refuse_row("a quote that is not closed");
      if (literals[source] == 0 ? empty[source] && !divided[source] :
          depth[source] == 0 && (divided[source] || empty[source] ?
            lacks(empty[source] + !filled[source]) :
            !is_full && (tab_gap[source] || lacks(spare_tabs[source] + tabs[source]))))
        refuse_row("an empty cell");
      start_row;
    end
  endtask

  task pass_separator;
    case (code)
      10: end_row;
      9: tabs[source] = tabs[source] + 1;
      ",", ";": begin
        empty[source] = empty[source] + !filled[source];
        {filled[source], divided[source]} = 2'b01;
        if (code == ";") semicolons[source] = 1;
      end
      "\"": begin
        if (quoted[source] && last[source] == "\"") begin
          empty[source] = empty[source] + 1;
          filled[source] = 1;
        end
        quoted[source] = !quoted[source];
      end
      "(", "[", "{", "<": {depth[source], filled[source]} = {depth[source] + 32'sd1, 1'b1};
      ")", "]", "}", ">": begin
        if (depth[source]) depth[source] = depth[source] - 1;
        filled[source] = 1;
      end
    endcase
  endtask

  // Look at the start of the next literal, and leave it to be read.
  task skip;
    reg joined;
    begin
      get;
      joined = 0;
      if (most[source] && line[source] == 1 && literals[source] == 0 && code == "s") begin
        token = 0;
        repeat (4) begin token = {token, code[7:0]}; get; end
        if (token != "sep=") refuse;
        while (code != 10 && code != END) get;
      end
      while (separates(code)) begin
        joined = code == "," && last[source] == "0" && depth[source] == 0;
        if (most[source]) pass_separator;
        last[source] = code;
        get;
      end
      if (most[source]) begin
        if (joined && digit(code) < 10) commas[source] = 1;
        if (commas[source] && semicolons[source] || joined && quoted[source] && digit(code) < 10)
          refuse_row("a decimal comma or thousands separator");
        if (code == END) end_row;
        else if (empty[source]) refuse_row("an empty cell");
      end
      ahead[source] = code;
    end
  endtask

  // Read the first character of a literal. `kind` is "0" for a number.
  task start_literal(input integer kind);
    begin
      get;
      if (literals[source] == 0) spare_tabs[source] = tabs[source];
      else if (tabs[source] > 1) tab_gap[source] = 1;
      tabs[source] = 0;
      literals[source] = literals[source] + 1;
      filled[source] = 1;
      last[source] = kind;
    end
  endtask

  // Names are compared as UTF-8.
  task scan_name(input any_case);
    begin
      start_literal("a");
      token = 0;
      while (code != END && !separates(code)) begin
        if (code == 0 || code > 32'shFFFF || token[8*LONGEST-1 -: 24]) refuse;
        if (any_case && code >= "A" && code <= "Z") code = code | 32;
        if (code < 32'sh80) token = {token, code[7:0]};
        else if (code < 32'sh800) token = {token, 3'b110, code[10:6], 2'b10, code[5:0]};
        else token = {token, 4'b1110, code[15:12], 2'b10, code[11:6], 2'b10, code[5:0]};
        get;
      end
      ahead[source] = code;
    end
  endtask

  task scan_number(input integer width, input is_signed);
    integer base;
    reg negative;
    begin
      start_literal("0");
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
        if (digit(code) >= base || length > 4200 || scalar >> width) refuse;
        scalar = scalar * base + digit(code);
        get;
      end
      ahead[source] = code;
      if (length == 0) refuse;
      if (negative) scalar = -scalar;
      if ((scalar + (is_signed << (width - 1))) >> width) refuse;
    end
  endtask

  task scan_character;
    begin
      start_literal("'");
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
      if (code == "\"" && scalar == "\"" && quoted[source]) get;
      if (code != "'" && code != 32'sh2019) refuse;
    end
  endtask

  // One process does all the scanning, since some simulators copy a task to each of its calls.
  localparam IDLE = 0, SKIP = 1, NAME = 2, NUMBER = 3, CHARACTER = 4;
  integer request = IDLE, wanted_width;
  reg option;
  initial forever begin
    wait (request != IDLE);
    skip;
    case (request)
      NAME: scan_name(option);
      NUMBER: scan_number(wanted_width, option);
      CHARACTER: scan_character;
      default: ;
    endcase
    #1 request = IDLE;
  end

  // `flag` says that a name may be in any case, or that a number is signed.
  task read(input integer kind, input integer width, input flag);
    begin
      wanted_width = width;
      option = flag;
      request = kind;
      wait (request == IDLE);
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
