// A queue whose head can be read in the cycle after it was pushed. Its flags are registers.
module ${top}_queue #(
  parameter BITS = 32,
  parameter LOG_DEPTH = 5
) (
  input wire clk,
  input wire reset,
  input wire push,
  input wire [BITS-1:0] tail,
  input wire pop,
  output wire [BITS-1:0] head,
  output reg has_data,
  output wire has_room
);
  (* ram_style = "distributed" *) reg [BITS-1:0] slots [0:(1 << LOG_DEPTH)-1];
  reg [LOG_DEPTH-1:0] first, next;
  reg [LOG_DEPTH:0] count;

  assign head = slots[first];
  assign has_room = !count[LOG_DEPTH];

  always @(posedge clk) begin
    if (push) slots[next] <= tail;
    if (reset) begin
      first <= 0;
      next <= 0;
      count <= 0;
      has_data <= 1'b0;
    end else begin
      if (push) next <= next + 1'b1;
      if (pop) first <= first + 1'b1;
      if (push != pop) begin
        count <= push ? count + 1'b1 : count - 1'b1;
        has_data <= push || count != 1;
      end
    end
  end
endmodule

// Cuts a request into bursts. None crosses a multiple of the longest, so none crosses 4 KiB.
module ${top}_bursts #(
  parameter LOG_BYTES = 4,
  parameter LOG_LONGEST = 4
) (
  input wire clk,
  input wire reset,
  input wire request,
  input wire [63:0] base,
  input wire [31:0] index,
  input wire [31:0] count,
  output reg idle,
  output reg [4:0] length,
  input wire may_issue,
  output wire issues,
  output reg VALID,
  input wire READY,
  output reg [63:0] ADDR,
  output reg [7:0] LEN
);
  localparam [4:0] LONGEST = 1 << LOG_LONGEST;
  reg [63-LOG_BYTES:0] beat;
  reg [31:0] left;
  wire [4:0] to_boundary = LONGEST - {{(5-LOG_LONGEST){1'b0}}, beat[LOG_LONGEST-1:0]};
  wire fits = left[31:5] == 0 && left[4:0] <= to_boundary;
  reg is_last, is_measured;
  wire unused = &base[LOG_BYTES-1:0];

  assign issues = is_measured && !VALID && may_issue;

  always @(posedge clk) begin
    if (!idle) begin
      length <= fits ? left[4:0] : to_boundary;
      is_last <= fits;
    end
    is_measured <= !reset && !idle && !issues;
    if (request) begin
      beat <= base[63:LOG_BYTES] + {{(32-LOG_BYTES){index[31]}}, index};
      left <= count;
      idle <= count == 0;
    end else if (issues) begin
      ADDR <= {beat, {LOG_BYTES{1'b0}}};
      LEN <= {3'd0, length - 5'd1};
      beat <= {beat[63-LOG_BYTES:LOG_LONGEST] + 1'b1, {LOG_LONGEST{1'b0}}};
      left <= left - {27'd0, length};
      idle <= is_last;
    end
    VALID <= !reset && (issues || (VALID && !READY));
    if (reset) idle <= 1'b1;
  end
endmodule

// Asks only for what its queue can hold, so it never stalls a bus that others share.
module ${top}_reader #(
  parameter LOG_BYTES = 4,
  parameter LOG_LONGEST = 4
) (
  input wire clk,
  input wire reset,
  input wire request,
  input wire [63:0] base,
  input wire [31:0] index,
  input wire [31:0] count,
  output wire request_ready,
  input wire transfer,
  output wire transfer_ready,
  output wire [(8 << LOG_BYTES)-1:0] data,
  output wire ARVALID,
  input wire ARREADY,
  output wire [63:0] ARADDR,
  output wire [7:0] ARLEN,
  input wire RVALID,
  output wire RREADY,
  input wire [(8 << LOG_BYTES)-1:0] RDATA
);
  reg [6:0] room;
  wire [4:0] length;
  wire issues;

  ${top}_bursts #(LOG_BYTES, LOG_LONGEST) bursts (
    .clk(clk), .reset(reset), .request(request), .base(base), .index(index), .count(count),
    .idle(request_ready), .length(length), .may_issue(room[6:4] != 0), .issues(issues),
    .VALID(ARVALID), .READY(ARREADY), .ADDR(ARADDR), .LEN(ARLEN)
  );
  ${top}_queue #(8 << LOG_BYTES, 6) queue (
    .clk(clk), .reset(reset), .push(RVALID && RREADY), .tail(RDATA), .pop(transfer), .head(data),
    .has_data(transfer_ready), .has_room(RREADY)
  );

  always @(posedge clk) begin
    if (reset) room <= 7'd64;
    else if (issues || transfer) room <= room - (issues ? {2'd0, length} : 7'd0) + {6'd0, transfer};
  end
endmodule

// Announces a burst only when all its data is queued, so it never stalls a bus that others share.
module ${top}_writer #(
  parameter LOG_BYTES = 4,
  parameter LOG_LONGEST = 4
) (
  input wire clk,
  input wire reset,
  input wire request,
  input wire [63:0] base,
  input wire [31:0] index,
  input wire [31:0] count,
  output wire request_ready,
  input wire transfer,
  output wire transfer_ready,
  input wire [(8 << LOG_BYTES)-1:0] data,
  output wire finished,
  output wire AWVALID,
  input wire AWREADY,
  output wire [63:0] AWADDR,
  output wire [7:0] AWLEN,
  output reg WVALID,
  input wire WREADY,
  output wire [(8 << LOG_BYTES)-1:0] WDATA,
  output reg WLAST,
  input wire BVALID,
  output wire BREADY
);
  reg [5:0] unannounced;
  reg [4:0] unsent, unanswered;
  wire [4:0] length;
  wire issues, unused_has_data;
  wire sends = WVALID && WREADY;
  wire may_issue = unannounced >= {1'b0, length} && (!WVALID || (sends && WLAST)) && !unanswered[4];

  assign BREADY = 1'b1;
  assign finished = request_ready && unanswered == 0;

  ${top}_bursts #(LOG_BYTES, LOG_LONGEST) bursts (
    .clk(clk), .reset(reset), .request(request), .base(base), .index(index), .count(count),
    .idle(request_ready), .length(length), .may_issue(may_issue), .issues(issues),
    .VALID(AWVALID), .READY(AWREADY), .ADDR(AWADDR), .LEN(AWLEN)
  );
  ${top}_queue #(8 << LOG_BYTES, 5) queue (
    .clk(clk), .reset(reset), .push(transfer), .tail(data), .pop(sends), .head(WDATA),
    .has_data(unused_has_data), .has_room(transfer_ready)
  );

  always @(posedge clk) begin
    if (issues) begin
      WVALID <= 1'b1;
      WLAST <= length == 5'd1;
      unsent <= length;
    end else if (sends) begin
      WVALID <= !WLAST;
      WLAST <= unsent == 5'd2;
      unsent <= unsent - 5'd1;
    end
    if (issues) unannounced <= unannounced + {5'd0, transfer} - {1'b0, length};
    else if (transfer) unannounced <= unannounced + 6'd1;
    if (issues != BVALID) unanswered <= issues ? unanswered + 5'd1 : unanswered - 5'd1;
    if (reset) begin
      WVALID <= 1'b0;
      unannounced <= 6'd0;
      unanswered <= 5'd0;
    end
  end
endmodule
