// One of each kind of cell that the clock estimate knows, in separate instances.
module accumulate (
  input clk,
  input [31:0] x,
  output [31:0] total
);
  reg [31:0] sum;
  always @(posedge clk) sum <= (sum >> x[2:0]) + x;
  assign total = sum;
endmodule

module multiply (input clk, input [25:0] a, input [16:0] b, output reg [15:0] mixed);
  wire [42:0] product = a * b;
  always @(posedge clk) mixed <= (product[42:27] ^ a[15:0]) - b[15:0];
endmodule

module piped_multiply (input clk, input [15:0] a, input [15:0] b, output reg [31:0] product);
  reg [15:0] a_held, b_held;
  always @(posedge clk) begin
    a_held <= a;
    b_held <= b;
    product <= a_held * b_held;
  end
endmodule

module ram #(parameter BITS = 5) (
  input clk, input write, input [BITS-1:0] to, input [BITS-1:0] from,
  input [15:0] data, output reg [15:0] q
);
  reg [15:0] words [0:(1 << BITS) - 1];
  always @(posedge clk) begin
    if (write) words[to] <= data;
    q <= words[from];
  end
endmodule

module mixed (input clk, input write, input [31:0] x, output [15:0] y, output [31:0] z, output late);
  wire [31:0] total;
  wire [15:0] looked_up, mixed;
  reg [11:0] delay;
  always @(posedge clk) delay <= {delay[10:0], write};
  assign late = delay[11];
  accumulate adder (clk, x, total);
  ram #(10) big_ram (clk, write, x[9:0], total[9:0], total[31:16], looked_up);
  multiply product (clk, total[25:0], {1'b1, looked_up}, mixed);
  piped_multiply piped (clk, x[15:0], x[31:16], z);
  ram #(5) small_ram (clk, write, x[4:0], x[9:5], mixed, y);
endmodule
