// An AXI4 memory that answers a burst after kLatency cycles and then moves one beat a cycle.
#ifndef HLSFLOW_SIMULATE_MEMORY_HPP
#define HLSFLOW_SIMULATE_MEMORY_HPP

#include <array>
#include <cstdint>
#include <cstring>
#include <deque>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "pins.hpp"

namespace hlsflow {

constexpr uint64_t kLatency = 30;
constexpr uint64_t kPageBytes = 4096;
constexpr size_t kMaxOpenBursts = 64;  // each way; more than hide the latency
constexpr size_t kMaxBeatBytes = 64;
constexpr uint32_t kIncrementingBurst = 1;

enum Response : uint8_t { kOkay = 0, kSlaveError = 2, kDecodeError = 3 };
enum Access : uint8_t { kReadWrite = 0, kReadOnly = 1, kFailing = 2 };

struct Region {
  uint8_t* bytes;
  uint64_t size;
  Access access;
};

// What all bundles share.
struct Memory {
  std::map<uint64_t, Region> regions;
  std::string violation;  // the first one
  uint64_t now = 0;
  uint64_t job_start = 0;
  bool logging = false;
  std::vector<uint64_t> log;  // cycle, bundle, is a write, address and beats of each burst
  uint32_t stall_percent = 0;
  std::minstd_rand stall_random;

  bool stalls() { return stall_percent != 0 && stall_random() % 100 < stall_percent; }

  void report(const std::string& what) {
    if (violation.empty()) violation = what;
  }

  // The region that holds all of the range, cut down to it; no bytes if there is none.
  Region find(uint64_t address, uint64_t size) const {
    auto after = regions.upper_bound(address);
    if (after == regions.begin()) return {};
    const auto& [base, region] = *--after;
    if (size > region.size || address - base > region.size - size) return {};
    return {region.bytes + (address - base), size, region.access};
  }
};

class Bundle {
 public:
  Bundle(Memory& memory, uint32_t index, uint32_t bus_bytes, MemoryIn* in, const MemoryOut* out)
      : memory_(memory), index_(index), bus_bytes_(bus_bytes), in_(in), out_(out) {}

  bool idle() const {
    return reads_.empty() && writes_.empty() && beats_.empty() && responses_.empty();
  }

  void reset() {
    reads_.clear();
    writes_.clear();
    beats_.clear();
    responses_.clear();
    *in_ = {};
    ar_waits_ = aw_waits_ = w_waits_ = false;
  }

  // Takes this cycle's handshakes and sets the design's inputs for the next cycle.
  void step() {
    const bool requested = (out_->ar.valid | out_->aw.valid | out_->wvalid) != 0;
    if (!requested && settled_ && idle()) return;
    if (handshake(out_->ar.valid, in_->arready, ar_waits_)) reads_.push_back(open(out_->ar, false));
    if (handshake(out_->aw.valid, in_->awready, aw_waits_)) writes_.push_back(open(out_->aw, true));
    if (handshake(out_->wvalid, in_->wready, w_waits_)) take_beat();
    while (!writes_.empty() && !beats_.empty()) store_beat();
    answer_reads();
    answer_writes();
    in_->arready = reads_.size() < kMaxOpenBursts && !memory_.stalls();
    in_->awready = writes_.size() + responses_.size() < kMaxOpenBursts && !memory_.stalls();
    in_->wready = !memory_.stalls();
    settled_ = memory_.stall_percent == 0 && in_->arready && in_->awready && !requested;
  }

  void wake() { settled_ = false; }

 private:
  struct Burst {
    uint64_t address;  // of the next beat
    uint32_t beats;    // still to move
    uint32_t beat_bytes;
    Response response;
    uint64_t due;
  };
  struct WriteBeat {
    std::array<uint8_t, kMaxBeatBytes> data;
    uint64_t strobes;
    bool last;
  };

  void report(const std::string& what) {
    memory_.report("bundle " + std::to_string(index_) + ": " + what);
  }

  bool handshake(bool valid, bool ready, bool& waits) {
    if (waits && !valid) report("VALID fell before READY");
    waits = valid && !ready;
    return valid && ready;
  }

