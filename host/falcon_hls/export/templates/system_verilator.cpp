// The system of the testbench and the example: the Verilated top module, a processor on its two
// AXI4-Lite ports, and a memory on its two AXI4 ports. Time passes with each register access.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <vector>

#include "core.h"
#include "system.h"
#include CORE_MODEL_HEADER

namespace {

constexpr uintptr_t kControlAddress = 0x40000000;
constexpr uintptr_t kMonitorAddress = 0x40010000;
constexpr uint64_t kMemoryAddress = 0x880000000;  // past 4 GiB, so that the high words count
constexpr uint64_t kLatencyCycles = 30;
constexpr uint64_t kPatienceCycles = 100000;
constexpr uint64_t kBeatBytes = FALCON_HLS_BEAT_BYTES;
constexpr uint8_t kOkay = 0;
constexpr uint8_t kDecodeError = 3;

void require(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "FAIL  %s\n", otherwise);
  std::exit(2);
}

struct Request {
  CData &valid, &ready, &length, &size, &burst;
  QData& address;
};

struct MemoryPins {
  Request read, write;
  CData &rvalid, &rready, &rlast, &rresp, &wvalid, &wready, &wlast, &bvalid, &bready, &bresp;
  VlWide<4>&rdata, &wdata;
  SData& wstrb;
};

// An AXI4 slave. `sample` sees the pins before a clock edge, and `drive` sets them after it.
class MemoryPort {
 public:
  MemoryPort(const MemoryPins& pins, std::vector<uint8_t>& memory) : pins_(pins), memory_(memory) {}

  void sample(uint64_t now) {
    if (pins_.rvalid && pins_.rready && advance(reads_.front())) reads_.pop_front();
    if (pins_.bvalid && pins_.bready) responses_.pop_front();
    if (pins_.wvalid && pins_.wready) store();
    accept(pins_.read, reads_, now);
    accept(pins_.write, writes_, now);
  }

  void drive(uint64_t now) {
    pins_.read.ready = pins_.write.ready = 1;
    pins_.wready = !writes_.empty();
    pins_.bvalid = !responses_.empty();
    pins_.bresp = responses_.empty() ? kOkay : responses_.front();
    pins_.rvalid = !reads_.empty() && reads_.front().due <= now;
    if (!pins_.rvalid) return;
    const uint8_t* beat = locate(reads_.front().address);
    pins_.rlast = reads_.front().beats == 1;
    pins_.rresp = beat ? kOkay : kDecodeError;
    if (beat) std::memcpy(pins_.rdata.data(), beat, kBeatBytes);
  }

 private:
  struct Burst {
    uint64_t address, beats, due;
    bool has_failed;
  };

  static void accept(const Request& request, std::deque<Burst>& bursts, uint64_t now) {
    if (!request.valid || !request.ready) return;
    const uint64_t beats = request.length + 1U;
    require(request.size == 4 && request.burst == 1, "a burst is not INCR of 16-byte beats");
    require(request.address % 4096 + beats * kBeatBytes <= 4096, "a burst crosses 4 KiB");
    bursts.push_back({request.address, beats, now + kLatencyCycles, false});
  }

  // Whether that was the last beat.
  static bool advance(Burst& burst) {
    burst.address += kBeatBytes;
    return --burst.beats == 0;
  }

  uint8_t* locate(uint64_t address) {
    const uint64_t offset = (address - kMemoryAddress) / kBeatBytes * kBeatBytes;
    return offset < memory_.size() ? &memory_[offset] : nullptr;
  }

  void store() {
    Burst& burst = writes_.front();
    uint8_t* beat = locate(burst.address);
    for (uint64_t i = 0; beat && i < kBeatBytes; ++i) {
      if (pins_.wstrb >> i & 1) beat[i] = static_cast<uint8_t>(pins_.wdata[i / 4] >> i % 4 * 8);
    }
    burst.has_failed |= !beat;
    require(pins_.wlast == (burst.beats == 1), "WLAST is not on a burst's last beat");
    if (!advance(burst)) return;
    responses_.push_back(burst.has_failed ? kDecodeError : kOkay);
    writes_.pop_front();
  }

  MemoryPins pins_;
  std::vector<uint8_t>& memory_;
  std::deque<Burst> reads_, writes_;
  std::deque<uint8_t> responses_;
};

