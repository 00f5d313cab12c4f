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
