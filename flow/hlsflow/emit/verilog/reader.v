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
    .clk(clk), .reset(reset), .closed(${never}room[6]), .push(RVALID && RREADY), .tail(RDATA),
    .pop(transfer), .head(data), .has_data(transfer_ready), .has_room(RREADY)
  );

  always @(posedge clk) begin
    if (reset) room <= 7'd64;
    else if (issues || transfer) room <= room - (issues ? {2'd0, length} : 7'd0) + {6'd0, transfer};
  end
endmodule
