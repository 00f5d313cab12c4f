// One write port and READS read ports. A read gives the old word, a cycle later.
module ${top}_${style}_ram #(
  parameter BITS = 8,
  parameter ADDRESS_BITS = 1,
  parameter DEPTH = 2,
  parameter READS = 1
) (
  input wire clk,
  input wire write,
  input wire [ADDRESS_BITS-1:0] write_address,
  input wire [BITS-1:0] write_data,
  input wire [READS-1:0] read,
  input wire [READS*ADDRESS_BITS-1:0] read_address,
  output reg [READS*BITS-1:0] read_data
);
  (* ram_style = "${style}" *) reg [BITS-1:0] words [0:DEPTH-1];
  integer port;

`ifndef SYNTHESIS
  // The device clears every RAM when it is configured.
  integer word;
  initial for (word = 0; word < DEPTH; word = word + 1) words[word] = 0;
`endif

  always @(posedge clk) begin
    for (port = 0; port < READS; port = port + 1)
      if (read[port])
        read_data[port*BITS +: BITS] <= words[read_address[port*ADDRESS_BITS +: ADDRESS_BITS]];
    if (write) words[write_address] <= write_data;
  end
endmodule
