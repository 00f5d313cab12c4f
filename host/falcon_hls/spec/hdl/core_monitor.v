// Stands beside one core and does what a Vitis HLS core cannot: it counts a job's cycles, latches
// error responses, stops the core, and remembers a fault for all drivers. It only listens to the
// core's buses, and drives its reset.
// docs/registers.md describes the registers, and falcon_hls/spec/monitor.py gives the parameters.
`timescale 1ns / 1ps
module core_monitor #(
    parameter integer CORE_ID = 0,
    parameter integer INTERFACE_VERSION = 0,
    parameter integer CONTROL_ADDRESS_BITS = 8,
    // 1 drives core_rst_n from a register, a cycle late. The module above must then keep the core's
    // requests off the buses while core_rst_n is low.
    parameter integer REGISTERED_RESET = 0
) (
    input wire aclk,
    input wire aresetn,
    input wire core_interrupt,
    output wire core_rst_n,

    input wire s_axi_monitor_AWVALID,
    output wire s_axi_monitor_AWREADY,
    input wire [11:0] s_axi_monitor_AWADDR,
    input wire s_axi_monitor_WVALID,
    output wire s_axi_monitor_WREADY,
    input wire [31:0] s_axi_monitor_WDATA,
    input wire [3:0] s_axi_monitor_WSTRB,
    output reg s_axi_monitor_BVALID,
    input wire s_axi_monitor_BREADY,
    output wire [1:0] s_axi_monitor_BRESP,
    input wire s_axi_monitor_ARVALID,
    output wire s_axi_monitor_ARREADY,
    input wire [11:0] s_axi_monitor_ARADDR,
    output reg s_axi_monitor_RVALID,
    input wire s_axi_monitor_RREADY,
    output reg [31:0] s_axi_monitor_RDATA,
    output wire [1:0] s_axi_monitor_RRESP,

    input wire control_AWVALID,
    input wire control_AWREADY,
    input wire [CONTROL_ADDRESS_BITS-1:0] control_AWADDR,
    input wire control_WVALID,
    input wire control_WREADY,
    input wire [31:0] control_WDATA,
    input wire [3:0] control_WSTRB,
    input wire [31:0] control_RDATA,

    input wire gmem0_ARVALID,
    input wire gmem0_ARREADY,
    input wire gmem0_RVALID,
    input wire gmem0_RREADY,
    input wire gmem0_RLAST,
    input wire [1:0] gmem0_RRESP,
    input wire gmem0_AWVALID,
    input wire gmem0_AWREADY,
    input wire gmem0_WVALID,
    input wire gmem0_WREADY,
    input wire gmem0_WLAST,
    input wire gmem0_BVALID,
    input wire gmem0_BREADY,
    input wire [1:0] gmem0_BRESP,
    input wire [63:0] gmem0_ARADDR,
    input wire [63:0] gmem0_AWADDR,
    input wire [7:0] gmem0_ARLEN,
    input wire [7:0] gmem0_AWLEN,
    input wire [127:0] gmem0_RDATA,
    input wire [127:0] gmem0_WDATA,

    input wire gmem1_ARVALID,
    input wire gmem1_ARREADY,
    input wire gmem1_RVALID,
    input wire gmem1_RREADY,
    input wire gmem1_RLAST,
    input wire [1:0] gmem1_RRESP,
    input wire gmem1_AWVALID,
    input wire gmem1_AWREADY,
    input wire gmem1_WVALID,
    input wire gmem1_WREADY,
    input wire gmem1_WLAST,
    input wire gmem1_BVALID,
    input wire gmem1_BREADY,
    input wire [1:0] gmem1_BRESP,
    input wire [63:0] gmem1_ARADDR,
    input wire [63:0] gmem1_AWADDR,
    input wire [7:0] gmem1_ARLEN,
    input wire [7:0] gmem1_AWLEN,
    input wire [127:0] gmem1_RDATA,
    input wire [127:0] gmem1_WDATA
);
  localparam [11:0] MAGIC = 12'h00;
  localparam [11:0] VERSION = 12'h04;
  localparam [11:0] CORE = 12'h08;
  localparam [11:0] STATUS = 12'h0C;
  localparam [11:0] STOP = 12'h10;
  localparam [11:0] CYCLES_LOW = 12'h14;
  localparam [11:0] CYCLES_HIGH = 12'h18;
  localparam [11:0] FAULT = 12'h1C;
  localparam [11:0] TURN = 12'h20;
  localparam [31:0] MAGIC_VALUE = "FHLS";

  wire unused = &{
    control_WDATA[31:1], control_WSTRB[3:1], control_RDATA,
    gmem0_ARADDR, gmem0_AWADDR, gmem0_ARLEN, gmem0_AWLEN, gmem0_RDATA, gmem0_WDATA,
    gmem1_ARADDR, gmem1_AWADDR, gmem1_ARLEN, gmem1_AWLEN, gmem1_RDATA, gmem1_WDATA
  };

  // The handshakes of the two bundles, one bit each.
  wire [1:0] read_asked = {gmem1_ARVALID & gmem1_ARREADY, gmem0_ARVALID & gmem0_ARREADY};
  wire [1:0] read_beat = {gmem1_RVALID & gmem1_RREADY, gmem0_RVALID & gmem0_RREADY};
  wire [1:0] read_last = {gmem1_RLAST, gmem0_RLAST};
  wire [1:0] read_bad = {|gmem1_RRESP, |gmem0_RRESP};
  wire [1:0] write_asked = {gmem1_AWVALID & gmem1_AWREADY, gmem0_AWVALID & gmem0_AWREADY};
  wire [1:0] write_beat = {gmem1_WVALID & gmem1_WREADY, gmem0_WVALID & gmem0_WREADY};
  wire [1:0] write_last = {gmem1_WLAST, gmem0_WLAST};
  wire [1:0] write_answered = {gmem1_BVALID & gmem1_BREADY, gmem0_BVALID & gmem0_BREADY};
  wire [1:0] write_bad = {|gmem1_BRESP, |gmem0_BRESP};

  // Write data may run ahead of its address, so the two are counted apart.
  wire [1:0] drained;
  genvar bundle;
  generate
    for (bundle = 0; bundle < 2; bundle = bundle + 1) begin : open_bursts
      reg [7:0] reads, write_addresses, write_payloads;
      reg mid_payload;
      wire [7:0] answered = {7'd0, write_answered[bundle]};
      always @(posedge aclk) begin
        reads <= reads + {7'd0, read_asked[bundle]} - {7'd0, read_beat[bundle] & read_last[bundle]};
        write_addresses <= write_addresses + {7'd0, write_asked[bundle]} - answered;
        write_payloads <= write_payloads + {7'd0, write_beat[bundle] & write_last[bundle]} - answered;
        if (write_beat[bundle]) mid_payload <= !write_last[bundle];
        if (!aresetn) {reads, write_addresses, write_payloads, mid_payload} <= 0;
      end
      assign drained[bundle] = {reads, write_addresses, write_payloads, mid_payload} == 0;
    end
  endgenerate

  // The core is cut off as soon as the buses are quiet. Any later, it could have asked for a burst
  // whose data the next job would get.
  wire asking = |{gmem0_ARVALID, gmem0_AWVALID, gmem0_WVALID, gmem1_ARVALID, gmem1_AWVALID, gmem1_WVALID};
  reg draining;
  reg [3:0] reset_cycles;
  wire quiet = draining && &drained && !asking;
  wire released = aresetn && !quiet && reset_cycles == 0;
  (* max_fanout = 256 *) reg was_released;
  always @(posedge aclk) was_released <= released;
  assign core_rst_n = REGISTERED_RESET != 0 ? was_released : released;
  wire stopping = draining || !core_rst_n;

  // A job starts with a write of 1 to the core's register 0.
  reg addressed_zero;
  wire zero_is_addressed = control_AWVALID && control_AWREADY ? control_AWADDR == 0 : addressed_zero;
  wire started = control_WVALID && control_WREADY && zero_is_addressed && control_WSTRB[0] && control_WDATA[0];

  reg running, read_error, write_error;
  reg [47:0] cycles;
  always @(posedge aclk) begin
    addressed_zero <= zero_is_addressed;
    if (running && !core_interrupt) cycles <= cycles + 48'd1;
    if (core_interrupt) running <= 0;
    if (|(read_beat & read_bad)) read_error <= 1;
    if (|(write_answered & write_bad)) write_error <= 1;
    if (started && !running) {running, read_error, write_error, cycles} <= {3'b100, 48'd0};
    if (reset_cycles != 0) {running, read_error, write_error} <= 0;
    if (!aresetn) {addressed_zero, running, read_error, write_error, cycles} <= 0;
  end

  // Address and data are taken together, a cycle after both have come: AXI allows no path through
  // logic alone from VALID to READY.
  reg written;
  always @(posedge aclk)
    written <= aresetn && s_axi_monitor_AWVALID && s_axi_monitor_WVALID && !written && !s_axi_monitor_BVALID;
  wire stop = written && s_axi_monitor_AWADDR == STOP && s_axi_monitor_WSTRB[0] && s_axi_monitor_WDATA[0];
  always @(posedge aclk) begin
    if (reset_cycles != 0) reset_cycles <= reset_cycles - 4'd1;
    if (stop) draining <= 1;
    if (quiet) {draining, reset_cycles} <= {1'b0, 4'd15};
    if (!aresetn) {draining, reset_cycles} <= 0;
  end

  // What the drivers keep here outlasts a stop, and their processes. Only one word clears a fault.
  reg fault;
  reg [4:0] turn;
  wire clears = &s_axi_monitor_WSTRB && s_axi_monitor_WDATA == MAGIC_VALUE;
  always @(posedge aclk) begin
    if (written && s_axi_monitor_AWADDR == FAULT) fault <= !clears;
    if (written && s_axi_monitor_AWADDR == TURN && s_axi_monitor_WSTRB[0]) turn <= s_axi_monitor_WDATA[4:0];
    if (!aresetn) {fault, turn} <= 0;
  end

  assign s_axi_monitor_AWREADY = written;
  assign s_axi_monitor_WREADY = written;
  assign s_axi_monitor_ARREADY = !s_axi_monitor_RVALID;
  assign s_axi_monitor_BRESP = 2'b00;
  assign s_axi_monitor_RRESP = 2'b00;
  always @(posedge aclk) begin
    s_axi_monitor_BVALID <= written || (s_axi_monitor_BVALID && !s_axi_monitor_BREADY);
    s_axi_monitor_RVALID <= s_axi_monitor_RVALID ? !s_axi_monitor_RREADY : s_axi_monitor_ARVALID;
    if (s_axi_monitor_ARVALID && s_axi_monitor_ARREADY) begin
      case (s_axi_monitor_ARADDR)
        MAGIC: s_axi_monitor_RDATA <= MAGIC_VALUE;
        VERSION: s_axi_monitor_RDATA <= INTERFACE_VERSION;
        CORE: s_axi_monitor_RDATA <= CORE_ID;
        STATUS: s_axi_monitor_RDATA <= {27'd0, core_interrupt, stopping, write_error, read_error, running};
        CYCLES_LOW: s_axi_monitor_RDATA <= cycles[31:0];
        CYCLES_HIGH: s_axi_monitor_RDATA <= {16'd0, cycles[47:32]};
        FAULT: s_axi_monitor_RDATA <= {31'd0, fault};
        TURN: s_axi_monitor_RDATA <= {27'd0, turn};
        default: s_axi_monitor_RDATA <= 0;
      endcase
    end
    if (!aresetn) {s_axi_monitor_BVALID, s_axi_monitor_RVALID} <= 0;
  end
endmodule
