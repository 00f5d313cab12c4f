// A hand-written design with Vitis HLS's ports, for testing the simulator without the compiler:
//   uint32_t copier(const Beat* from, Beat* to, uint32_t beats)
// It reads one burst into a RAM, writes it back as one burst, checks nothing, and returns `beats`.
// With 0 beats it never finishes, and with 255 it fails an assertion.
module copier_ram (input clk, input write, input [7:0] address, input [127:0] in, output [127:0] out);
  reg [127:0] words [0:255];
  always @(posedge clk) if (write) words[address] <= in;
  assign out = words[address];
endmodule

module copier (
    input ap_clk, ap_rst_n,
    output interrupt,
    input s_axi_control_AWVALID, s_axi_control_WVALID, s_axi_control_BREADY,
    input s_axi_control_ARVALID, s_axi_control_RREADY,
    input [5:0] s_axi_control_AWADDR, s_axi_control_ARADDR,
    input [31:0] s_axi_control_WDATA,
    input [3:0] s_axi_control_WSTRB,
    output s_axi_control_AWREADY, s_axi_control_ARREADY,
    output reg s_axi_control_WREADY, s_axi_control_BVALID, s_axi_control_RVALID,
    output [1:0] s_axi_control_BRESP, s_axi_control_RRESP,
    output reg [31:0] s_axi_control_RDATA,
    output m_axi_gmem_ARVALID, m_axi_gmem_AWVALID, m_axi_gmem_WVALID, m_axi_gmem_WLAST,
    output m_axi_gmem_RREADY, m_axi_gmem_BREADY,
    output [63:0] m_axi_gmem_ARADDR, m_axi_gmem_AWADDR,
    output [7:0] m_axi_gmem_ARLEN, m_axi_gmem_AWLEN,
    output [2:0] m_axi_gmem_ARSIZE, m_axi_gmem_AWSIZE,
    output [1:0] m_axi_gmem_ARBURST, m_axi_gmem_AWBURST,
    output [127:0] m_axi_gmem_WDATA,
    output [15:0] m_axi_gmem_WSTRB,
    input m_axi_gmem_ARREADY, m_axi_gmem_AWREADY, m_axi_gmem_WREADY,
    input m_axi_gmem_RVALID, m_axi_gmem_RLAST, m_axi_gmem_BVALID,
    input [1:0] m_axi_gmem_RRESP, m_axi_gmem_BRESP,
    input [127:0] m_axi_gmem_RDATA
);
  localparam IDLE = 0, ASK = 1, LOAD = 2, ANNOUNCE = 3, STORE = 4, CONFIRM = 5, DONE = 6, HANG = 7;
  reg [2:0] state;
  reg [7:0] beat;
  reg [31:0] registers [0:15];
  reg [3:0] selected;
  reg done;
  wire [7:0] beats = registers[12][7:0];
  wire written = s_axi_control_WVALID && s_axi_control_WREADY;
  wire [2:0] busy_units = {state == STORE, state == LOAD, state != IDLE};

  assign interrupt = done && registers[1][0] && registers[2][0];
  assign s_axi_control_AWREADY = !s_axi_control_WREADY && !s_axi_control_BVALID;
  assign s_axi_control_ARREADY = !s_axi_control_RVALID;
  assign {s_axi_control_BRESP, s_axi_control_RRESP} = 0;
  assign {m_axi_gmem_ARVALID, m_axi_gmem_RREADY} = {state == ASK, state == LOAD};
  assign {m_axi_gmem_AWVALID, m_axi_gmem_WVALID} = {state == ANNOUNCE, state == STORE};
  assign m_axi_gmem_BREADY = 1;
  assign m_axi_gmem_ARADDR = {registers[7], registers[6]};
  assign m_axi_gmem_AWADDR = {registers[10], registers[9]};
  assign {m_axi_gmem_ARLEN, m_axi_gmem_AWLEN} = {2{beats - 8'd1}};
  assign {m_axi_gmem_ARSIZE, m_axi_gmem_AWSIZE} = {2{3'd4}};
  assign {m_axi_gmem_ARBURST, m_axi_gmem_AWBURST} = {2{2'd1}};
  assign m_axi_gmem_WSTRB = 16'hFFFF;
  assign m_axi_gmem_WLAST = beat == m_axi_gmem_AWLEN;

  copier_ram held (ap_clk, state == LOAD && m_axi_gmem_RVALID, beat, m_axi_gmem_RDATA, m_axi_gmem_WDATA);

  always @(posedge ap_clk) begin
    if (s_axi_control_BREADY) s_axi_control_BVALID <= 0;
    if (s_axi_control_RREADY) s_axi_control_RVALID <= 0;
    if (s_axi_control_AWVALID && s_axi_control_AWREADY)
      {selected, s_axi_control_WREADY} <= {s_axi_control_AWADDR[5:2], 1'b1};
    if (written) begin
      {s_axi_control_WREADY, s_axi_control_BVALID} <= 2'b01;
      registers[selected] <= s_axi_control_WDATA;
      if (selected == 3) done <= done ^ s_axi_control_WDATA[0];
    end
    if (s_axi_control_ARVALID && s_axi_control_ARREADY) begin
      s_axi_control_RVALID <= 1;
      s_axi_control_RDATA <= s_axi_control_ARADDR == 'h10 ? beats : done;
    end
    case (state)
      IDLE: if (written && selected == 0) state <= beats == 0 ? HANG : ASK;
      ASK: if (m_axi_gmem_ARREADY) {state, beat} <= {3'(LOAD), 8'd0};
      LOAD: if (m_axi_gmem_RVALID) {state, beat} <= {m_axi_gmem_RLAST ? 3'(ANNOUNCE) : state, beat + 8'd1};
      ANNOUNCE: if (m_axi_gmem_AWREADY) {state, beat} <= {3'(STORE), 8'd0};
      STORE: if (m_axi_gmem_WREADY) {state, beat} <= {m_axi_gmem_WLAST ? 3'(CONFIRM) : state, beat + 8'd1};
      CONFIRM: if (m_axi_gmem_BVALID) state <= DONE;
      DONE: {state, done} <= {3'(IDLE), 1'b1};
    endcase
    if (state == ASK && beats == 255) $fatal(1, "%0d beats are too many", beats);
    if (!ap_rst_n) {state, done, s_axi_control_WREADY, s_axi_control_BVALID, s_axi_control_RVALID} <= 0;
  end
endmodule
