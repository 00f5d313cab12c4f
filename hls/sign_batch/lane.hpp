// One tick of one thread in a tile's lane: its instruction, its arithmetic, and what it hands on.
#ifndef FALCON_SIGN_BATCH_LANE_HPP
#define FALCON_SIGN_BATCH_LANE_HPP

#include <cstdint>

#include "sign_batch/datapath.hpp"
#include "sign_batch/dispatcher.hpp"
#include "sign_batch/key_memory.hpp"
#include "sign_batch/sampler.hpp"

namespace falcon {
namespace sign {
namespace batch {

// A twig's centres, on their way from the end of the lane to the sampler.
struct Arrival {
  bool exists;
  uint8_t thread;
  TwigCentres centres;
};

struct Ticked {
  Recall recall;
  Arrival arrival;
  bool ends;  // its thread's program
};

// The samples of a twig are coefficients of the top z0 or z1: each split on the way down took one
// bit of their index, the lowest first.
inline uint32_t coefficient_of(uint32_t twig, bool is_z1, Degree degree) {
#pragma HLS INLINE
  const uint32_t path = twig << 1 | (is_z1 ? 1 : 0);
  return degree.is_1024 ? reversed<9>(path) : reversed<8>(path);
}

// The basis is recovered in the first tile alone.
inline void hand_in(uint32_t role, Issue issue, uint32_t twig, bool is_first_tile, Degree degree,
                    TwigSamples drawn, Complex operand, SampleBanks sampled) {
#pragma HLS INLINE
  const bool exports = is_first_tile && is_export(role);
  const Integers rounded = {wrap_signed<12>(wrapped<int32_t>(round_to_nearest(operand.re))),
                            wrap_signed<12>(wrapped<int32_t>(round_to_nearest(operand.im)))};
  const bool in_z1 = exports ? role == kExportAsZ1 : (twig & degree.n() / 4) != 0;
  const uint32_t j = exports ? issue.tick : coefficient_of(twig, role == kCorrectTwig, degree);
  if (exports || role == kCorrectTwig || role == kMergeTwig) {
    write_sample(sampled, issue.thread, in_z1, j, degree,
                 select(exports, rounded, select(role == kCorrectTwig, drawn.z1, drawn.z0)));
  }
}

inline Integers hinted(Integers z) {
#pragma HLS INLINE
  return {narrow<kSampleBits>(z.re), narrow<kSampleBits>(z.im)};
}

inline Ticked run_tick(Issue issue, bool is_first_tile, Degree degree, Place places[kThreads],
                       const TwigSamples samples[kThreads], TwigLeaves leaves[kThreads],
                       const TileKey key, Pool pool, const PointBanks point, SampleBanks sampled) {
#pragma HLS INLINE
  const auto thread = exactly<uint8_t>(issue.thread);
  if (!issue.exists) return {{false, thread, 0}, {false, thread, {}}, false};
  const Place place = places[thread];
  const Instruction now = fetch(place);
  const uint32_t twig = place.twig % kMaxTwigs;
  const TwigSamples drawn = {hinted(samples[thread].z0), hinted(samples[thread].z1)};
  // The first two threads recover one column of the basis each.
  const uint32_t column = now.role == kFromKey ? thread % 2 * kMaxPoints : 0;
  const Complex from_key = key[place_in_key(now, issue.tick, twig) | column];
  const Quad c = read_quarters(point, thread, issue.tick % 256, degree);
  const Computed computed = compute_tick(now, issue.tick, first_place(thread, degree) / 2, from_key,
                                         integer_operands(now.role, c, drawn), pool);
  hand_in(now.role, issue, twig, is_first_tile, degree, drawn, computed.operand, sampled);
  // This split needs nothing else of the key.
  if (now.role == kSplitTwig) leaves[thread] = {from_key.re.fraction(), from_key.im.fraction()};
  if (issue.is_last) places[thread] = next_place(place, now.role);
  const bool ends = issue.is_last && now.role == kEnd;
  return {{issue.is_last && !ends && !makes_centres(now.role), thread,
           exactly<uint8_t>(now.next_log_count)},
          {makes_centres(now.role), thread, {computed.centres, now.role == kSplitTwig}},
          ends};
}

}  // namespace batch
}  // namespace sign
}  // namespace falcon

#endif  // FALCON_SIGN_BATCH_LANE_HPP