  Burst open(const AddressChannel& request, bool write) {
    const uint32_t beat_bytes = 1U << request.size;
    const uint64_t address = (uint64_t{request.high} << 32 | request.low) & -uint64_t{beat_bytes};
    Burst burst{address, request.len + 1, beat_bytes, kOkay, memory_.now + kLatency};
    if (memory_.logging) {
      memory_.log.insert(memory_.log.end(),
                         {memory_.now - memory_.job_start, index_, write, address, burst.beats});
    }
    const uint64_t size = uint64_t{burst.beats} * beat_bytes;
    const Region region = memory_.find(address, size);
    const char* fault = nullptr;
    if (request.burst != kIncrementingBurst || beat_bytes > bus_bytes_) {
      fault = "is no incrementing burst of this bus";
    } else if (address % kPageBytes + size > kPageBytes) {
      fault = "crosses a 4 KiB boundary";
    } else if (region.bytes == nullptr) {
      fault = "is outside the job's buffers";
    } else if (write && region.access == kReadOnly) {
      fault = "is to an input buffer";
    }
    if (fault != nullptr) {
      std::ostringstream text;
      text << (write ? "a write" : "a read") << " of " << size << " bytes at 0x" << std::hex
           << address << " " << fault;
      report(text.str());
      burst.response = kDecodeError;
    } else if (region.access == kFailing) {
      burst.response = kSlaveError;
    }
    return burst;
  }

  // Looked up for each beat, because the host may unmap a buffer in the middle of a burst.
  uint8_t* locate(const Burst& burst) {
    if (burst.response != kOkay) return nullptr;
    uint8_t* bytes = memory_.find(burst.address, burst.beat_bytes).bytes;
    if (bytes == nullptr) report("a buffer was freed while a burst was using it");
    return bytes;
  }

  void take_beat() {
    WriteBeat beat{{}, uint64_t{out_->wstrb_high} << 32 | out_->wstrb_low, out_->wlast != 0};
    std::memcpy(beat.data.data(), out_ + 1, bus_bytes_);
    beats_.push_back(beat);
  }

  void store_beat() {
    Burst& burst = writes_.front();
    const WriteBeat& beat = beats_.front();
    if (uint8_t* bytes = locate(burst)) {
      const uint32_t lane = burst.address % bus_bytes_;
      for (uint32_t i = 0; i < burst.beat_bytes; ++i) {
        if (beat.strobes >> (lane + i) & 1) bytes[i] = beat.data[lane + i];
      }
    }
    burst.address += burst.beat_bytes;
    if (beat.last != (--burst.beats == 0)) report("WLAST does not mark the last beat of its burst");
    beats_.pop_front();
    if (burst.beats != 0) return;
    burst.due = memory_.now + kLatency;
    responses_.push_back(burst);
    writes_.pop_front();
  }

  bool ready_next(const std::deque<Burst>& queue) {
    return !queue.empty() && queue.front().due <= memory_.now + 1 && !memory_.stalls();
  }

  void answer_reads() {
    if (in_->rvalid) {
      if (!out_->rready) return;
      if (in_->rlast) reads_.pop_front();
    }
    in_->rvalid = ready_next(reads_);
    if (!in_->rvalid) return;
    Burst& burst = reads_.front();
    auto* data = reinterpret_cast<uint8_t*>(in_ + 1);
    std::memset(data, 0, bus_bytes_);
    if (const uint8_t* bytes = locate(burst)) {
      std::memcpy(data + (burst.address % bus_bytes_), bytes, burst.beat_bytes);
    }
    burst.address += burst.beat_bytes;
    in_->rlast = --burst.beats == 0;
    in_->rresp = burst.response;
  }

  void answer_writes() {
    if (in_->bvalid) {
      if (!out_->bready) return;
      responses_.pop_front();
    }
    in_->bvalid = ready_next(responses_);
    if (in_->bvalid) in_->bresp = responses_.front().response;
  }

  Memory& memory_;
  uint32_t index_;
  uint32_t bus_bytes_;
  MemoryIn* in_;
  const MemoryOut* out_;
  std::deque<Burst> reads_, writes_, responses_;
  std::deque<WriteBeat> beats_;  // AXI lets data arrive ahead of its address
  bool ar_waits_ = false, aw_waits_ = false, w_waits_ = false;
  bool settled_ = false;  // nothing changes until the design asks
};

}  // namespace hlsflow

#endif  // HLSFLOW_SIMULATE_MEMORY_HPP
