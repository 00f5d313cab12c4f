// A queue whose head can be read in the cycle after it was pushed. Its flags are registers.
// `closed` promises that nothing is pushed. An empty, closed queue overwrites all its slots with
// zeros, one a cycle, so that no job's data outlives it.
module ${top}_queue #(
  parameter BITS = 32,
  parameter LOG_DEPTH = 5
) (
  input wire clk,
  input wire reset,
  input wire closed,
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
  reg [1:0] laps;  // the rest of this one and a whole one, so that wiping ends at slot 0
  wire wipes = closed && !has_data && laps[0];

  assign head = slots[first];
  assign has_room = !count[LOG_DEPTH];

  always @(posedge clk) begin
    // The next slot is free, so it need not wait for `push`, which settles late.
    if (has_room) slots[next] <= closed ? {BITS{1'b0}} : tail;
    if (reset || !closed || has_data) laps <= 2'b11;
    else if (&next) laps <= laps >> 1;
    if (reset) begin
      first <= 0;
      next <= 0;
      count <= 0;
      has_data <= 1'b0;
    end else begin
      if (push || wipes) next <= next + 1'b1;
      if (pop || wipes) first <= first + 1'b1;
      if (push != pop) begin
        count <= push ? count + 1'b1 : count - 1'b1;
        has_data <= push || count != 1;
      end
    end
  end
endmodule
