// The monitor's registers, and its promises: to stop a core only while no burst is open, and to
// keep a fault and the self-test's turn through anything but their own writes and its own reset.
module monitor_proof (
    input clk, reset, AWVALID, WVALID, BREADY, ARVALID, RREADY, core_interrupt,
    input [11:0] AWADDR, ARADDR, input [31:0] WDATA, input [3:0] WSTRB,
    input gmem0_ARVALID, gmem0_ARREADY, gmem0_RVALID, gmem0_RREADY, gmem0_RLAST,
    input gmem1_AWVALID, gmem1_AWREADY, gmem1_BVALID, gmem1_BREADY
);
  wire AWREADY, WREADY, BVALID, ARREADY, RVALID, core_rst_n;
  wire [1:0] BRESP, RRESP;
  wire [31:0] RDATA;
  // What is left open here may take any value in any cycle.
  core_monitor monitor (
      .aclk(clk), .aresetn(!reset), .core_interrupt, .core_rst_n,
      .s_axi_monitor_AWVALID(AWVALID), .s_axi_monitor_AWREADY(AWREADY),
      .s_axi_monitor_AWADDR(AWADDR), .s_axi_monitor_WVALID(WVALID), .s_axi_monitor_WREADY(WREADY),
      .s_axi_monitor_WDATA(WDATA), .s_axi_monitor_WSTRB(WSTRB), .s_axi_monitor_BVALID(BVALID),
      .s_axi_monitor_BREADY(BREADY), .s_axi_monitor_BRESP(BRESP), .s_axi_monitor_ARVALID(ARVALID),
      .s_axi_monitor_ARREADY(ARREADY), .s_axi_monitor_ARADDR(ARADDR), .s_axi_monitor_RVALID(RVALID),
      .s_axi_monitor_RREADY(RREADY), .s_axi_monitor_RDATA(RDATA), .s_axi_monitor_RRESP(RRESP),
      .gmem0_ARVALID, .gmem0_ARREADY, .gmem0_RVALID, .gmem0_RREADY, .gmem0_RLAST,
      .gmem1_AWVALID, .gmem1_AWREADY, .gmem1_BVALID, .gmem1_BREADY
  );
  lite_slave_rules rules (.*);

  reg [3:0] reads = 0, writes = 0;
  reg was_running = 0;
  wire read_ends = gmem0_RVALID && gmem0_RREADY && gmem0_RLAST;
  wire write_ends = gmem1_BVALID && gmem1_BREADY;
  always @(posedge clk) begin
    reads <= reset ? 4'd0 : reads + (gmem0_ARVALID && gmem0_ARREADY) - read_ends;
    writes <= reset ? 4'd0 : writes + (gmem1_AWVALID && gmem1_AWREADY) - write_ends;
    was_running <= core_rst_n;
  end
  always @* begin
    assume (reads < 15 && writes < 15 && (reads || !read_ends) && (writes || !write_ends));
    if (was_running && !core_rst_n && !reset)
      assert (!reads && !writes && !gmem0_ARVALID && !gmem1_AWVALID);
  end

  reg fault = 0, is_checked = 0;
  reg [4:0] turn = 0;
  reg [31:0] expected = 0;
  always @(posedge clk) begin
    if (AWREADY && AWADDR == 12'h1C) fault <= WDATA != "FHLS" || WSTRB != 4'hF;
    if (AWREADY && AWADDR == 12'h20 && WSTRB[0]) turn <= WDATA[4:0];
    if (ARVALID && ARREADY) begin
      is_checked <= ARADDR == 12'h1C || ARADDR == 12'h20;
      expected <= ARADDR == 12'h1C ? fault : turn;
    end
    if (reset) {fault, turn, is_checked} <= 0;
  end
  always @* if (is_checked) assert (RDATA == expected);
endmodule
