// Binds one Verilated design to the design-independent harness.
#include <memory>

#include "Vbench.h"
#include "pins.hpp"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace {

class VerilatedBench final : public hlsflow::Model {
 public:
  explicit VerilatedBench(VerilatedContext* context) : bench_(context, "") { bench_.eval(); }
  uint32_t* inputs() override { return &bench_.inputs[0]; }
  uint32_t* outputs() override { return &bench_.outputs[0]; }

  void clock() override {
    settle(1);
    settle(0);
  }

#if VM_TRACE
  bool trace_to(const char* path, double period_ps) override {
    half_period_ps_ = period_ps / 2;
    if (!waveform_) {
      waveform_ = std::make_unique<VerilatedVcdC>();
      bench_.trace(waveform_.get(), kAllLevels);
      waveform_->set_time_resolution("1ps");
    }
    waveform_->close();
    if (path == nullptr) return true;
    waveform_->open(path);
    return waveform_->isOpen();
  }
#else
  bool trace_to(const char* path, double /*period_ps*/) override { return path == nullptr; }
#endif

 private:
  void settle(uint8_t level) {
    bench_.clk = level;
    bench_.eval_step();
#if VM_TRACE
    if (waveform_ && waveform_->isOpen()) {
      waveform_->dump(static_cast<uint64_t>(now_ps_));
      now_ps_ += half_period_ps_;
    }
#endif
  }

  Vbench bench_;
#if VM_TRACE
  static constexpr int kAllLevels = 99;
  std::unique_ptr<VerilatedVcdC> waveform_;
  double half_period_ps_ = 0;
  double now_ps_ = 0;
#endif
};

}  // namespace

hlsflow::Model* make_model(VerilatedContext* context) { return new VerilatedBench(context); }
