// AXI4-Lite registers: 0x00 control, 0x04 global interrupt enable, 0x08 interrupt enable,
// 0x0C interrupt status, then the result and the arguments.
module ${top}_control (
${ports}
  input wire clk,
  input wire reset,
  input wire AWVALID,
  output wire AWREADY,
  input wire [${bits}-1:0] AWADDR,
  input wire WVALID,
  output reg WREADY,
  input wire [31:0] WDATA,
  input wire [3:0] WSTRB,
  output reg BVALID,
  input wire BREADY,
  output wire [1:0] BRESP,
  input wire ARVALID,
  output wire ARREADY,
  input wire [${bits}-1:0] ARADDR,
  output reg RVALID,
  input wire RREADY,
  output reg [31:0] RDATA,
  output wire [1:0] RRESP,
  output reg interrupt,
  output reg ap_start,
  input wire ap_done,
  input wire ap_idle
);
  reg [${bits}-1:0] write_address;
  reg awake, was_done, auto_restart, interrupts_on;
  reg [1:0] enabled, status;
  wire writes = WVALID && WREADY;
  wire writes_low_byte = writes && WSTRB[0];
  wire reads = ARVALID && ARREADY;

  assign AWREADY = awake && !WREADY && !BVALID;
  assign ARREADY = awake && !RVALID;
  assign BRESP = 2'b00;
  assign RRESP = 2'b00;

  always @(posedge clk) begin
    awake <= !reset;
    if (reset) begin
      WREADY <= 1'b0;
      BVALID <= 1'b0;
      RVALID <= 1'b0;
    end else begin
      WREADY <= (AWVALID && AWREADY) || (WREADY && !WVALID);
      BVALID <= writes || (BVALID && !BREADY);
      RVALID <= reads || (RVALID && !RREADY);
    end
    if (AWVALID && AWREADY) write_address <= AWADDR;
  end

  always @(posedge clk) begin
    if (reset) begin
      ap_start <= 1'b0;
      was_done <= 1'b0;
      auto_restart <= 1'b0;
      interrupts_on <= 1'b0;
      enabled <= 2'b00;
      status <= 2'b00;
      interrupt <= 1'b0;
    end else begin
      interrupt <= interrupts_on && status != 2'b00;
      if (reads && ARADDR == ${bits}'h0) was_done <= 1'b0;
      if (ap_done) begin
        was_done <= 1'b1;
        ap_start <= auto_restart;
      end
      if (writes_low_byte) case (write_address)
        ${bits}'h0: begin
          if (WDATA[0]) ap_start <= 1'b1;
          auto_restart <= WDATA[7];
        end
        ${bits}'h4: interrupts_on <= WDATA[0];
        ${bits}'h8: enabled <= WDATA[1:0];
        ${bits}'hc: status <= status ^ WDATA[1:0];
        default: ;
      endcase
      if (ap_done && enabled[0]) status[0] <= 1'b1;
      if (ap_done && enabled[1]) status[1] <= 1'b1;
    end
  end

  always @(posedge clk) begin
    if (reset) begin
${resets}
    end else if (writes) begin
      case (write_address)
${writes}
        default: ;
      endcase
    end
    if (reads) begin
      case (ARADDR)
        ${bits}'h0: RDATA <= {22'd0, interrupt, 1'b0, auto_restart, 3'd0, was_done, ap_idle, was_done, ap_start};
        ${bits}'h4: RDATA <= {31'd0, interrupts_on};
        ${bits}'h8: RDATA <= {30'd0, enabled};
        ${bits}'hc: RDATA <= {30'd0, status};
${reads}
        default: RDATA <= 32'd0;
      endcase
    end
  end
endmodule