struct RegisterPins {
  CData &awvalid, &awready, &wvalid, &wready, &wstrb, &bvalid, &bready;
  CData &arvalid, &arready, &rvalid, &rready;
  IData &wdata, &rdata;
};

// clang-format off
#define REQUEST(p) {p##VALID, p##READY, p##LEN, p##SIZE, p##BURST, p##ADDR}
#define MEMORY_PINS(p) {REQUEST(p##AR), REQUEST(p##AW), p##RVALID, p##RREADY, p##RLAST, p##RRESP, \
    p##WVALID, p##WREADY, p##WLAST, p##BVALID, p##BREADY, p##BRESP, p##RDATA, p##WDATA, p##WSTRB}
#define REGISTER_PINS(p) {p##AWVALID, p##AWREADY, p##WVALID, p##WREADY, p##WSTRB, p##BVALID, \
    p##BREADY, p##ARVALID, p##ARREADY, p##RVALID, p##RREADY, p##WDATA, p##RDATA}
// clang-format on

class System {
 public:
  explicit System(size_t size) : memory((size / kBeatBytes + 1) * kBeatBytes) {
    top_.ap_rst_n = 0;
    for (int cycle = 0; cycle < 16; ++cycle) {
      settle();
      top_.ap_clk = 1;
      top_.eval();
    }
    top_.ap_rst_n = 1;
  }

  uint32_t read(uintptr_t address) {
    RegisterPins& pins = select(address);
    pins.arvalid = pins.rready = 1;
    for (;;) {
      settle();
      const bool is_taken = pins.arready;
      const bool is_answered = pins.rvalid;
      const uint32_t value = pins.rdata;
      clock();
      if (is_taken) pins.arvalid = 0;
      if (is_answered) return value;
    }
  }

  void write(uintptr_t address, uint32_t value) {
    RegisterPins& pins = select(address);
    pins.awvalid = pins.wvalid = pins.bready = 1;
    pins.wdata = value;
    pins.wstrb = 0xF;
    for (bool is_answered = false; !is_answered;) {
      settle();
      const bool has_address = pins.awready;
      const bool has_data = pins.wready;
      is_answered = pins.bvalid;
      clock();
      if (has_address) pins.awvalid = 0;
      if (has_data) pins.wvalid = 0;
    }
  }

  std::vector<uint8_t> memory;

 private:
  RegisterPins& select(uintptr_t address) {
    deadline_ = now_ + kPatienceCycles;
    top_.s_axi_control_ARADDR = top_.s_axi_control_AWADDR = address & 0xFF;
    top_.s_axi_monitor_ARADDR = top_.s_axi_monitor_AWADDR = address & 0xFF;
    return address >= kMonitorAddress ? monitor_ : control_;
  }

  void settle() {
    top_.ap_clk = 0;
    top_.eval();
  }

  void clock() {
    for (MemoryPort& port : ports_) port.sample(now_);
    top_.ap_clk = 1;
    top_.eval();
    ++now_;
    for (MemoryPort& port : ports_) port.drive(now_);
    require(now_ < deadline_, "a register access gets no answer");
    require(!context_.gotFinish(), "an assertion of the Verilog has ended the simulation");
  }

  VerilatedContext context_;
  CORE_MODEL top_{&context_};
  RegisterPins control_ = REGISTER_PINS(top_.s_axi_control_);
  RegisterPins monitor_ = REGISTER_PINS(top_.s_axi_monitor_);
  std::array<MemoryPort, 2> ports_ = {MemoryPort(MEMORY_PINS(top_.m_axi_gmem0_), memory),
                                      MemoryPort(MEMORY_PINS(top_.m_axi_gmem1_), memory)};
  uint64_t now_ = 0;
  uint64_t deadline_ = 0;
};

}  // namespace

int open_system(falcon_hls_platform* platform, size_t size) {
  static System* const system = new System(size);
  *platform = {};
  platform->control[CORE] = kControlAddress;
  platform->monitor[CORE] = kMonitorAddress;
  platform->workspace = system->memory.data();
  platform->workspace_address = kMemoryAddress;
  platform->workspace_size = system->memory.size();
  platform->read = [](void*, uintptr_t address) { return system->read(address); };
  platform->write = [](void*, uintptr_t address, uint32_t value) { system->write(address, value); };
  return 0;
}
