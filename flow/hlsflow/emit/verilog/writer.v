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
    .clk(clk), .reset(reset), .closed(${never}request_ready), .push(transfer), .tail(data),
    .pop(sends), .head(WDATA), .has_data(unused_has_data), .has_room(transfer_ready)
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
